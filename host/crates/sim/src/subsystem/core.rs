//! The part of the simulation that subsystems work with.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use kumiki::abi::RawContext;
use kumiki::abi::frame::InputState;
use kumiki::value::Bytes;
use kumiki_assets::{AssetCache, Settings};
use kumiki_base::Problems;
use kumiki_world::World;

use super::Subsystems;
use crate::commands::command::Command;
use crate::commands::queue::Queue;
use crate::commands::removed::RemovedObjects;
use crate::persistence::external::ExternalReads;
use crate::plugins::registry::Registry;
use crate::routines::{Coroutines, Effects};
use crate::{Clock, Extension, PluginId, Simulation};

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
    registry: &'a Registry,
    coroutines: &'a Coroutines,
    external: &'a mut ExternalReads,
    queue: &'a mut Queue,
    context: &'a RawContext,
}

impl Core<'_> {
    /// Queues a command from the engine, which is exempt from the command limit.
    pub fn enqueue(&mut self, command: Command) {
        self.context.ends_batch.set(true);
        self.queue.push(PluginId::ENGINE, command);
    }

    /// The importers, generators and jobs of the plugins that are running.
    pub fn extensions(&self) -> impl Iterator<Item = &Arc<Extension>> {
        let running = self.registry.real_plugins().iter().filter(|plugin| !plugin.has_crashed());
        running.flat_map(|plugin| &plugin.module).flat_map(|module| &module.extensions)
    }

    pub fn is_loaded(&self, plugin: PluginId) -> bool {
        self.registry[plugin].is_loaded()
    }

    pub fn has_coroutine(&self, id: u64) -> bool {
        self.coroutines.key(id).is_some()
    }

    /// Whether this frame has run before, in which case it must not affect anything outside the game.
    pub fn is_repeat(&self) -> bool {
        self.external.is_repeat
    }

    /// Returns what `look` finds outside the game or, in a repeat, what it found the first time. `name` begins with `/`.
    pub fn read_external(&mut self, name: &str, look: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
        let read = || self.external.read(name, false, || Some(Bytes(look())));
        kumiki_base::activity::untimed(read).unwrap_or_default().0
    }
}

impl Simulation {
    #[inline]
    pub(crate) fn split_all(&mut self) -> (&mut Subsystems, Core<'_>) {
        let Self {
            subsystems,
            world,
            assets,
            problems,
            options,
            clock,
            input,
            effects,
            removed,
            registry,
            coroutines,
            external,
            queue,
            context,
            ..
        } = self;
        let settings = &options.settings;
        (
            subsystems,
            Core {
                world,
                assets,
                problems,
                settings,
                clock,
                input,
                effects,
                removed,
                registry,
                coroutines,
                external,
                queue,
                context,
            },
        )
    }
}
