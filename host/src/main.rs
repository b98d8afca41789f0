//! The `kumiki` executable.

/// Plugins free strings and lists that the engine has allocated, and the other way around.
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

fn main() -> std::process::ExitCode {
    kumiki_host::main()
}
