//! Leading coroutines and effects from one build into the next.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use kumiki::value::Schema;

use super::coroutines::{NEVER, Run};
use super::effects::EffectState;
use super::tasks::CoroutineTask;
use super::timetable::Ticket;
use super::{Routine, RoutineId};
use crate::frame::Simulation;
use crate::problems::Code;
use crate::world::{Carrier, World};

/// What becomes of the tasks of one routine.
enum Fate {
    Untouched,
    /// Its plugin is absent, so they wait.
    Absent,
    /// Its plugin is there without it.
    Gone,
    /// They go on in this routine. There is a schema if their arguments may not suit it as they are.
    /// Only a new build wakes those that rest.
    Continued {
        to: RoutineId,
        schema: Option<Schema>,
        is_new_build: bool,
    },
}

impl Simulation {
    /// Moves every task whose build has changed over to the current one. Those that are to begin again wait for
    /// [`Self::run_starts`]. After a load every task is new to its routine, and `unchanged` names the plugins
    /// that run the build that they ran at the save.
    pub(in crate::frame) fn hand_over_routines(&mut self, unchanged: Option<&[String]>) {
        let all = unchanged.is_some();
        let modules = self.registry.modules();
        let mut declared = Vec::new();
        for module in modules.values() {
            let plugin = self.registry.plugin_id(module.name(), self.options.seed);
            for (index, info) in
                module.manifest.routines.iter().enumerate().filter(|_| !self.registry[plugin].has_crashed())
            {
                let id = self.routines.id(&info.name, plugin, info.is_effect);
                module.routines[index].id.store(id.0, Ordering::Relaxed);
                declared.push((id, (Rc::clone(module), index)));
            }
        }
        let fates: Vec<Fate> = (0..)
            .map(RoutineId)
            .zip(&self.routines.0)
            .map(|(id, routine)| {
                let infos =
                    || declared.iter().map(|(id, (module, index))| (*id, module, &module.manifest.routines[*index]));
                let had_name = || {
                    infos().find(|(_, _, info)| info.is_effect == routine.is_effect && info.was.contains(&routine.name))
                };
                match infos().find(|&(declared, ..)| declared == id).or_else(had_name) {
                    Some((_, module, _))
                        if !all && routine.build.as_ref().is_some_and(|(old, _)| Rc::ptr_eq(old, module)) =>
                    {
                        Fate::Untouched
                    }
                    Some((to, _, info)) => {
                        let suits = !all && routine.info().is_some_and(|old| old.arguments == info.arguments);
                        let is_new_build =
                            !unchanged.is_some_and(|plugins| plugins.contains(&self.registry[routine.plugin].name));
                        Fate::Continued { to, schema: (!suits).then(|| info.arguments.clone()), is_new_build }
                    }
                    None if self.registry[routine.plugin].is_loaded()
                        && !self.registry[routine.plugin].has_crashed() =>
                    {
                        Fate::Gone
                    }
                    None => Fate::Absent,
                }
            })
            .collect();
        // The old builds stay loaded until their last task has been dropped.
        let old_builds: Vec<_> = self.routines.0.iter_mut().map(|routine| routine.build.take()).collect();
        for (id, build) in declared {
            self.routines.0[id.0 as usize].build = Some(build);
        }
        self.effects.codes =
            self.routines.0.iter().map(|routine| routine.code().filter(|_| routine.is_effect)).collect();
        self.follow_renamed_messages();
        self.coroutines.tickets().into_iter().for_each(|ticket| self.hand_over_coroutine(ticket, &fates));
        self.hand_over_effects(&fates);
        drop(old_builds);
    }

    fn hand_over_coroutine(&mut self, ticket: Ticket, fates: &[Fate]) {
        let Some(record) = self.coroutines.get_mut(ticket) else { return };
        let (from, fate) = (record.routine, &fates[record.routine.0 as usize]);
        match fate {
            // One that waits for a message whose view has just been bound has something to go on for.
            Fate::Untouched if record.inboxes.is_empty() => return,
            Fate::Untouched => return self.coroutines.wake(ticket),
            Fate::Gone => {
                self.report_gone(from);
                return self.end_coroutine(ticket, false);
            }
            Fate::Absent | Fate::Continued { .. } => {}
        }
        if let Run::Live(task) = &mut record.run {
            let saved = Run::Saved(task.progress());
            let old = std::mem::replace(&mut record.run, saved);
            self.drop_run(from, old);
        }
        if let Fate::Continued { to, schema, is_new_build } = fate {
            self.continue_coroutine(ticket, *to, schema.as_ref(), *is_new_build);
        }
        self.retime(ticket);
        self.coroutines.wake(ticket);
    }

    fn continue_coroutine(&mut self, ticket: Ticket, to: RoutineId, schema: Option<&Schema>, is_new_build: bool) {
        let (Some(record), Some(code)) = (self.coroutines.get_mut(ticket), self.routines[to].code()) else { return };
        (record.routine, record.alarm) = (to, NEVER);
        let carried = carry_arguments(&mut record.arguments, schema, &self.world);
        let caught_up = match &record.run {
            Run::Saved(progress) => carried.and_then(|()| {
                let mut task = CoroutineTask::new(code, &record.arguments)
                    .map_err(|failure| format!("its arguments panicked {failure}"))?;
                task.catch_up(record.object, progress).map(|()| task)
            }),
            Run::Resting if !is_new_build => return,
            Run::Fresh => match carried {
                Ok(()) => return,
                Err(why) => Err(why),
            },
            _ => Err(FAILED_BEFORE.to_owned()),
        };
        match caught_up {
            Ok(task) => record.run = Run::Live(task),
            Err(why) => {
                record.run = Run::Fresh;
                // One that stands still begins when it is next resumed.
                let layer = self.world.layer_of(record.object).filter(|_| self.world.is_active(record.object));
                self.coroutines.failures.remove(&ticket.0);
                if layer.is_some_and(|layer| self.world.layers[layer].settings.update) {
                    self.coroutines.starting.push((ticket, 0));
                }
                self.report_restart(to, &why);
            }
        }
    }

    fn hand_over_effects(&mut self, fates: &[Fate]) {
        let mut news: Vec<(RoutineId, Option<String>)> = Vec::new();
        for block in self.effects.layers.iter_mut().flat_map(|(_, blocks)| blocks) {
            for index in 0..block.effects.len() {
                let (age, effect) = (block.age_of(&block.effects[index]), &mut block.effects[index]);
                let is_resting = effect.state == EffectState::Resting;
                let state = match &fates[effect.routine.0 as usize] {
                    Fate::Untouched => continue,
                    Fate::Absent if is_resting => continue,
                    Fate::Absent => EffectState::Waiting { age },
                    Fate::Gone => {
                        news.push((effect.routine, None));
                        EffectState::Ended
                    }
                    Fate::Continued { to, schema, is_new_build } => {
                        effect.routine = *to;
                        let carried = carry_arguments(&mut effect.arguments, schema.as_ref(), &self.world);
                        match if is_resting { Err(FAILED_BEFORE.to_owned()) } else { carried } {
                            Ok(()) => EffectState::Waiting { age },
                            Err(_) if is_resting && !is_new_build => continue,
                            Err(why) => {
                                news.push((*to, Some(why)));
                                EffectState::Waiting { age: 0 }
                            }
                        }
                    }
                };
                block.settle(index, state);
            }
        }
        for (routine, why) in news {
            match why {
                Some(why) => self.report_restart(routine, &why),
                None => self.report_gone(routine),
            }
        }
        self.for_each_block(false, super::effects::Block::revive_all);
    }

    pub(super) fn report_restart(&mut self, routine: RoutineId, why: &str) {
        self.report_handover(Code::RoutineRestarted, routine, &format!("restarts from its arguments, because {why}"));
    }

    fn report_gone(&mut self, routine: RoutineId) {
        self.report_handover(
            Code::RoutineEnded,
            routine,
            "ends, because its function is gone; to rename one, use `was`",
        );
    }

    fn report_handover(&mut self, code: Code, routine: RoutineId, what_happens: &str) {
        let routine: &Routine = &self.routines[routine];
        let message = format!("{} {what_happens}", routine.describe());
        self.problems
            .report_once(code, format!("{message} (build {})", self.registry[routine.plugin].build), || message);
    }
}

const FAILED_BEFORE: &str = "it had panicked or failed";

/// Fits arguments to a new signature by name. Says which could not be carried, and so takes its default.
fn carry_arguments(arguments: &mut Box<[u8]>, schema: Option<&Schema>, world: &World) -> Result<(), String> {
    let Some(schema) = schema else { return Ok(()) };
    let (mut carrier, mut form) = (Carrier::new(schema, world), std::mem::take(arguments).into_vec());
    carrier.convert(&mut form);
    *arguments = form.into();
    let lost = carrier.tally.losses.pop_first();
    lost.map_or(Ok(()), |(name, (_, why))| {
        Err(format!("its argument `{name}` could not be carried over and takes its default: {why}"))
    })
}
