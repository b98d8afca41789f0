//! The differences between operating systems, kept in one place.

#![expect(unsafe_code, reason = "calls the operating system directly")]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod linux_threads;
mod pages;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg_attr(unix, path = "unix_crash.rs")]
#[cfg_attr(windows, path = "windows_crash.rs")]
mod crash;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

use std::env::consts;

pub use crash::{
    exit_at_once, is_being_debugged, library_of, library_on_stack, on_crash, standard_error, thread_keys_run_low,
};
pub use pages::{LARGE_PAGE, prefer_large_pages};
pub use system::{
    ask_to_die_with_parent, change_time, create_private_folder, describe_exit, die_with_parent, file_identity,
    keep_name, kill_group, lead_own_group, open_without_blocking, own_executable, prepare_process,
    take_standard_output,
};

/// The extension of a library here, without the dot.
pub const LIBRARY_EXTENSION: &str = consts::DLL_EXTENSION;

/// The library extension of each system, with that system's name.
pub const LIBRARY_EXTENSIONS: [(&str, &str); 3] = [("so", "Linux"), ("dll", "Windows"), ("dylib", "macOS")];

/// This system's name, as people write it.
pub const SYSTEM_NAME: &str = cfg_select! {
    windows => "Windows",
    target_os = "macos" => "macOS",
    _ => "Linux",
};

/// The file format of a library here.
pub const LIBRARY_FORMAT: object::BinaryFormat = cfg_select! {
    windows => object::BinaryFormat::Pe,
    target_os = "macos" => object::BinaryFormat::MachO,
    _ => object::BinaryFormat::Elf,
};

/// The processor that a library must be built for.
pub const ARCHITECTURE: object::Architecture = cfg_select! {
    target_arch = "x86_64" => object::Architecture::X86_64,
    target_arch = "aarch64" => object::Architecture::Aarch64,
    target_arch = "x86" => object::Architecture::I386,
    target_arch = "arm" => object::Architecture::Arm,
    target_arch = "riscv64" => object::Architecture::Riscv64,
    _ => object::Architecture::Unknown,
};

/// What the linker puts before the name of a C symbol.
pub const SYMBOL_PREFIX: &str = if cfg!(target_os = "macos") { "_" } else { "" };

/// The functions that a library imports in order to start a thread.
pub const THREAD_STARTERS: &[&str] =
    if cfg!(windows) { &["CreateThread", "_beginthreadex", "_beginthread"] } else { &["pthread_create"] };

/// The file that cargo makes of a crate: `libmy_game.so`, `my_game.dll` or `libmy_game.dylib` for `my-game`.
pub fn library_file_name(crate_name: &str) -> String {
    format!("{}{}{}", consts::DLL_PREFIX, crate_name.replace('-', "_"), consts::DLL_SUFFIX)
}
