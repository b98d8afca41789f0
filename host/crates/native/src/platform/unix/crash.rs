//! Crash handling and the limit on thread-local keys, on Linux and macOS.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::OnceLock;

const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV (a segfault or a stack overflow)"),
    (libc::SIGBUS, "SIGBUS (a bad memory access or a stack overflow)"),
    (libc::SIGABRT, "SIGABRT (an abort)"),
    (libc::SIGILL, "SIGILL (an illegal instruction)"),
    (libc::SIGFPE, "SIGFPE (an arithmetic fault)"),
    // On ARM processors, this is what the compiler's own aborts raise.
    (libc::SIGTRAP, "SIGTRAP (an abort or a breakpoint)"),
];

const OTHER_SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGKILL, "SIGKILL (killed, perhaps for lack of memory)"),
    (libc::SIGTERM, "SIGTERM (asked to end)"),
    (libc::SIGINT, "SIGINT (interrupted)"),
    (libc::SIGHUP, "SIGHUP (terminal closed)"),
    (libc::SIGPIPE, "SIGPIPE (broken pipe)"),
];

/// How a process ended, as a noun phrase: `exit status 3`, `SIGABRT (an abort)`.
pub fn describe_exit(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return status.code().map_or_else(|| status.to_string(), |code| format!("exit status {code}"));
    };
    let known = CRASHES.iter().chain(&OTHER_SIGNALS).find(|end| end.0 == signal);
    known.map_or_else(|| format!("signal {signal}"), |end| end.1.to_owned())
}

static ON_CRASH: OnceLock<fn(&'static str)> = OnceLock::new();

/// Calls `handler` on a crashing thread with a description of the crash. If it returns, the crash proceeds as usual.
pub fn on_crash(handler: fn(&'static str)) {
    extern "C" fn handle(signal: c_int) {
        if let Some((handler, &(_, description))) = ON_CRASH.get().zip(CRASHES.iter().find(|crash| crash.0 == signal)) {
            handler(description);
        }
        // SAFETY: both calls are async-signal-safe. The signal is delivered again when this handler returns.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    ON_CRASH.get_or_init(|| handler);
    // The first backtrace loads the unwinder, which must not happen in a signal handler.
    library_on_stack(|_| None::<()>);
    for (signal, _) in CRASHES {
        // SAFETY: all zeros is a valid `sigaction`. The standard library gives each of its threads an alternate signal
        // stack, on which a stack overflow can be handled.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle as extern "C" fn(c_int) as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// The aborts in a library that [`on_crash`] would miss. There are none on Unix, where an abort raises a signal.
#[derive(Clone, Debug)]
pub struct AbortSites;

impl AbortSites {
    pub fn find(_library: &object::File<'_>) -> Self {
        Self
    }

    /// # Safety
    /// `code` must point into a loaded copy of the library that these sites were found in.
    pub unsafe fn patch(&self, _code: *const c_void) {}
}

/// Always `None`: the system's loader catches no crashes here, so no load error stands for one.
pub fn load_error_exit_status(_load_error: &str) -> Option<i32> {
    None
}

/// Ends the process without running any of its code. Safe in a signal handler.
pub fn exit_immediately(status: i32) -> ! {
    // SAFETY: takes one integer and does not return.
    unsafe { libc::_exit(status) }
}

/// Standard error, without the lock that a crashed thread may hold.
pub fn standard_error() -> io::Result<File> {
    io::stderr().as_fd().try_clone_to_owned().map(File::from)
}

/// The base address of the loaded library that contains `code`.
pub fn library_of(code: *const c_void) -> Option<usize> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: the address is only compared, and `info` is filled in when the call succeeds.
    unsafe { (libc::dladdr(code, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase.addr()) }
}

/// Calls `find` with the library of each stack frame, innermost first, and returns the first `Some`.
pub fn library_on_stack<T>(find: impl FnMut(usize) -> Option<T>) -> Option<T> {
    let mut frames = [std::ptr::null_mut(); 64];
    // SAFETY: the array has the length that is passed.
    let len = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int) };
    frames.iter().take(len as usize).filter_map(|&call| library_of(call)).find_map(find)
}

/// Whether so few thread-local keys are left that loading another build could exhaust them and abort.
pub fn tls_keys_run_low() -> bool {
    const RESERVE: usize = 64;
    let taken: Vec<libc::pthread_key_t> = (0..RESERVE)
        .map_while(|_| {
            let mut key = 0;
            // SAFETY: `key` is valid for writing.
            (unsafe { libc::pthread_key_create(&mut key, None) } == 0).then_some(key)
        })
        .collect();
    // SAFETY: the keys were made just now, and were never used.
    taken.iter().for_each(|&key| _ = unsafe { libc::pthread_key_delete(key) });
    taken.len() < RESERVE
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn an_exit_is_described_by_status_or_signal_name() {
        let end_of = |script: &str| describe_exit(Command::new("sh").args(["-c", script]).status().unwrap());
        assert_eq!(end_of("exit 3"), "exit status 3");
        assert!(end_of("kill -TERM $$").starts_with("SIGTERM"));
    }
}
