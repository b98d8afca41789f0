//! The command line, scripts and the manual.

mod describe;
pub mod manual;
#[cfg(unix)]
mod pack;
mod project;
mod scripts;
mod testing;
mod tutorial;
mod tutorial_2d;
