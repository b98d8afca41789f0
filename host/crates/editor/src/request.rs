//! What the panels ask of the game.

use kumiki::{Asset, Object};
use kumiki_base::Result;
use kumiki_world::TypeKey;

use crate::changes::Change;
use crate::history::Direction;

/// The panels only look at the game. What they ask for is done once they are all laid out.
pub enum Request {
    Change(Change),
    UndoRedo(Direction),
    /// A coroutine, by its id.
    Restart(u64),
    /// Without a field, all that differ.
    WriteBack {
        object: Object,
        ty: TypeKey,
        field: Option<String>,
        file: Result<Asset>,
    },
}
