//! What runs in a frame, and in which order.

pub mod assets;
pub mod backoff;
pub mod behaviors;
pub mod call;
pub mod clock;
mod editing;
pub mod frame;
pub mod profiler;
pub mod scenes;
pub mod timestep;
