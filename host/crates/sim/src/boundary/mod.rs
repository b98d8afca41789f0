//! The capabilities that the core offers to plugins, one file each. Subsystems register their own.
#![expect(unsafe_code, reason = "this is the boundary")]

pub mod access_error;
mod data;
mod entry;
mod frame;
mod layers;
mod objects;
mod reflection;
mod report;
mod routines;
mod saves;
mod services;

pub use entry::{attempt, contain, enter};
use kumiki::abi::manifest::Class;
use kumiki::abi::{InvalidArgument, RawContext};
use kumiki_world::Owner;

use crate::commands::command::Command;
use crate::plugins::registry::{Link, LinkId, PluginId};
use crate::{Simulation, SubsystemRegistry};

pub fn register(registry: &mut SubsystemRegistry) {
    registry.add_capability(&report::TABLE);
    registry.add_capability(&objects::TABLE);
    registry.add_capability(&data::TABLE);
    registry.add_capability(&reflection::TABLE);
    registry.add_capability(&layers::TABLE);
    registry.add_capability(&frame::TABLE);
    registry.add_capability(&routines::TABLE);
    registry.add_capability(&routines::RESTARTS);
    registry.add_capability(&kumiki::glue::JOURNALS);
    registry.add_capability(&saves::TABLE);
    registry.add_capability(&saves::FILES);
    registry.add_capability(&services::TABLE);
}

/// Queues a command of the running plugin.
#[inline]
fn command(cx: &RawContext, command: impl FnOnce(&mut Simulation) -> Command) {
    enter(cx, |sim| {
        let command = command(sim);
        sim.enqueue(sim.caller(), command)
    });
}

impl Simulation {
    /// The plugin whose callback is running.
    #[inline]
    pub fn caller(&self) -> PluginId {
        self.running.plugin()
    }

    /// The link for a binding id that the running plugin passed. Raises an [`InvalidArgument`] if the id is not that
    /// plugin's, or if the type is not of `class`.
    #[inline(always)]
    fn checked_link(&self, binding: u32, class: Option<Class>) -> LinkId {
        // Plugins that are linked into one executable share the bindings of the built-in types.
        let is_own = |link: &&Link| {
            link.plugin == self.caller() || self.world.types[link.ty].definition().owner == Owner::Engine
        };
        match self.registry.links.get(binding as usize).filter(is_own) {
            Some(link) if class.is_none_or(|class| class == link.class) => LinkId(binding),
            Some(_) => InvalidArgument("it mixes up components, resources and messages").raise(),
            None => InvalidArgument("a binding's id is not one of this plugin's").raise(),
        }
    }

    /// The id of the coroutine that is running, if one is.
    pub fn calling_coroutine(&self) -> Option<u64> {
        self.coroutines.current_id()
    }

    /// Differs for each callback, and for each step of a coroutine.
    pub fn call_id(&self) -> u64 {
        self.context.call_id.get()
    }

    pub fn caller_name(&self) -> &str {
        &self.registry[self.caller()].name
    }
}
