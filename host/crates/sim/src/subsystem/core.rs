//! The part of the simulation that subsystems work with.

use std::cell::Cell;
use std::rc::Rc;

use kumiki::abi::RawContext;
use kumiki::abi::frame::InputState;
use kumiki_assets::{AssetCache, Settings};
use kumiki_base::Problems;
use kumiki_world::World;

use super::Subsystems;
use crate::commands::command::Command;
use crate::commands::queue::Queue;
use crate::commands::removed::RemovedObjects;
use crate::routines::Effects;
use crate::{Clock, PluginId, Simulation};

/// Nothing here runs a plugin's callback, so a subsystem is never re-entered.
pub struct Core<'a> {
    pub world: &'a mut World,
    pub assets: &'a AssetCache,
    pub problems: &'a mut Problems,
    pub settings: &'a Settings,
    pub clock: &'a Clock,
    /// The keyboard, mouse and window as plugins see them. It is written only between callbacks.
    pub input: &'a Rc<Cell<InputState>>,
    pub effects: &'a Effects,
    pub removed: &'a mut RemovedObjects,
    queue: &'a mut Queue,
    context: &'a RawContext,
}

impl Core<'_> {
    /// Queues a command from the engine, which is exempt from the command limit.
    pub fn enqueue(&mut self, command: Command) {
        self.context.ends_batch.set(true);
        self.queue.push(PluginId::ENGINE, command);
    }
}

impl Simulation {
    #[inline]
    pub(crate) fn split_all(&mut self) -> (&mut Subsystems, Core<'_>) {
        let Self {
            subsystems, world, assets, problems, options, clock, input, effects, removed, queue, context, ..
        } = self;
        let settings = &options.settings;
        (subsystems, Core { world, assets, problems, settings, clock, input, effects, removed, queue, context })
    }
}
