//! Changes to the world: queued during a frame, and applied in order at the commit.

pub mod command;
pub mod commit;
pub mod edit;
pub mod lifecycle;
pub mod marks;
pub mod messages;
pub mod patches;
pub mod queue;
pub mod removed;
pub mod restore;
mod unstash;
