//! Under `scripts/test-windows` the tests stay on Linux, and drive a Windows build of the engine through Wine.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

pub const TRIPLE: &str = "x86_64-pc-windows-gnu";

pub static WINE: LazyLock<Option<Wine>> = LazyLock::new(|| {
    let executable = std::env::var_os("KUMIKI_WINE_EXECUTABLE")?.into();
    Some(Wine { executable, rustflags: std::env::var("KUMIKI_WINE_RUSTFLAGS").expect("the script sets both") })
});

pub struct Wine {
    pub executable: PathBuf,
    /// In the form of `CARGO_ENCODED_RUSTFLAGS`.
    pub rustflags: String,
}

/// Runs a Windows program.
pub fn wine(program: impl AsRef<std::ffi::OsStr>) -> Command {
    // Debian's Wine looks for its server under TMPDIR, so a test that sets one would start a second server.
    let mut command = Command::new("env");
    command.args(["-u", "TMPDIR", "wine"]).arg(program);
    command
}
