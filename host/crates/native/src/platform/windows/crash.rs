//! Crash handling and the limit on thread-local keys, on Windows.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::windows::io::AsHandle;
use std::process::ExitStatus;
use std::sync::OnceLock;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{self as status, NTSTATUS};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS, IsDebuggerPresent, RtlCaptureStackBackTrace, RtlPcToFileHeader,
    SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, TLS_OUT_OF_INDEXES, TerminateProcess, TlsAlloc, TlsFree,
};

const ABORT: &str = "an abort";

/// An exception's code is also the exit status of a process that dies of it.
const EXIT_CODES: [(NTSTATUS, &str); 10] = [
    (status::STATUS_ACCESS_VIOLATION, "an access violation (a segfault)"),
    (status::STATUS_IN_PAGE_ERROR, "a bad memory access"),
    (status::STATUS_STACK_OVERFLOW, "a stack overflow"),
    (status::STATUS_ILLEGAL_INSTRUCTION, "an illegal instruction"),
    (status::STATUS_INTEGER_DIVIDE_BY_ZERO, "a division by zero"),
    (status::STATUS_HEAP_CORRUPTION, "heap corruption"),
    (status::STATUS_BREAKPOINT, "a breakpoint"),
    // Every fast fail has this code.
    (status::STATUS_STACK_BUFFER_OVERRUN, ABORT),
    // What `AbortSites` turns a fast fail into.
    (status::STATUS_PRIVILEGED_INSTRUCTION, ABORT),
    (status::STATUS_CONTROL_C_EXIT, "Ctrl-C"),
];

fn describe_code(code: NTSTATUS) -> Option<&'static str> {
    EXIT_CODES.iter().find(|end| end.0 == code).map(|end| end.1)
}

/// How a process ended, as a noun phrase: `exit status 3`, `a stack overflow`.
pub fn describe_exit(status: ExitStatus) -> String {
    let Some(code) = status.code() else { return status.to_string() };
    match describe_code(code) {
        Some(description) => description.to_owned(),
        None if code < 0 => format!("exception {code:#X}"),
        None => format!("exit status {code}"),
    }
}

/// Windows catches a crash in a library's constructors, and fails the load. Returns that crash's exit status.
pub fn load_error_exit_status(load_error: &str) -> Option<i32> {
    let caught = [
        (status::ERROR_NOACCESS, status::STATUS_ACCESS_VIOLATION),
        (status::ERROR_STACK_OVERFLOW, status::STATUS_STACK_OVERFLOW),
    ];
    // libloading does not expose the error code, so the messages are compared.
    let has_same_message = |error: u32| io::Error::from_raw_os_error(error.cast_signed()).to_string() == load_error;
    caught.into_iter().find(|&(error, _)| has_same_message(error)).map(|(_, status)| status)
}

static ON_CRASH: OnceLock<fn(&'static str)> = OnceLock::new();

/// Calls `handler` on a crashing thread with a description of the crash. If it returns, the crash proceeds as usual.
pub fn on_crash(handler: fn(&'static str)) {
    const SIGABRT: c_int = 22;
    unsafe extern "C" {
        fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    }
    fn notify(description: &'static str) {
        ON_CRASH.get().into_iter().for_each(|handler| handler(description));
    }
    // Not a vectored handler, which would also see the faults that drivers and the system handle themselves.
    unsafe extern "system" fn filter(exception: *const EXCEPTION_POINTERS) -> i32 {
        // SAFETY: the system passes a valid exception record.
        let code = unsafe { (*(*exception).ExceptionRecord).ExceptionCode };
        notify(describe_code(code).unwrap_or("an exception that nothing handled"));
        EXCEPTION_CONTINUE_SEARCH
    }
    // C code aborts through the C runtime, which raises this signal first.
    extern "C" fn aborted(_signal: c_int) {
        notify(ABORT);
    }
    ON_CRASH.get_or_init(|| handler);
    // SAFETY: both handlers are in the executable. The standard library, including a plugin's copy, makes each of its
    // threads reserve the stack space on which an overflow can be handled.
    unsafe {
        SetUnhandledExceptionFilter(Some(filter));
        signal(SIGABRT, aborted);
    }
}

/// Ends the process without running any of its code, or that of its libraries.
pub fn exit_immediately(status: i32) -> ! {
    // SAFETY: takes this process's own handle, and touches no memory.
    unsafe { TerminateProcess(GetCurrentProcess(), status.cast_unsigned()) };
    std::process::abort()
}

/// Standard error, without the lock that a crashed thread may hold.
pub fn standard_error() -> io::Result<File> {
    io::stderr().as_handle().try_clone_to_owned().map(File::from)
}

pub fn is_being_debugged() -> bool {
    // SAFETY: only reads a flag.
    unsafe { IsDebuggerPresent() != 0 }
}

/// The base address of the loaded library that contains `code`.
pub fn library_of(code: *const c_void) -> Option<usize> {
    let mut image = ptr::null_mut();
    // SAFETY: the address is only compared, and `image` is valid for writing.
    unsafe { RtlPcToFileHeader(code, &mut image) };
    (!image.is_null()).then(|| image.addr())
}

/// Calls `find` with the library of each stack frame, innermost first, and returns the first `Some`.
pub fn library_on_stack<T>(find: impl FnMut(usize) -> Option<T>) -> Option<T> {
    let mut frames = [ptr::null_mut(); 64];
    // SAFETY: the array has the length that is passed, and no hash is requested.
    let len = unsafe { RtlCaptureStackBackTrace(0, frames.len() as u32, frames.as_mut_ptr(), ptr::null_mut()) };
    frames.iter().take(len.into()).filter_map(|&call| library_of(call)).find_map(find)
}

/// Whether so few thread-local keys are left that loading another build could exhaust them and abort.
///
/// A library built with the GNU toolchain allocates a key for each thread-local that it uses, and never frees it.
pub fn tls_keys_run_low() -> bool {
    const RESERVE: usize = 64;
    // SAFETY: touches no memory of ours.
    let take = |_| Some(unsafe { TlsAlloc() }).filter(|&key| key != TLS_OUT_OF_INDEXES);
    let taken: Vec<u32> = (0..RESERVE).map_while(take).collect();
    // SAFETY: the keys were made just now, and were never used.
    taken.iter().for_each(|&key| _ = unsafe { TlsFree(key) });
    taken.len() < RESERVE
}
