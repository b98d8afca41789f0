//! Saving and loading the game.

use super::{Context, ReadContext};
use crate::abi::{Sink, Text};
use crate::glue::engine;
use crate::value::from_bytes;
use crate::{Field, component, message};

/// One of the player's saves, as [`ReadContext::saves`] lists it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Field)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The name to pass to [`Context::load`].
    pub name: String,
    /// When the save was written, in seconds since 1970 (UTC).
    pub time: u64,
    /// The summary that was passed to [`Context::save_with_summary`].
    pub summary: String,
}

/// Broadcast right after a save that a plugin requested. The save captures the world before this message is sent.
#[message(of = "Saved")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    /// The name of the save, as requested.
    pub name: String,
    /// Why saving failed, if it did. An older save of this name is then unchanged.
    pub error: Option<String>,
}

/// Broadcast right after a load that a plugin requested: in the loaded world, or in the old one if loading failed.
#[message(of = "Loaded")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// The name of the save, as requested.
    pub name: String,
    /// Why loading failed, if it did.
    pub error: Option<String>,
}

/// Excludes an object and its descendants from saves. [`LayerSettings::transient`](crate::LayerSettings::transient)
/// does the same for a layer.
#[component(of = "Transient")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Transient {}

impl ReadContext {
    /// Returns whether the player has a loadable save of this name. A corrupt file counts as no save.
    pub fn has_save(&self, name: &str) -> bool {
        (engine().saves.exists)(self.raw(), Text::new(name))
    }

    /// Returns the player's loadable saves, newest first.
    pub fn saves(&self) -> Vec<SaveInfo> {
        let mut encoded = Vec::new();
        (engine().save_files.list)(self.raw(), Sink::new(&mut encoded));
        from_bytes(&encoded).unwrap_or_default()
    }
}

impl Context {
    /// Saves the whole world to the player's profile folder after this frame. The engine then broadcasts [`Saved`] with
    /// the outcome.
    ///
    /// A name is 1 to 64 letters of any script, digits, spaces, hyphens and underscores.
    pub fn save(&self, name: &str) {
        (engine().saves.save)(self.raw(), Text::new(name));
    }

    /// Like [`Self::save`], with a summary for [`ReadContext::saves`] to return, such as the chapter and the play time.
    pub fn save_with_summary(&self, name: &str, summary: &str) {
        (engine().save_files.save)(self.raw(), Text::new(name), Text::new(summary));
    }

    /// Replaces the whole world with a save after this frame, without calling `start` or `stop`.
    ///
    /// The engine then broadcasts [`Loaded`] with the outcome. If loading fails, the current game continues.
    pub fn load(&self, name: &str) {
        (engine().saves.load)(self.raw(), Text::new(name));
    }

    /// Deletes a save after this frame, if it exists.
    pub fn delete_save(&self, name: &str) {
        (engine().save_files.delete)(self.raw(), Text::new(name));
    }
}
