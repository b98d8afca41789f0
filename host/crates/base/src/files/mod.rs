//! Reading and writing files that users and other programs may change at any time.

mod envelope;
#[cfg_attr(target_family = "wasm", path = "fs/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "fs/native.rs")]
pub mod fs;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
#[cfg_attr(target_family = "wasm", path = "os/browser.rs")]
mod os;
mod read;
mod text;
mod write;

pub use envelope::{Envelope, EnvelopeError};
pub use os::{create_private_folder, open_without_blocking, retry_while_locked};
pub use read::{FileStamp, ReadError, content_hash, read_bytes};
pub use text::{decode_text, read_text};
pub use write::{back_up, write_all_atomically, write_atomically};

/// Whether Windows treats a file or folder of this name as a device, whatever its extension.
pub fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}
