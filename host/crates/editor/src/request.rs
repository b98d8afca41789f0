//! The requests that the panels queue.

use kumiki::{Asset, Object};
use kumiki_base::Result;
use kumiki_world::TypeKey;

use crate::changes::Change;
use crate::history::Direction;

/// An edit that a panel queues, to be carried out after all panels are laid out.
pub enum Request {
    Change(Change),
    UndoRedo(Direction),
    /// Restarts the coroutine with this id.
    Restart(u64),
    /// Writes `field` to a file, or with `None` every field that differs from the file.
    WriteBack {
        object: Object,
        ty: TypeKey,
        field: Option<String>,
        file: Result<Asset>,
    },
}
