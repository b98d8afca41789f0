//! The engine's capabilities, each looked up on first use. A plugin therefore runs in an older engine as long as it
//! uses no newer capability.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::declaration::plugin_of;
use crate::abi::assets::Assets;
use crate::abi::controls::{Controls, Graphics, Rebinding, Rumble};
use crate::abi::data::DataAccess;
use crate::abi::drawing::{Drawing, Drawings};
use crate::abi::editing::Editing;
use crate::abi::frame::Frame;
use crate::abi::imports::{AssetContents, Imports};
use crate::abi::jobs::{JobThreads, Jobs};
use crate::abi::layers::Layers;
use crate::abi::models::Models;
use crate::abi::objects::Objects;
use crate::abi::reflection::Reflection;
use crate::abi::report::Report;
use crate::abi::root::{FindCapability, look_up};
use crate::abi::routines::{Restarts, Routines};
use crate::abi::saves::{SaveFiles, Saves};
use crate::abi::screen::{Screen, Touches};
use crate::abi::services::Services;
use crate::abi::sounds::{Sounds, SpatialSounds};
use crate::abi::text::{TextInput, TextLayout};
use crate::abi::{Capability, Text};

static FIND: OnceLock<FindCapability> = OnceLock::new();
static IS_IN_LIBRARY: AtomicBool = AtomicBool::new(false);

pub(crate) struct Lazy<C>(OnceLock<C>);

impl<C: Capability> Deref for Lazy<C> {
    type Target = C;

    #[inline]
    fn deref(&self) -> &C {
        self.0.get_or_init(|| {
            let find = *FIND.get().expect("the engine connects a plugin before it calls it");
            // SAFETY: `connect` was given the engine's lookup function.
            let table = unsafe { look_up(find) };
            table.unwrap_or_else(|| {
                panic!("this needs the capability {}, which the engine lacks; update the engine", C::ID)
            })
        })
    }
}

macro_rules! engine {
    ($($field:ident: $table:ident,)*) => {
        pub(crate) struct Engine {
            $(pub(crate) $field: Lazy<$table>,)*
        }

        static ENGINE: Engine = Engine { $($field: Lazy(OnceLock::new()),)* };
    };
}

engine! {
    asset_contents: AssetContents,
    assets: Assets,
    controls: Controls,
    data: DataAccess,
    drawing: Drawing,
    drawings: Drawings,
    editing: Editing,
    frame: Frame,
    graphics: Graphics,
    imports: Imports,
    job_threads: JobThreads,
    jobs: Jobs,
    layers: Layers,
    models: Models,
    objects: Objects,
    rebinding: Rebinding,
    reflection: Reflection,
    report: Report,
    restarts: Restarts,
    routines: Routines,
    rumble: Rumble,
    spatial_sounds: SpatialSounds,
    save_files: SaveFiles,
    saves: Saves,
    screen: Screen,
    services: Services,
    sounds: Sounds,
    text_input: TextInput,
    text_layout: TextLayout,
    touches: Touches,
}

/// The engine connects its own copy of this crate too, which runs the coroutines of other languages.
///
/// # Safety
/// `find` is the engine's lookup function.
pub unsafe fn connect(find: FindCapability, is_in_library: bool) {
    FIND.get_or_init(|| find);
    IS_IN_LIBRARY.store(is_in_library, Ordering::Relaxed);
}

#[inline]
pub(crate) fn engine() -> &'static Engine {
    &ENGINE
}

/// Whether this copy of the crate is in a plugin's library. False for the engine's own copy, even with plugins linked
/// into it, and in a plugin's unit tests.
#[inline]
pub(crate) fn is_in_library() -> bool {
    IS_IN_LIBRARY.load(Ordering::Relaxed)
}

/// `module` is the path of the module that logs.
pub fn log(module: &str, level: u32, message: fmt::Arguments<'_>) {
    match FIND.get() {
        Some(_) => (ENGINE.report.log)(Text::new(plugin_of(module)), level, Text::new(&message.to_string())),
        None => eprintln!("{message}"),
    }
}
