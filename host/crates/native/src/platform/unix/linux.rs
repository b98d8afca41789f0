//! Linux-specific process and audio setup.

use std::ffi::{CStr, c_char, c_int};
use std::io;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::Command;

/// Has the child killed when this process dies, however it dies.
///
/// It is also killed when the *thread* that spawned it ends, so spawn from a thread that outlives the child.
pub fn die_with_parent(command: &mut Command) {
    let parent = std::process::id();
    // SAFETY: between fork and exec, this makes two system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || tie_to_parent(parent)) };
}

/// Has this process killed when its parent dies. Fails if the parent is already dead.
pub fn tie_to_parent(parent: u32) -> io::Result<()> {
    // SAFETY: this option takes one integer and touches no memory.
    if unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) } != 0 {
        return Err(io::Error::last_os_error());
    }
    if parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

/// Sets the name in process lists, which is `exe` for a child that was started through `/proc`.
pub fn name_process(name: &CStr) {
    // SAFETY: the call reads at most 16 bytes of the string.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}

pub fn is_being_debugged() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|tracer| tracer.trim() != "0")
}

/// ALSA prints to standard error for each device that it does not find.
pub fn silence_sound_library() {
    type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char);
    // cpal links the library.
    unsafe extern "C" {
        fn snd_lib_error_set_handler(handler: Handler) -> c_int;
    }
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char) {}
    // SAFETY: ALSA passes more arguments after these five. On Linux the caller removes them, so they can be ignored.
    unsafe { snd_lib_error_set_handler(ignore) };
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_tied_child_dies_with_the_thread_that_spawned_it() {
        let mut command = Command::new("sleep");
        die_with_parent(command.arg("60"));
        let mut child = std::thread::spawn(move || command.spawn().unwrap()).join().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }
}
