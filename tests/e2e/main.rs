//! End-to-end tests: the real executable with real libraries, by subject.

mod bundled;
#[cfg(target_os = "linux")]
mod c_plugins;
mod coroutines;
#[cfg(target_os = "linux")]
mod crashes;
mod demo;
mod editor;
mod extending;
mod input;
mod loading;
mod persistence;
mod physics;
mod plugin_api;
mod reload;
mod rendering;
mod replay;
mod scenes;
mod sound;
mod support;
mod tools;
#[cfg(target_os = "linux")]
mod web;
#[cfg(target_os = "linux")]
mod windows;
