//! Coroutines and effects: the plugins hold their futures, and the engine schedules them.

mod checkpoint;
mod coroutines;
mod effects;
mod finished;
mod hold;
mod inbox;
mod migration;
mod report;
mod resume;
mod snapshot;
mod tasks;
mod wake_queue;

use std::ops::Index;
use std::rc::Rc;

pub use checkpoint::SavedCoroutines;
pub use coroutines::{Coroutines, Watched};
pub use effects::Effects;
use kumiki::abi::manifest::RoutineInfo;
use kumiki_base::activity::Label;
pub use report::{CoroutineReport, CoroutineState, WaitReport};
pub use snapshot::{CoroutinesSnapshot, RoutinesSnapshot};
use tasks::TaskFactory;
pub use wake_queue::CoroutineKey;

use crate::Module;
use crate::plugins::registry::PluginId;

/// A chain of this many starts with no wait in between is treated as an infinite loop.
const CHAIN_LIMIT: u32 = 1000;

pub const UNKNOWN_ROUTINE: &str = "the call is not one of a function of this kind that the plugin declares; \
    make it by calling the `#[kumiki::coroutine]` or `#[effect]` function";

/// Identifies a routine name for the lifetime of the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoutineId(pub u32);

/// A `#[coroutine]` or `#[effect]` function.
pub struct Routine {
    pub name: String,
    pub plugin: PluginId,
    pub is_effect: bool,
    label: Label,
    /// The build that declares the routine, and its index in that manifest. Its tasks are dropped before this changes.
    build: Option<(Rc<Module>, usize)>,
}

impl Routine {
    fn code(&self) -> Option<TaskFactory> {
        self.build.as_ref().map(|(module, index)| TaskFactory {
            code: module.routines[*index],
            tasks: module.coroutine_tasks,
            label: self.label,
        })
    }

    fn info(&self) -> Option<&RoutineInfo> {
        self.build.as_ref().map(|(module, index)| &module.manifest.routines[*index])
    }

    /// Describes the routine for log and error messages.
    pub fn describe(&self) -> String {
        self.label.call_site().what.clone()
    }
}

#[derive(Default)]
pub struct Routines(Vec<Routine>);

impl Routines {
    pub fn id(&mut self, name: &str, plugin: PluginId, is_effect: bool) -> RoutineId {
        let index =
            self.0.iter().position(|known| known.name == name && known.is_effect == is_effect).unwrap_or_else(|| {
                let role = if is_effect { "effect " } else { "coroutine " };
                let label = Label::new(name.split('.').next().unwrap_or_default(), role, name);
                self.0.push(Routine { name: name.to_owned(), plugin, is_effect, label, build: None });
                self.0.len() - 1
            });
        RoutineId(index as u32)
    }

    /// Validates an id from a plugin: it must belong to a loaded function of this plugin and of this kind.
    pub fn checked(&self, id: u32, plugin: PluginId, is_effect: bool) -> Option<RoutineId> {
        let routine = self.0.get(id as usize).filter(|routine| routine.build.is_some())?;
        (routine.plugin == plugin && routine.is_effect == is_effect).then_some(RoutineId(id))
    }
}

impl Index<RoutineId> for Routines {
    type Output = Routine;

    #[inline]
    fn index(&self, id: RoutineId) -> &Routine {
        &self.0[id.0 as usize]
    }
}
