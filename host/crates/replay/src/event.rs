//! Checkpoints and replay events. The field and variant names here are part of the recording format.

use kumiki::value::Bytes;
use kumiki::{Asset, Field, Layer, Object};
use kumiki_base::Result;
use kumiki_builtins::input::{BindingsRecord, EventRecord, Input, InputSnapshot};
use kumiki_builtins::jobs::JobEvent;
use kumiki_sim::{Build, Edit, ExternalRead, Simulation};

/// All the state that later frames depend on, apart from code, assets and settings.
#[derive(Clone, Default, Field)]
pub struct Checkpoint {
    pub snapshot: Bytes,
    profile: Vec<(String, Bytes)>,
    input: InputSnapshot,
    pub builds: Vec<Build>,
}

impl Checkpoint {
    /// Fails if a plugin's code panics while serializing its data.
    pub fn take(sim: &mut Simulation) -> Result<Self> {
        sim.write_profile();
        let (snapshot, profile) = (Bytes(sim.snapshot()?), sim.world().encoded_resources(true)?);
        Ok(Self { snapshot, profile, input: sim.subsystem::<Input>().snapshot(), builds: sim.builds() })
    }

    /// Restores the simulation to this checkpoint, with the code that is loaded now.
    pub fn restore(&self, sim: &mut Simulation) -> Result<()> {
        self.restore_input_and_profile(sim)?;
        sim.restore(&self.snapshot.0)
    }

    pub(crate) fn restore_input_and_profile(&self, sim: &mut Simulation) -> Result<()> {
        sim.split::<Input>().0.restore(&self.input);
        sim.restore_profile(&self.profile)
    }

    /// The size in bytes of the parts that grow with the world.
    pub fn size(&self) -> usize {
        self.snapshot.0.len() + self.profile.iter().map(|(_, form)| form.0.len()).sum::<usize>()
    }
}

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
    Jump(Box<Checkpoint>),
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
