//! Jobs: plugin code on background threads.
//!
//! The simulation has only a `Record` of each job, and changes it only by [`JobEvent`]s, which are recorded. The
//! threads are outside the simulation: [`Jobs::synchronize`] makes them match the records, and is called only around
//! frames that run for the first time.

mod capability;
mod runs;
mod thread;

use std::collections::BTreeMap;

use kumiki::abi::manifest::Class;
use kumiki::value::{Bytes, Reader, Schema};
use kumiki::{Field, Object, Value};
use kumiki_base::{Code, diagnostic};
use kumiki_sim::{Core, Edit, Simulation, SnapshotKind, Subsystem, SubsystemRegistry};
use kumiki_world::values::{Conformer, NoNames};
use runs::Runs;
pub use thread::{JobLink, OUTPUT_LIMIT, run_jobs_with};

#[derive(Default)]
pub struct Jobs {
    saved: SavedJobs,
    runs: Runs,
}

/// The field names here and below are part of the save and recording formats.
#[derive(Clone, Default, Field)]
struct SavedJobs {
    last_id: u64,
    records: BTreeMap<u64, Record>,
}

#[derive(Clone, Default, Field)]
struct Record {
    name: String,
    arguments: Bytes,
    /// `Object::NONE` for a job that broadcasts.
    owner: Object,
    /// The coroutine that waits for the result.
    coroutine: Option<u64>,
    /// How many outputs have entered the game.
    delivered: u64,
    /// The last output, until the coroutine takes it.
    result: Option<Output>,
}

#[derive(Clone, Default, PartialEq, Field)]
enum Output {
    #[default]
    Nothing,
    Message {
        ty: String,
        value: Bytes,
    },
    Finished(Bytes),
    Failed(String),
}

/// One output of a job, as it enters the game.
#[derive(Clone, Default, PartialEq, Field)]
pub struct JobEvent {
    job: u64,
    index: u64,
    output: Output,
}

impl Subsystem for Jobs {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&capability::TABLE);
        registry.add_capability(&thread::TABLE);
        registry.add_save_part::<Self, SavedJobs>("jobs", |jobs, _, _| jobs.saved.clone(), Self::restore);
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        self.saved.records.retain(|_, record| record.is_wanted(core));
    }
}

impl Record {
    fn is_wanted(&self, core: &Core<'_>) -> bool {
        let is_alive = self.owner == Object::NONE || core.world.objects.is_alive(self.owner);
        core.removed.contains(self.owner) || (is_alive && self.coroutine.is_none_or(|id| core.has_coroutine(id)))
    }
}

impl Jobs {
    /// How many jobs have been started and have not ended.
    pub fn count(&self) -> usize {
        self.saved.records.values().filter(|record| record.result.is_none()).count()
    }

    /// A rewind keeps the threads and what they have made. A load starts its jobs again.
    fn restore(&mut self, saved: SavedJobs, kind: SnapshotKind, core: &mut Core<'_>) {
        self.saved = saved;
        if kind == SnapshotKind::Save && !core.is_repeat() {
            self.runs = Runs::default();
        }
    }
}

impl JobEvent {
    /// Call it between frames. An event for a job that the game does not have does nothing.
    pub fn apply(&self, sim: &mut Simulation) {
        let (Jobs { saved, .. }, core) = sim.split();
        let Some(record) = saved.records.get_mut(&self.job).filter(|record| record.result.is_none()) else { return };
        record.delivered = self.index + 1;
        let (name, owner) = (record.name.clone(), record.owner);
        match &self.output {
            Output::Message { ty, value } => deliver(sim, &name, owner, ty, value),
            result if record.coroutine.is_some() => record.result = Some(result.clone()),
            result => {
                saved.records.remove(&self.job);
                if let Output::Failed(message) = result {
                    core.problems.report_distinct(Code::JobFailed, &diagnostic!("{message}"));
                }
            }
        }
    }
}

fn deliver(sim: &mut Simulation, job: &str, owner: Object, ty: &str, value: &Bytes) {
    let types = &sim.world().types;
    let Some(store) = types.find(Class::Message, ty).map(|ty| &types[ty]).filter(|store| !store.is_absent()) else {
        let error = diagnostic!("the job `{job}` sends `{ty}`, which no loaded plugin has");
        return sim.problems.report_distinct(Code::ViewUnbound, &error);
    };
    let (ty, value) = (store.name.clone(), migrated(value, &store.definition().schema));
    // It fails only if the object has been removed.
    _ = sim.apply_edit(&Edit::Send { object: (owner != Object::NONE).then_some(owner), ty, value });
}

/// Converts a value that may be from another build.
fn migrated(encoded: &Bytes, schema: &Schema) -> Value {
    Conformer::new(schema, &NoNames).without_hints().conform(Reader::new(&encoded.0).read_new(), Schema::ROOT)
}
