//! Linux and macOS.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, SystemTime};

/// How a process ended, as a noun phrase: `exit status 3`, `SIGSEGV (invalid memory access)`.
pub fn describe_exit(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return status.code().map_or_else(|| status.to_string(), |code| format!("exit status {code}"));
    };
    match signal {
        libc::SIGSEGV => "SIGSEGV (invalid memory access)",
        libc::SIGBUS => "SIGBUS (invalid memory access)",
        libc::SIGABRT => "SIGABRT (abort)",
        libc::SIGILL => "SIGILL (illegal instruction)",
        libc::SIGFPE => "SIGFPE (arithmetic fault)",
        libc::SIGTRAP => "SIGTRAP (breakpoint)",
        libc::SIGKILL => "SIGKILL (killed, perhaps for lack of memory)",
        libc::SIGTERM => "SIGTERM (asked to end)",
        libc::SIGINT => "SIGINT (interrupted)",
        libc::SIGHUP => "SIGHUP (terminal closed)",
        libc::SIGPIPE => "SIGPIPE (broken pipe)",
        other => return format!("signal {other}"),
    }
    .to_owned()
}

/// Has the child killed when this process dies, however it dies.
///
/// Linux also kills it when the *thread* that spawned it ends, so spawn from a thread that outlives the child.
#[cfg(target_os = "linux")]
pub fn die_with_parent(command: &mut Command) {
    let parent = std::process::id();
    // SAFETY: between fork and exec, this makes two system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || tie_to_parent(parent)) };
}

/// macOS cannot tie a child to its parent from outside: the child of a killed process runs to its end.
#[cfg(not(target_os = "linux"))]
pub fn die_with_parent(_command: &mut Command) {}

/// Holds the id of the process that [`prepare_process`] is to tie this one to.
const PARENT_VARIABLE: &str = "KUMIKI_DIE_WITH";

/// [`die_with_parent`] for a child that calls [`prepare_process`], and so can tie itself.
///
/// That lets it be spawned without a fork, after which this process would fault on every page that it writes.
pub fn ask_to_die_with_parent(command: &mut Command) {
    command.env(PARENT_VARIABLE, std::process::id().to_string());
}

#[cfg(target_os = "linux")]
fn tie_to_parent(parent: u32) -> io::Result<()> {
    // SAFETY: this option takes one integer and touches no memory.
    if unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // The parent may have died before the signal was armed.
    if std::os::unix::process::parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

/// Keeps the terminal's Ctrl-C from the child, and lets [`kill_group`] reach the processes that it starts.
pub fn lead_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Kills and reaps a child, along with its group if it leads one.
pub fn kill_group(child: &mut Child) {
    if let Ok(group) = libc::pid_t::try_from(child.id()) {
        // SAFETY: takes two integers and touches no memory.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
    // Both fail only if the child is gone already.
    let _ = child.kill();
    let _ = child.wait();
}

/// Opens a file for reading without waiting for a writer, should it turn out to be a FIFO.
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// Creates a folder that only this user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// When the file last changed. Unlike the modification time, this cannot be set back.
pub fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    let since_epoch = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

/// A number that differs when another file has taken a path.
pub fn file_identity(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Call it first thing, while the process has one thread.
pub fn prepare_process() {
    #[cfg(target_os = "linux")]
    if let Some(parent) = std::env::var(PARENT_VARIABLE).ok().and_then(|id| id.parse().ok())
        && tie_to_parent(parent).is_err()
    {
        std::process::exit(1);
    }
    // Without this folder, Mesa's device selection complains on standard error.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() && std::env::var_os("NODEVICE_SELECT").is_none() {
        // SAFETY: no other thread exists that could be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// A path that starts this very program, on Linux also after its file has been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    let running = PathBuf::from(format!("/proc/{}/exe", std::process::id()));
    let named = std::env::current_exe()?;
    // Under a tool such as valgrind the process is that tool, and only the name leads here.
    let is_same =
        |running: &Path| running.metadata().ok().zip(named.metadata().ok()).is_some_and(|(a, b)| a.ino() == b.ino());
    Ok(if is_same(&running) { running } else { named })
}

/// Takes standard output for the caller alone. Whatever else is printed to it goes to standard error.
pub fn take_standard_output() -> io::Result<File> {
    let own = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open; one just comes to mean the other.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(own.into())
}

/// Has a child of [`own_executable`] listed under this program's name.
pub fn keep_name(command: &mut Command) {
    command.arg0(std::env::args_os().next().unwrap_or_default());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn an_exit_is_described_by_status_or_signal_name() {
        assert_eq!(describe_exit(shell("exit 3").status().unwrap()), "exit status 3");
        assert!(describe_exit(shell("kill -TERM $$").status().unwrap()).starts_with("SIGTERM"));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_tied_child_dies_with_the_thread_that_spawned_it() {
        let mut command = shell("exec sleep 60");
        die_with_parent(&mut command);
        let mut child = std::thread::spawn(move || command.spawn().unwrap()).join().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }
}
