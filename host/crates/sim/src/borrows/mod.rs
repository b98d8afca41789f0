//! Lending components to plugins, one at a time or by query, with the borrow rules checked at run time.

pub mod loans;
pub mod query;
pub mod views;
