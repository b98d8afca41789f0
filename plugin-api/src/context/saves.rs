//! Saves.

use super::{Context, ReadContext};
use crate::abi::Text;
use crate::glue::engine;

impl ReadContext {
    /// Whether the player has a save of this name.
    pub fn has_save(&self, name: &str) -> bool {
        (engine().saves.exists)(self.raw(), Text::new(name))
    }
}

impl Context {
    /// Asks for the whole world to be saved after this frame, in the player's profile folder.
    ///
    /// A name is 1 to 64 letters, digits, spaces, hyphens and underscores. A failure is reported.
    pub fn save(&self, name: &str) {
        (engine().saves.save)(self.raw(), Text::new(name));
    }

    /// Asks for a save to replace the whole world after this frame. No `start` or `stop` runs for it.
    ///
    /// If it cannot be loaded, that is reported and the game goes on.
    pub fn load(&self, name: &str) {
        (engine().saves.load)(self.raw(), Text::new(name));
    }
}
