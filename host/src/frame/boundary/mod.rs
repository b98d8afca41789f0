//! The capabilities that the engine offers to plugins, one file each.
#![expect(unsafe_code, reason = "this is the boundary")]

mod assets;
mod controls;
mod data;
mod drawing;
mod frame;
mod layers;
mod models;
mod objects;
mod report;
mod routines;
mod saves;
mod screen;
mod services;
mod sounds;

use std::ffi::c_void;

use kumiki::abi::{Capability, RawContext};

use super::Simulation;
use super::queue::Action;
use super::registry::PluginId;

/// The engine's [`kumiki::abi::root::FindCapability`].
///
/// # Safety
/// `name` points at `name_len` bytes.
pub unsafe extern "C" fn find_capability(name: *const u8, name_len: usize) -> *const c_void {
    fn entry<C: Capability>(table: &'static C) -> (&'static str, *const c_void) {
        (C::ID, std::ptr::from_ref(table).cast())
    }
    let tables = [
        entry(&report::TABLE),
        entry(&objects::TABLE),
        entry(&data::TABLE),
        entry(&layers::TABLE),
        entry(&frame::TABLE),
        entry(&routines::TABLE),
        entry(&routines::RESTARTS),
        entry(&saves::FILES),
        entry(&services::TABLE),
        entry(&saves::TABLE),
        entry(&assets::TABLE),
        entry(&controls::TABLE),
        entry(&drawing::TABLE),
        entry(&models::TABLE),
        entry(&screen::TABLE),
        entry(&sounds::TABLE),
    ];
    // SAFETY: as the caller promises.
    let name = unsafe { std::slice::from_raw_parts(name, name_len) };
    tables.into_iter().find(|(id, _)| id.as_bytes() == name).map_or(std::ptr::null(), |(_, table)| table)
}

/// Runs `body` on the simulation whose callback was given `cx`.
#[inline(always)]
fn enter<R>(cx: &RawContext, body: impl FnOnce(&mut Simulation) -> R) -> R {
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
    #[inline]
    fn caller(&self) -> PluginId {
        self.running.plugin()
    }
}
