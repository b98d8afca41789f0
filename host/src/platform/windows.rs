//! Windows.

use std::fs::{self, File, Metadata};
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Once;
use std::time::SystemTime;
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, GetCurrentProcess};

/// How a process ended, as a noun phrase: `exit status 3`, `an access violation (invalid memory access)`.
pub fn describe_exit(status: ExitStatus) -> String {
    let Some(code) = status.code() else { return status.to_string() };
    match code.cast_unsigned() {
        0xC000_0005 => "an access violation (invalid memory access)",
        0xC000_001D => "an illegal instruction",
        0xC000_0094 => "a division by zero",
        0xC000_00FD => "a stack overflow",
        0xC000_013A => "Ctrl-C",
        0xC000_0374 => "heap corruption",
        0xC000_0409 => "an abort",
        exception @ 0x8000_0000.. => return format!("exception {exception:#X}"),
        _ => return format!("exit status {code}"),
    }
    .to_owned()
}

/// Windows has no fork to avoid.
pub fn ask_to_die_with_parent(command: &mut Command) {
    die_with_parent(command);
}

/// Has the child killed when this process dies, however it dies.
///
/// This process joins a job that children inherit, so the same goes for every child spawned from now on.
pub fn die_with_parent(_command: &mut Command) {
    static JOIN_JOB: Once = Once::new();
    JOIN_JOB.call_once(|| {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let size = size_of_val(&limits) as u32;
        // SAFETY: null asks for the defaults, `limits` has the type and size stated, and the job's handle is
        // checked before use. It is never closed: the system does that at exit, which is what ends the children.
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

/// Keeps the terminal's Ctrl-C from the child.
pub fn lead_own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Kills and reaps a child. Cargo keeps its compilers in a job of its own, so they go with it.
pub fn kill_group(child: &mut Child) {
    // Both fail only if the child is gone already.
    let _ = child.kill();
    let _ = child.wait();
}

/// Opens a file for reading. Others can still overwrite, rename and delete it.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Creates a folder with the rights of its parent, which in the temporary folder are this user's alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// When the file last changed, as far as the standard library can tell.
pub fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok().max(metadata.created().ok())
}

/// A number that usually differs when another file has taken a path.
pub fn file_identity(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

/// Call it first thing, while the process has one thread.
pub fn prepare_process() {}

/// A path that starts this very program.
pub fn own_executable() -> io::Result<std::path::PathBuf> {
    std::env::current_exe()
}

/// Takes standard output for the caller alone. Whatever else is printed to it goes to standard error.
pub fn take_standard_output() -> io::Result<File> {
    use std::os::windows::io::{AsHandle, AsRawHandle};

    use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetStdHandle};

    let own = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: the handle of standard error stays open for the life of the process.
    if unsafe { SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle()) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(own.into())
}

/// A child is listed under its file's name anyway.
pub fn keep_name(_command: &mut std::process::Command) {}
