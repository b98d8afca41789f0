//! The `kumiki` executable.

fn main() -> std::process::ExitCode {
    kumiki_host::main()
}
