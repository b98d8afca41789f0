//! Lending components to plugins, one at a time or by query, with the borrow rules checked at run time.

pub mod query;
pub mod tracking;
pub mod views;
