//! The simulation as JSON, for scripts and tests.

mod fields;
mod reports;

pub use fields::{Found, Target, expect, get, send, set};
pub use reports::{dump, stats};
