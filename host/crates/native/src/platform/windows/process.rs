//! This process and its children, on Windows.

use std::fs::File;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Once;
use std::{io, ptr, thread};

use windows_sys::Win32::System::Console::{
    ATTACH_PARENT_PROCESS, AttachConsole, GetConsoleProcessList, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetCurrentProcess, INFINITE, OpenProcess, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

use super::crash::exit_immediately;

/// Has the child killed when this process dies, however it dies. This also applies to every child spawned later.
pub fn die_with_parent(_command: &mut Command) {
    join_kill_on_close_job();
}

/// Ends this process, and its own children, when its parent dies. Fails if the parent is already dead.
pub fn tie_to_parent(parent: u32) -> io::Result<()> {
    // SAFETY: the call returns null or a handle that nothing else owns.
    let parent = unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_SYNCHRONIZE, 0, parent)) };
    let parent = OwnedHandle::try_from(parent).map_err(io::Error::other)?;
    join_kill_on_close_job();
    // SAFETY: takes one integer. The parent reports crashes, and would mistake a crash dialog for a hang.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    let (has_started, start) = crossbeam_channel::bounded(1);
    thread::Builder::new().name("parent watch".to_owned()).spawn(move || {
        _ = has_started.send(());
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(parent.as_raw_handle(), INFINITE) };
        exit_immediately(1);
    })?;
    // Wait for the thread, because none can start while a library loads, and a library might never finish loading.
    start.recv().map_err(io::Error::other)
}

/// Joins a job object that children inherit, and that kills them when this process exits.
fn join_kill_on_close_job() {
    static JOIN_JOB: Once = Once::new();
    JOIN_JOB.call_once(|| {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let size = size_of_val(&limits) as u32;
        // SAFETY: null selects the defaults, `limits` has the type and size stated, and the job's handle is checked
        // before use. The handle is never closed: the system does that at exit, which kills the children.
        let joined = unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            !job.is_null()
                && SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size)
                    != 0
                && AssignProcessToJobObject(job, GetCurrentProcess()) != 0
        };
        if !joined {
            tracing::debug!("child processes may outlive this one: {}", io::Error::last_os_error());
        }
    });
}

/// Keeps the terminal's Ctrl-C from the child. If this process has no console, the child does not open one.
pub fn set_new_process_group(command: &mut Command) {
    // SAFETY: the buffer holds one id, which is the length that is passed.
    let has_console = unsafe { GetConsoleProcessList(&mut 0, 1) } != 0;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | if has_console { 0 } else { CREATE_NO_WINDOW });
}

/// Kills and reaps a child. Cargo and this program keep their children in a job object, so those are killed too.
pub fn kill_group(child: &mut Child) {
    // Both fail only if the child is gone already.
    let _ = child.kill();
    let _ = child.wait();
}

/// A packed game opens no console, but prints to the one that it was started from.
pub fn attach_console() {
    if io::stderr().as_raw_handle().is_null() {
        // SAFETY: takes one integer.
        unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
    }
}

/// A path that starts this program.
pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Does nothing, because Windows lists a child under its file name anyway.
pub fn inherit_argv0(_command: &mut Command) {}

/// Takes standard output for the caller alone. Whatever else is printed to it goes to standard error.
pub fn take_standard_output() -> io::Result<File> {
    let own = io::stdout().as_handle().try_clone_to_owned()?;
    unsafe extern "C" {
        fn _dup2(from: std::ffi::c_int, to: std::ffi::c_int) -> std::ffi::c_int;
    }
    // SAFETY: takes two integers. The C runtime has its own table of handles, through which `printf` writes.
    unsafe { _dup2(2, 1) };
    // SAFETY: the handle of standard error stays open for the life of the process.
    if unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(own.into())
}
