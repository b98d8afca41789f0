//! Migrating coroutines and effects from one build to the next.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use kumiki::value::{Reader, Schema, Value, to_bytes};
use kumiki_base::{Code, Diagnostic, diagnostic};
use kumiki_world::World;
use kumiki_world::values::{Change, Conformer, show_path};

use super::RoutineId;
use super::coroutines::Run;
use super::effects::EffectState;
use super::wake_queue::CoroutineKey;
use crate::Simulation;

impl Simulation {
    /// Migrates every task whose build has changed to the current build. After a load, that is all of them.
    pub(crate) fn migrate_routines(&mut self, is_load: bool) {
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
        // For each routine, the routine that its tasks continue in, or `None` if they stay as they are.
        let successors: Vec<Option<RoutineId>> = (0..)
            .map(RoutineId)
            .zip(&self.routines.0)
            .map(|(id, routine)| {
                let infos =
                    || declared.iter().map(|(id, (module, index))| (*id, module, &module.manifest.routines[*index]));
                let had_name = || {
                    infos().find(|(_, _, info)| info.is_effect == routine.is_effect && info.was.contains(&routine.name))
                };
                let is_running =
                    |module| !is_load && routine.build.as_ref().is_some_and(|(old, _)| Rc::ptr_eq(old, module));
                match infos().find(|&(declared, ..)| declared == id).or_else(had_name) {
                    Some((_, module, _)) if is_running(module) => None,
                    found => Some(found.map_or(id, |(successor, ..)| successor)),
                }
            })
            .collect();
        let keys = self.coroutines.keys();
        keys.iter().for_each(|&key| self.take_from_old_build(key, &successors));
        // The old builds stay loaded until their last task has been dropped.
        let old_builds: Vec<_> = self.routines.0.iter_mut().map(|routine| routine.build.take()).collect();
        for (id, build) in declared {
            self.routines.0[id.0 as usize].build = Some(build);
        }
        self.effects.codes =
            self.routines.0.iter().map(|routine| routine.code().filter(|_| routine.is_effect)).collect();
        self.update_renamed_messages();
        for key in keys {
            match self.coroutines.get(key) {
                Some(record) if !matches!(record.run, Run::Live(_)) => self.resume_saved(key),
                // The coroutine may be waiting for a message whose view has just been bound.
                Some(record) if !record.inboxes.is_empty() => self.coroutines.wake(key),
                _ => {}
            }
        }
        self.migrate_effects(&successors);
        drop(old_builds);
    }

    fn take_from_old_build(&mut self, key: CoroutineKey, successors: &[Option<RoutineId>]) {
        let Some(record) = self.coroutines.get_mut(key) else { return };
        let (from, Some(to)) = (record.routine, successors[record.routine.0 as usize]) else { return };
        record.routine = to;
        if let (Run::Live(task), Some(factory)) = (&mut record.run, self.routines[from].code()) {
            let saved = Run::Saved(task.progress(factory));
            let old = std::mem::replace(&mut record.run, saved);
            self.drop_run(from, old);
        }
    }

    /// An effect whose function is not loaded waits for it, and an effect that had failed restarts.
    fn migrate_effects(&mut self, successors: &[Option<RoutineId>]) {
        let mut restarts = Vec::new();
        for block in self.effects.layers.iter_mut().flat_map(|(_, blocks)| blocks) {
            for index in 0..block.effects.len() {
                let (mut age, effect) = (block.age_of(&block.effects[index]), &mut block.effects[index]);
                let Some(successor) = successors[effect.routine.0 as usize] else { continue };
                effect.routine = successor;
                if let Some(info) = self.routines[successor].info() {
                    let (arguments, mismatch) = fitted_arguments(&effect.arguments, &info.arguments, &self.world);
                    (effect.arguments, age) = (arguments, if mismatch.is_some() { 0 } else { age });
                    restarts.extend(mismatch.map(|why| (successor, why)));
                }
                block.set_state(index, EffectState::Waiting { age });
            }
        }
        restarts.into_iter().for_each(|(routine, why)| self.report_restart(routine, &why));
        self.for_each_block(false, super::effects::Block::instantiate_all);
    }

    pub(super) fn report_restart(&mut self, effect: RoutineId, why: &Diagnostic) {
        let effect = &self.routines[effect];
        let message = diagnostic!("{} restarts from its arguments, because {why}", effect.describe());
        let cause = format!("{message} (build {})", self.registry[effect.plugin].build);
        self.problems.report_once(Code::RoutineRestarted, cause, || message);
    }
}

/// Fits arguments to a signature by name, and returns the reason if their meaning may have changed. Arguments that do
/// not fit the signature are kept, for a later build in which they do.
pub(super) fn fitted_arguments(arguments: &[u8], schema: &Schema, world: &World) -> (Box<[u8]>, Option<Diagnostic>) {
    let mut conformer = Conformer::new(schema, world).without_hints().keeping_all();
    let fitted = conformer.conform(Reader::new(arguments).read_new::<Value>(), Schema::ROOT);
    let find = |is_it: fn(&Change) -> bool| conformer.notes.iter().find(|note| is_it(&note.change));
    let (gone, new) = (find(|it| matches!(it, Change::Dropped { .. })), find(|it| *it == Change::Added));
    let mismatch = match (find(|it| matches!(it, Change::Lost { .. })), gone.zip(new)) {
        (Some(lost), _) => lost.mistake("").map(|mistake| mistake.context("an argument does not fit")),
        (_, Some((gone, new))) => {
            let (gone, new) = (show_path("", &gone.path), show_path("", &new.path));
            let help = format!("if that is its new name, add `#[field(was = \"{gone}\")]`");
            Some(diagnostic!("its argument `{gone}` is gone and `{new}` is new").help(help))
        }
        _ => None,
    };
    (to_bytes(&fitted).into(), mismatch)
}
