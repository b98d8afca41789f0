//! Saves.

use super::{Context, ReadContext};
use crate::abi::{Sink, Text};
use crate::glue::engine;
use crate::value::from_bytes;
use crate::{Field, component, message};

/// One of the player's saves, as [`ReadContext::saves`] lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Field)]
#[non_exhaustive]
pub struct SaveInfo {
    /// What [`Context::load`] takes.
    pub name: String,
    /// When it was written, in seconds since 1970 (UTC).
    pub time: u64,
    /// What [`Context::save_with_summary`] was given.
    pub summary: String,
}

/// Broadcast right after a save that a plugin asked for. The save itself holds the world before this message.
#[message(of = "Saved")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    /// As it was asked for.
    pub name: String,
    /// Why it failed. An older save of this name is then as it was.
    pub error: Option<String>,
}

/// Broadcast right after a load that a plugin asked for: in the loaded world, or after an error in the old one.
#[message(of = "Loaded")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// As it was asked for.
    pub name: String,
    /// Why it failed.
    pub error: Option<String>,
}

/// Leaves an object and all below it out of saves. [`LayerSettings::transient`](crate::LayerSettings::transient) does
/// that for a layer.
#[component(of = "Transient")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Transient {}

impl ReadContext {
    /// Whether the player has a save of this name that can be loaded. A damaged file is none.
    pub fn has_save(&self, name: &str) -> bool {
        (engine().saves.exists)(self.raw(), Text::new(name))
    }

    /// The player's saves that can be loaded, the newest first.
    pub fn saves(&self) -> Vec<SaveInfo> {
        let mut encoded = Vec::new();
        (engine().save_files.list)(self.raw(), Sink::new(&mut encoded));
        from_bytes(&encoded).unwrap_or_default()
    }
}

impl Context {
    /// Asks for the whole world to be saved after this frame, in the player's profile folder. [`Saved`] tells how
    /// that went.
    ///
    /// A name is 1 to 64 letters of any script, digits, spaces, hyphens and underscores.
    pub fn save(&self, name: &str) {
        (engine().saves.save)(self.raw(), Text::new(name));
    }

    /// The same, with a text for [`ReadContext::saves`] to give, such as the chapter and the time played.
    pub fn save_with_summary(&self, name: &str, summary: &str) {
        (engine().save_files.save)(self.raw(), Text::new(name), Text::new(summary));
    }

    /// Asks for a save to replace the whole world after this frame. No `start` or `stop` runs for it. [`Loaded`] tells
    /// how that went; if it fails, the game goes on.
    pub fn load(&self, name: &str) {
        (engine().saves.load)(self.raw(), Text::new(name));
    }

    /// Asks for a save to be deleted after this frame, if there is one.
    pub fn delete_save(&self, name: &str) {
        (engine().save_files.delete)(self.raw(), Text::new(name));
    }
}
