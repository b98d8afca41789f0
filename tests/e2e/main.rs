//! End-to-end tests: the real executable with real libraries.

mod access;
mod allocations;
mod assets;
mod awkward;
mod boundary;
mod commands;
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
mod faults;
mod flat;
#[cfg(target_os = "linux")]
mod folder;
mod frame;
mod frozen;
mod hierarchy;
mod input;
mod insight;
#[cfg(target_os = "linux")]
mod inspector;
mod keeping;
mod layers;
#[cfg(target_os = "linux")]
mod libraries;
mod lifecycle;
mod light;
mod manual;
mod messages;
mod migration;
mod model;
mod models;
mod mods;
mod needs;
#[cfg(unix)]
mod pack;
mod physics;
mod prefabs;
mod profile;
mod project;
mod queries;
mod recordings;
mod reload;
mod repeatability;
mod rewind;
mod saves;
mod scenes;
mod schemas;
mod scripts;
mod services;
mod shortcuts;
#[cfg(target_os = "linux")]
mod soak;
mod sound;
mod support;
mod switches;
mod toml_formats;
mod tutorial;
mod views;
mod window;
#[cfg(target_os = "linux")]
mod wine;
