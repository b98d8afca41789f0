//! The builds of one plugin that can be run: the current one, and the one before it.

use std::path::PathBuf;
use std::sync::Arc;

use super::folder::Candidate;

/// What the editor or a script can do to a plugin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PluginAction {
    Off,
    On,
    Previous,
    /// Undoes [`Self::Previous`].
    Latest,
}

/// Keeps only the private copies on disk. A build that is not running is not in memory.
#[derive(Clone)]
pub struct Slot {
    /// The user's file.
    pub path: PathBuf,
    pub is_off: bool,
    /// The previous build is in use, and `other` is the build in the user's file.
    pub is_rolled_back: bool,
    pub(super) build: Arc<Candidate>,
    other: Option<Arc<Candidate>>,
}

impl Slot {
    /// A new file ends a rollback. The build that was in use becomes the previous one.
    pub(super) fn new(path: PathBuf, build: Arc<Candidate>, before: Option<Self>) -> Self {
        let is_off = before.as_ref().is_some_and(|slot| slot.is_off);
        Self { path, is_off, is_rolled_back: false, build, other: before.map(|slot| slot.build) }
    }

    pub fn allows(&self, action: PluginAction) -> bool {
        self.after(action).is_ok()
    }

    /// Returns the slot as it is after `action`. An error is a phrase to put after the plugin's name.
    pub(super) fn after(&self, action: PluginAction) -> Result<Self, &'static str> {
        match (action, &self.other) {
            (PluginAction::Off, _) if self.is_off => Err("is switched off already"),
            (PluginAction::On, _) if !self.is_off => Err("is switched on already"),
            (PluginAction::Off | PluginAction::On, _) => Ok(Self { is_off: !self.is_off, ..self.clone() }),
            (PluginAction::Previous, _) if self.is_rolled_back => {
                Err("is at its previous build already, and no earlier one is kept")
            }
            (PluginAction::Latest, _) if !self.is_rolled_back => Err("is at its latest build already"),
            (_, None) => Err("has had no other build since the game started"),
            (_, Some(other)) => Ok(Self {
                is_rolled_back: !self.is_rolled_back,
                build: Arc::clone(other),
                other: Some(Arc::clone(&self.build)),
                ..self.clone()
            }),
        }
    }
}
