//! The shared library conventions of each operating system.

use std::env::consts;

#[derive(PartialEq, Eq)]
pub struct System {
    /// The display name.
    pub name: &'static str,
    /// The file extension of a library, without the dot.
    pub extension: &'static str,
    /// The magic bytes that a library file can begin with.
    pub signatures: &'static [&'static [u8]],
    /// What the linker puts before the name of a C symbol.
    pub symbol_prefix: &'static str,
    /// The beginnings of the names of the functions that a library imports in order to have its code run on another thread.
    pub thread_starters: &'static [&'static str],
    /// Lowercase name prefixes of the system libraries that any Rust or C++ library links. These start no threads on
    /// their own.
    pub runtime: &'static [&'static str],
}

const LINUX: System = System {
    name: "Linux",
    extension: "so",
    signatures: &[b"\x7FELF"],
    symbol_prefix: "",
    thread_starters: &["pthread_create", "thrd_create", "_ZNSt6thread15_M_start_thread"],
    runtime: &[
        "libc.",
        "libm.",
        "libdl.",
        "librt.",
        "libutil.",
        "libpthread.",
        "libgcc_s.",
        "libstdc++.",
        "libc++",
        "ld-linux",
    ],
};

const WINDOWS: System = System {
    name: "Windows",
    extension: "dll",
    signatures: &[b"MZ"],
    symbol_prefix: "",
    thread_starters: &["CreateThread", "_beginthread", "SubmitThreadpoolWork", "QueueUserWorkItem"],
    runtime: &[
        "api-ms-win-",
        "kernel32.",
        "ntdll.",
        "bcrypt",
        "advapi32.",
        "userenv.",
        "ws2_32.",
        "dbghelp.",
        "msvcrt.",
        "ucrtbase.",
        "vcruntime",
    ],
};

const MACOS: System = System {
    name: "macOS",
    extension: "dylib",
    signatures: &[b"\xCF\xFA\xED\xFE", b"\xCA\xFE\xBA\xBE"],
    symbol_prefix: "_",
    thread_starters: &["pthread_create", "dispatch_async"],
    runtime: &["/usr/lib/libsystem.", "/usr/lib/libiconv.", "/usr/lib/libresolv.", "/usr/lib/libc++"],
};

pub const SYSTEMS: [&System; 3] = [&LINUX, &WINDOWS, &MACOS];

/// The system that this program runs on.
pub const SYSTEM: &System = cfg_select! {
    windows => &WINDOWS,
    target_os = "macos" => &MACOS,
    _ => &LINUX,
};

/// The file extension of a library on this system, without the dot.
pub const LIBRARY_EXTENSION: &str = SYSTEM.extension;

/// The CPU architecture that a library must be built for.
pub const ARCHITECTURE: object::Architecture = cfg_select! {
    target_arch = "x86_64" => object::Architecture::X86_64,
    target_arch = "aarch64" => object::Architecture::Aarch64,
    target_arch = "x86" => object::Architecture::I386,
    target_arch = "arm" => object::Architecture::Arm,
    target_arch = "riscv64" => object::Architecture::Riscv64,
    _ => object::Architecture::Unknown,
};

/// The name of the library that cargo builds: `libmy_game.so`, `my_game.dll` or `libmy_game.dylib` for `my-game`.
pub fn library_file_name(crate_name: &str) -> String {
    format!("{}{}.{LIBRARY_EXTENSION}", consts::DLL_PREFIX, crate_name.replace('-', "_"))
}
