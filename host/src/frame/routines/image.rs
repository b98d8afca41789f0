//! Coroutines and effects as data.

use std::rc::Rc;

use kumiki::abi::manifest::Class;
use kumiki::abi::routines::Clock;
use kumiki::value::Bytes;
use kumiki::{Field, Layer, Object};

use super::coroutines::{NEVER, Record, Run, Timing};
use super::effects::{Effect, EffectState};
use super::inbox::Inbox;
use super::timetable::Ticket;
use super::{Coroutines, Effects, RoutineId};
use crate::frame::Simulation;

/// Field names here and in the types below are part of the save format.
#[derive(Default, Field)]
pub struct RoutinesImage {
    last_id: u64,
    finished: Vec<u64>,
    newly_finished: usize,
    /// In the order started.
    coroutines: Vec<CoroutineImage>,
    effects: Vec<EffectsImage>,
}

#[derive(Default, Field)]
struct CoroutineImage {
    id: u64,
    object: Object,
    routine: String,
    arguments: Bytes,
    starter: Option<String>,
    /// There is none for one that rests, or that is to begin from its arguments.
    progress: Option<Bytes>,
    is_fresh: bool,
    clock: [u64; 2],
    inboxes: Vec<(String, Vec<Bytes>)>,
}

/// Effects of one routine and layer that were started one after the other.
#[derive(Default, Field)]
struct EffectsImage {
    layer: Layer,
    routine: String,
    arguments: Vec<Bytes>,
    /// How many frames each has run, unless it rests.
    ages: Vec<Option<u64>>,
}

impl Simulation {
    pub(in crate::frame) fn routines_image(&mut self) -> RoutinesImage {
        RoutinesImage {
            last_id: self.coroutines.last_id,
            newly_finished: self.coroutines.newly_finished,
            finished: self.coroutines.finished.iter().copied().collect(),
            coroutines: self
                .coroutines
                .tickets()
                .into_iter()
                .filter_map(|ticket| self.coroutine_image(ticket))
                .collect(),
            effects: self.effects_image(),
        }
    }

    /// Drops every task, for a world that is being replaced.
    pub(in crate::frame) fn forget_routines(&mut self) {
        self.coroutines = Coroutines::default();
        self.effects = Effects::default();
    }

    /// Files the image's coroutines and effects, without tasks as yet.
    pub(in crate::frame) fn restore_routines(&mut self, image: RoutinesImage) {
        self.coroutines.finished_set.extend(&image.finished);
        self.coroutines.newly_finished = image.newly_finished;
        self.coroutines.finished = image.finished.into();
        for coroutine in image.coroutines {
            if coroutine.id > self.coroutines.last_id && self.world.objects.is_alive(coroutine.object) {
                self.coroutines.last_id = coroutine.id;
                self.restore_coroutine(coroutine);
            }
        }
        self.coroutines.last_id = self.coroutines.last_id.max(image.last_id);
        for run in image.effects.into_iter() {
            let routine = self.routine_named(&run.routine, true);
            for (arguments, age) in
                run.arguments.into_iter().zip(run.ages).filter(|_| self.world.layers.place(run.layer).is_some())
            {
                let state = age.map_or(EffectState::Resting, |age| EffectState::Waiting { age });
                self.effects.add(run.layer, Effect { routine, arguments: arguments.0.into(), state });
            }
        }
    }

    fn coroutine_image(&mut self, ticket: Ticket) -> Option<CoroutineImage> {
        let progress = match &mut self.coroutines.get_mut(ticket)?.run {
            Run::Live(task) => Some(task.progress()),
            Run::Saved(progress) => Some(progress.clone()),
            Run::Fresh | Run::Resting => None,
        };
        let record = self.coroutines.get(ticket)?;
        let type_name = |ty| self.world.types[ty].name.clone();
        let messages = |inbox: &Inbox| inbox.messages.iter().map(|message| Bytes(message.to_vec())).collect();
        let clock = self.clock_of(record.timing);
        Some(CoroutineImage {
            id: record.id,
            object: record.object,
            routine: self.routines[record.routine].name.clone(),
            arguments: Bytes(record.arguments.to_vec()),
            starter: record.starter.map(type_name),
            progress: progress.map(Bytes),
            is_fresh: matches!(record.run, Run::Fresh),
            clock: [clock.frames, clock.ticks],
            inboxes: record.inboxes.iter().map(|inbox| (type_name(inbox.ty), messages(inbox))).collect(),
        })
    }

    fn effects_image(&self) -> Vec<EffectsImage> {
        let mut runs: Vec<EffectsImage> = Vec::new();
        // The effects' own list is in the order of first use, which a load forgets.
        let of_layer = |layer: &Layer| self.effects.layers.iter().find(|(known, _)| known == layer);
        for (layer, blocks) in self.world.layers.order().iter().filter_map(of_layer) {
            for (block, effect) in
                blocks.iter().flat_map(|block| block.effects.iter().map(move |effect| (block, effect)))
            {
                let routine = &self.routines[effect.routine].name;
                if runs.last().is_none_or(|run| run.layer != *layer || run.routine != *routine) {
                    runs.push(EffectsImage { layer: *layer, routine: routine.clone(), ..EffectsImage::default() });
                }
                let run = runs.last_mut().expect("just pushed");
                run.arguments.push(Bytes(effect.arguments.to_vec()));
                run.ages.push((effect.state != EffectState::Resting).then(|| block.age_of(effect)));
            }
        }
        runs
    }

    fn restore_coroutine(&mut self, image: CoroutineImage) {
        let routine = self.routine_named(&image.routine, false);
        let types = &mut self.world.types;
        let starter = image.starter.map(|name| types.current_key(Class::Component, &name));
        let inboxes = image.inboxes.into_iter().map(|(name, messages)| Inbox {
            ty: types.current_key(Class::Message, &name),
            messages: messages.into_iter().map(|message| Rc::from(message.0)).collect(),
        });
        let record = Record {
            id: image.id,
            object: image.object,
            routine,
            arguments: image.arguments.0.into(),
            starter,
            run: match image.progress {
                Some(progress) => Run::Saved(progress.0),
                None if image.is_fresh => Run::Fresh,
                None => Run::Resting,
            },
            timing: Timing::Stopped(Clock { frames: image.clock[0], ticks: image.clock[1] }),
            alarm: NEVER,
            is_stopped: false,
            inboxes: inboxes.collect(),
        };
        self.add_coroutine(record);
    }

    fn routine_named(&mut self, name: &str, is_effect: bool) -> RoutineId {
        let plugin = self.registry.plugin_id(name.split('.').next().unwrap_or_default(), self.options.seed);
        self.routines.id(name, plugin, is_effect)
    }
}
