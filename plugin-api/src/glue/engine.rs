//! The engine's capabilities, as this plugin found them.

use std::fmt;
use std::sync::OnceLock;

use crate::abi::assets::Assets;
use crate::abi::controls::Controls;
use crate::abi::data::DataAccess;
use crate::abi::drawing::Drawing;
use crate::abi::frame::Frame;
use crate::abi::layers::Layers;
use crate::abi::models::Models;
use crate::abi::objects::Objects;
use crate::abi::report::Report;
use crate::abi::root::{FindCapability, look_up};
use crate::abi::routines::{Restarts, Routines};
use crate::abi::saves::{SaveFiles, Saves};
use crate::abi::screen::Screen;
use crate::abi::services::Services;
use crate::abi::sounds::Sounds;
use crate::abi::{Capability, Text};

pub(crate) struct Engine {
    pub(crate) plugin: &'static str,
    pub(crate) report: Report,
    pub(crate) objects: Objects,
    pub(crate) data: DataAccess,
    pub(crate) layers: Layers,
    pub(crate) frame: Frame,
    pub(crate) routines: Routines,
    pub(crate) restarts: Restarts,
    pub(crate) services: Services,
    pub(crate) saves: Saves,
    pub(crate) save_files: SaveFiles,
    pub(crate) assets: Assets,
    pub(crate) controls: Controls,
    pub(crate) drawing: Drawing,
    pub(crate) models: Models,
    pub(crate) screen: Screen,
    pub(crate) sounds: Sounds,
}

static ENGINE: OnceLock<Engine> = OnceLock::new();

/// Fails with the name of a capability that the engine lacks.
///
/// # Safety
/// `find` is the engine's.
pub(super) unsafe fn connect(find: FindCapability) -> Result<(), &'static str> {
    unsafe fn require<C: Capability>(find: FindCapability) -> Result<C, &'static str> {
        // SAFETY: passed on from `connect`.
        unsafe { look_up(find) }.ok_or(C::ID)
    }
    // SAFETY: as the caller promises.
    let engine = unsafe {
        Engine {
            plugin: super::declaration::plugin_name(),
            report: require(find)?,
            objects: require(find)?,
            data: require(find)?,
            layers: require(find)?,
            frame: require(find)?,
            routines: require(find)?,
            restarts: require(find)?,
            services: require(find)?,
            saves: require(find)?,
            save_files: require(find)?,
            assets: require(find)?,
            controls: require(find)?,
            drawing: require(find)?,
            models: require(find)?,
            screen: require(find)?,
            sounds: require(find)?,
        }
    };
    ENGINE.get_or_init(|| engine);
    Ok(())
}

#[inline]
pub(crate) fn engine() -> &'static Engine {
    ENGINE.get().expect("the engine connects a plugin before it calls it")
}

/// There is none in the engine's own copy of this crate, or in a plugin's unit tests.
#[inline]
pub(crate) fn connected_engine() -> Option<&'static Engine> {
    ENGINE.get()
}

pub fn log(level: u32, message: fmt::Arguments<'_>) {
    match connected_engine() {
        Some(engine) => (engine.report.log)(Text::new(engine.plugin), level, Text::new(&message.to_string())),
        None => eprintln!("{message}"),
    }
}
