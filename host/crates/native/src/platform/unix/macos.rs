//! macOS-specific process setup.

use std::ffi::{CStr, c_int};
use std::os::unix::process::parent_id;
use std::process::Command;
use std::time::Duration;
use std::{io, thread};

use super::crash::exit_immediately;

const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Does nothing: macOS cannot tie a child to its parent from outside, so a killed process's child runs to completion.
pub fn die_with_parent(_command: &mut Command) {}

/// Exits this process when its parent dies, which shows as a change of the parent id.
pub fn tie_to_parent(parent: u32) -> io::Result<()> {
    let watch = move || {
        while parent_id() == parent {
            thread::sleep(PARENT_CHECK_INTERVAL);
        }
        exit_immediately(1);
    };
    thread::Builder::new().name("parent watch".to_owned()).spawn(watch).map(drop)
}

/// Does nothing, because a process is listed under its file name.
pub fn name_process(_name: &CStr) {}

pub fn is_being_debugged() -> bool {
    const PROC_FLAG_TRACED: u32 = 2;
    const SIZE: c_int = size_of::<libc::proc_bsdinfo>() as c_int;
    // SAFETY: all zeros is a valid `proc_bsdinfo`, and `SIZE` is its size.
    unsafe {
        let mut record: libc::proc_bsdinfo = std::mem::zeroed();
        libc::proc_pidinfo(libc::getpid(), libc::PROC_PIDTBSDINFO, 0, (&raw mut record).cast(), SIZE) == SIZE
            && record.pbi_flags & PROC_FLAG_TRACED != 0
    }
}

/// Core Audio prints nothing.
pub fn silence_sound_library() {}
