//! The simulation as JSON, for scripts and tests.

mod fields;
mod reports;

pub use fields::{Found, Target, expect, get, set};
pub use reports::{dump, stats};
