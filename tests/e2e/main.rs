//! End-to-end tests: the real executable with real libraries.

mod access;
mod allocations;
mod awkward;
mod commands;
mod compile_errors;
mod coroutines;
mod demo;
mod drawing;
mod effects;
mod example;
mod faults;
mod frame;
mod hierarchy;
mod input;
mod layers;
#[cfg(target_os = "linux")]
mod libraries;
mod lifecycle;
mod manual;
mod messages;
mod model;
mod project;
mod queries;
mod reload;
mod repeatability;
mod scenes;
mod scripts;
mod support;
mod switches;
mod views;
mod window;
