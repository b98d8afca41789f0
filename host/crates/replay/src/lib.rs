//! Replaying a run: recordings in files, and the timeline that `kumiki dev` uses to rewind.
//!
//! The simulation is deterministic, so a run is a [`Checkpoint`] and the [`ReplayEvent`]s that follow it.

mod checkpoint;
mod event;
pub mod recording;
mod rollback;
pub mod timeline;

pub use checkpoint::{Checkpoint, EncodedCheckpoint};
pub use event::ReplayEvent;
pub use rollback::{ROLLBACK_FRAMES, RollbackCheck};
