//! The simulation with plugins that are linked into this executable: no window, no compiler and no library file.

mod activation;
mod borrows;
mod boundary;
mod command_model;
mod commands;
mod coroutines;
mod failures;
mod frame;
mod hierarchy;
mod large_worlds;
mod layers;
mod lifecycle;
mod messages;
mod plugins;
mod queries;
mod subsystems;
mod support;
mod views;
