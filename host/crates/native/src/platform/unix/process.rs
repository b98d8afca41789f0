//! This process and its children, on Linux and macOS.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

/// Keeps the terminal's Ctrl-C from the child, and lets [`kill_group`] reach the processes that it starts.
pub fn set_new_process_group(command: &mut Command) {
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

/// A path that starts this same executable. On Linux it works even after the file has been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    let running = PathBuf::from(format!("/proc/{}/exe", std::process::id()));
    let named = std::env::current_exe()?;
    let identity = |path: &Path| path.metadata().ok().map(|metadata| metadata.ino());
    // If the file was replaced, `named` does not exist. Under a tool such as valgrind, `running` is that tool, and only
    // `named` is this program.
    let is_running = identity(&running).is_some_and(|running| identity(&named).is_none_or(|named| named == running));
    Ok(if is_running { running } else { named })
}

/// Makes a child started from [`own_executable`] appear under this program's name in process lists.
pub fn inherit_argv0(command: &mut Command) {
    command.arg0(std::env::args_os().next().unwrap_or_default());
}

/// Takes standard output for the caller alone. Whatever else is printed to it goes to standard error.
pub fn take_standard_output() -> io::Result<File> {
    let own = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open; standard output just becomes a duplicate of standard error.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(own.into())
}
