//! Panels that show what the plugins are doing.

mod coroutines;
mod performance;
mod plot;
mod plugins;

pub use coroutines::coroutines;
pub use performance::Performance;
pub use plugins::plugins;
