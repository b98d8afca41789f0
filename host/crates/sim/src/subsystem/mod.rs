//! How the rest of the engine plugs into the simulation.
//!
//! Sound, input, animation and scenes are not part of the core. Each is a [`Subsystem`]: a struct that owns its state,
//! registers what it offers, and is called at fixed points with a [`Core`].

mod commands;
mod core;
mod registry;

use std::any::{Any, TypeId};

pub(crate) use commands::CommandQueues;
pub use commands::SubsystemCommand;
use foldhash::HashMap;
use kumiki::{Asset, Object};
use kumiki_assets::Importers;
use kumiki_base::Diagnostic;
pub(crate) use registry::SavedPart;
pub use registry::{SnapshotKind, SubsystemRegistry};

pub use self::core::Core;
use crate::Simulation;

/// Subsystems are called in the order registered. Commands that they queue between frames are committed at once.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub trait Subsystem: Any {
    /// Adds its types, its capabilities and its part of a save.
    fn register(registry: &mut SubsystemRegistry)
    where
        Self: Sized,
    {
    }

    fn new(core: &mut Core<'_>) -> Self
    where
        Self: Sized;

    /// After the layers' clocks have advanced, and before any plugin runs.
    fn begin_frame(&mut self, core: &mut Core<'_>) {}

    /// After the commit and the effects.
    fn end_frame(&mut self, core: &mut Core<'_>) {}

    /// Adds to the importers, when the game begins and whenever its plugins change.
    fn add_importers(&mut self, importers: &mut Importers, core: &mut Core<'_>) {}

    /// Tells the asset cache what is in use. It is called at least once a second.
    fn keep_assets(&mut self, core: &mut Core<'_>) {}

    /// These assets have been reloaded, or have failed to.
    fn assets_changed(&mut self, assets: &[Asset], core: &mut Core<'_>) {}

    /// A plugin has been loaded, reloaded or unloaded.
    fn types_changed(&mut self, core: &mut Core<'_>) {}

    /// An undo has spawned destroyed objects again, under new handles.
    fn handles_changed(&mut self, handles: &HashMap<Object, Object>) {}

    /// Before the old scene ends. On an error, the old scene keeps running.
    fn prepare_scene(&mut self, name: &str, core: &mut Core<'_>) -> Result<(), Vec<Diagnostic>> {
        Ok(())
    }

    /// After the old scene has ended.
    fn begin_scene(&mut self, core: &mut Core<'_>) {}

    /// After the new scene's objects have been added, and before its first frame.
    fn scene_began(&mut self, core: &mut Core<'_>) {}

    /// A snapshot has replaced the world, and no plugin has seen it yet.
    fn world_replaced(&mut self, core: &mut Core<'_>) {}

    /// After a snapshot has been restored, and its behaviors have started.
    fn restored(&mut self, core: &mut Core<'_>) {}
}

pub(crate) type Subsystems = Vec<(TypeId, Box<dyn Subsystem>)>;

const UNREGISTERED: &str = "the subsystem is registered";

impl Simulation {
    /// # Panics
    /// If the subsystem is not registered in [`crate::SimulationOptions::subsystems`].
    #[inline]
    pub fn subsystem<S: Subsystem>(&self) -> &S {
        let (_, found) = self.subsystems.iter().find(|(id, _)| *id == TypeId::of::<S>()).expect(UNREGISTERED);
        (&**found as &dyn Any).downcast_ref().expect(UNREGISTERED)
    }

    /// A subsystem and the core, both mutable.
    ///
    /// # Panics
    /// As [`Self::subsystem`].
    #[inline]
    pub fn split<S: Subsystem>(&mut self) -> (&mut S, Core<'_>) {
        let (subsystems, core) = self.split_all();
        let (_, found) = subsystems.iter_mut().find(|(id, _)| *id == TypeId::of::<S>()).expect(UNREGISTERED);
        ((&mut **found as &mut dyn Any).downcast_mut().expect(UNREGISTERED), core)
    }

    #[inline]
    pub(crate) fn each_subsystem(&mut self, mut call: impl FnMut(&mut dyn Subsystem, &mut Core<'_>)) {
        let (subsystems, mut core) = self.split_all();
        subsystems.iter_mut().for_each(|(_, subsystem)| call(&mut **subsystem, &mut core));
    }

    /// Calls each subsystem between frames, and commits if any of them queued a command.
    pub(crate) fn notify_subsystems(&mut self, call: impl FnMut(&mut dyn Subsystem, &mut Core<'_>)) {
        let mark = self.queue.mark();
        self.each_subsystem(call);
        if self.queue.mark() != mark {
            self.commit();
        }
    }
}
