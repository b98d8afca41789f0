//! Playing sounds.

use kumiki::abi::sounds::Sounds;

pub static TABLE: Sounds = Sounds {};
