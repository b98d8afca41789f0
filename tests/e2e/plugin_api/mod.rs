//! The safe API, as real libraries use it.

mod allocations;
mod boundary;
mod compile_errors;
mod example;
mod services;
