//! Replay events. The field and variant names here are part of the recording format.

use kumiki::{Asset, Field, Layer, Object};
use kumiki_base::Result;
use kumiki_builtins::input::{BindingsRecord, EventRecord, Input};
use kumiki_builtins::jobs::JobEvent;
use kumiki_sim::{Edit, ExternalRead, Simulation};

use crate::EncodedCheckpoint;

#[derive(Clone, Default, Field)]
pub enum ReplayEvent {
    #[default]
    Nothing,
    Frame(Vec<EventRecord>),
    Edit(Edit),
    /// A prefab that a script spawned.
    Spawn {
        prefab: Asset,
        layer: Layer,
        name: String,
    },
    /// A window event, which takes effect before the next frame.
    Window(EventRecord),
    Rebind(BindingsRecord),
    Job(JobEvent),
    /// Any other change to the world, such as a load, a reload or a rewind, stored as the resulting state.
    Jump(Box<EncodedCheckpoint>),
}

impl ReplayEvent {
    /// The event for the next frame, with the pending input.
    pub fn next_frame(sim: &Simulation) -> Self {
        Self::Frame(sim.subsystem::<Input>().next_events())
    }

    /// Applies the event. With `recorded` reads it is a repeat: it takes no live input, writes no file and never quits.
    pub fn perform(
        &self,
        sim: &mut Simulation,
        recorded: Option<&[ExternalRead]>,
    ) -> (Result<Object>, Vec<ExternalRead>) {
        sim.with_external_reads(recorded, |sim| {
            let (input, _) = sim.split::<Input>();
            match self {
                Self::Nothing => {}
                Self::Frame(events) => {
                    if recorded.is_some() {
                        input.set_pending(events);
                    }
                    sim.step();
                }
                Self::Edit(edit) => return sim.apply_edit(edit),
                Self::Spawn { prefab, layer, name } => return kumiki_scene::place_prefab(sim, *layer, *prefab, name),
                Self::Window(form) => form.event().into_iter().for_each(|event| input.push(event)),
                Self::Rebind(form) => input.rebind(form.bindings()),
                Self::Job(event) => event.apply(sim),
                Self::Jump(checkpoint) => checkpoint.restore(sim)?,
            }
            Ok(Object::NONE)
        })
    }
}
