//! Commands that plugins send to subsystems.
//!
//! The main queue holds only a marker for each, which keeps its commands small and their order exact. The command
//! itself waits in a queue of its own type.

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use super::{Core, Subsystem};
use crate::commands::command::Command;
use crate::{PluginId, Simulation};

pub trait SubsystemCommand: Sized + 'static {
    type Target: Subsystem;

    /// The category under which the editor counts this command.
    const KIND: &'static str;

    /// Runs at the commit. Returns false if what it refers to is gone, which counts as a dropped command.
    fn apply(self, target: &mut Self::Target, core: &mut Core<'_>) -> bool;

    /// Runs in place of `apply` if the callback that queued it panics, or is past the command limit.
    fn discard(self, _target: &mut Self::Target) {}
}

pub(crate) struct CommandQueue {
    id: TypeId,
    /// A `VecDeque` of the command.
    commands: Box<dyn Any>,
    apply_oldest: fn(&mut Simulation) -> bool,
    discard_newest: fn(&mut Simulation),
}

pub(crate) type CommandQueues = Vec<CommandQueue>;

impl Simulation {
    /// Queues a command of the running plugin.
    pub fn enqueue_for_subsystem<C: SubsystemCommand>(&mut self, command: C) {
        let (queue, commands) = self.commands_of::<C>();
        commands.push_back(command);
        self.enqueue(self.caller(), Command::Subsystem { queue, kind: C::KIND });
    }

    pub(crate) fn apply_subsystem_command(&mut self, sender: PluginId, queue: u32) {
        if !(self.command_queues[queue as usize].apply_oldest)(self) {
            self.count_dropped(sender);
        }
    }

    pub(crate) fn discard_subsystem_command(&mut self, queue: u32) {
        (self.command_queues[queue as usize].discard_newest)(self);
    }

    fn commands_of<C: SubsystemCommand>(&mut self) -> (u32, &mut VecDeque<C>) {
        let queues = &mut self.command_queues;
        let index = queues.iter().position(|queue| queue.id == TypeId::of::<C>()).unwrap_or_else(|| {
            queues.push(CommandQueue {
                id: TypeId::of::<C>(),
                commands: Box::new(VecDeque::<C>::new()),
                apply_oldest: |sim| {
                    let (command, (target, mut core)) = (sim.commands_of::<C>().1.pop_front(), sim.split());
                    command.is_some_and(|command| command.apply(target, &mut core))
                },
                discard_newest: |sim| {
                    if let Some(command) = sim.commands_of::<C>().1.pop_back() {
                        command.discard(sim.split().0);
                    }
                },
            });
            queues.len() - 1
        });
        (index as u32, queues[index].commands.downcast_mut().expect("the queue was made for this type"))
    }
}
