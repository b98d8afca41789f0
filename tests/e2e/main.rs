//! End-to-end tests: the real executable with real libraries.

mod allocations;
mod assets;
mod awkward;
mod boundary;
mod callback_order;
mod compile_errors;
mod controls;
mod coroutines;
#[cfg(target_os = "linux")]
mod crashes;
mod demo;
mod describe;
mod drawing;
mod effects;
mod example;
mod flat;
#[cfg(target_os = "linux")]
mod folder;
mod frozen;
mod input;
mod insight;
#[cfg(target_os = "linux")]
mod inspector;
mod keeping;
#[cfg(target_os = "linux")]
mod libraries;
mod light;
mod manual;
mod migration;
mod models;
mod mods;
mod needs;
#[cfg(unix)]
mod pack;
mod physics;
mod prefabs;
mod profile;
mod project;
mod recordings;
mod reload;
mod reload_callbacks;
mod repeatability;
mod rewind;
mod saves;
mod scene_changes;
mod scenes;
mod schemas;
mod scripts;
mod services;
#[cfg(target_os = "linux")]
mod soak;
mod sound;
mod support;
mod toml_formats;
mod tutorial;
mod window;
#[cfg(target_os = "linux")]
mod wine;
