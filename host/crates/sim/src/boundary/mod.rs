//! The capabilities that the core offers to plugins, one file each. Subsystems register their own.
#![expect(unsafe_code, reason = "this is the boundary")]

pub mod access_error;
mod data;
mod frame;
mod layers;
mod objects;
mod report;
mod routines;
mod saves;
mod services;

use kumiki::abi::RawContext;

use crate::commands::queue::Action;
use crate::plugins::registry::PluginId;
use crate::{Simulation, SubsystemRegistry};

pub fn register(registry: &mut SubsystemRegistry) {
    registry.add_capability(&report::TABLE);
    registry.add_capability(&objects::TABLE);
    registry.add_capability(&data::TABLE);
    registry.add_capability(&layers::TABLE);
    registry.add_capability(&frame::TABLE);
    registry.add_capability(&routines::TABLE);
    registry.add_capability(&routines::RESTARTS);
    registry.add_capability(&saves::TABLE);
    registry.add_capability(&saves::FILES);
    registry.add_capability(&services::TABLE);
}

/// Runs `body` on the simulation whose callback was given `cx`.
#[inline(always)]
pub fn enter<R>(cx: &RawContext, body: impl FnOnce(&mut Simulation) -> R) -> R {
    // SAFETY: plugins have a context only during a turn, on its thread. The turn stored this pointer from its own
    // `&mut`, which it does not use until the callback returns.
    body(unsafe { &mut *cx.engine.get().cast::<Simulation>() })
}

/// Queues a command of the running plugin.
#[inline]
fn command(cx: &RawContext, action: Action) -> bool {
    enter(cx, |sim| sim.ask(sim.caller(), action))
}

impl Simulation {
    /// The plugin whose callback is running.
    #[inline]
    pub fn caller(&self) -> PluginId {
        self.running.plugin()
    }

    pub fn caller_name(&self) -> &str {
        &self.registry[self.caller()].name
    }
}
