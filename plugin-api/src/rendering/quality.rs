//! The player's choice between a finer picture and a faster one.

use crate::glue::engine;
use crate::{Context, Field};

/// How finely the window is drawn. Screenshots are always [`Self::High`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Field)]
#[repr(u32)]
#[non_exhaustive]
pub enum Quality {
    /// High on a GPU. On a software renderer, the best level that keeps the game fluid.
    #[default]
    Auto,
    /// Everything, with four samples for each pixel.
    High,
    /// No antialiasing.
    Medium,
    /// As medium, with 3D layers at half the resolution.
    Low,
    /// As medium, with 3D layers at a third of the resolution and without shadows.
    Lowest,
}

impl Quality {
    /// In the order of a menu.
    pub const ALL: [Self; 5] = [Self::Auto, Self::High, Self::Medium, Self::Low, Self::Lowest];
}

impl Context {
    /// Sets the player's quality at the commit. The profile keeps it. `Auto` leaves it to `kumiki.toml`.
    pub fn set_quality(&self, quality: Quality) {
        (engine().graphics.set_quality)(self.raw(), quality as u32);
    }

    /// What [`Self::set_quality`] last set.
    pub fn quality(&self) -> Quality {
        Quality::ALL.get((engine().graphics.quality)(self.raw()) as usize).copied().unwrap_or_default()
    }
}
