//! Serializing the simulation: snapshots, saves, the player's profile, and the hashes that a replay compares.

pub mod digest;
pub mod external;
mod lifecycles;
pub mod profile;
pub mod save_files;
pub mod saves;
pub mod snapshot;
