//! Writes a recording for `--record`.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kumiki_base::{Code, Diagnostic, Result, diagnostic};
use kumiki_sim::{DigestFields, ExternalRead, Simulation};

use super::file::Writer;
use super::{Record, Start, asset_hashes};
use crate::{EncodedCheckpoint, ReplayEvent};

pub struct Recorder {
    path: PathBuf,
    /// After an error nothing more is written.
    writer: Rc<RefCell<io::Result<Writer>>>,
    fields: DigestFields,
    parts: Vec<String>,
    /// The world has changed without a replay event. The jump is written only before the next event, which keeps
    /// scrubbing along the timeline out of the file.
    has_jumped: bool,
    has_failed: bool,
}

impl Recorder {
    /// Starts recording from the current state. `scene` is the scene that the game has just started, if any.
    pub fn start(path: &Path, simulation: &mut Simulation, seed: u64, scene: Option<String>) -> Result<Self> {
        let fields = simulation.digest_fields();
        let start = Start {
            engine: env!("CARGO_PKG_VERSION").to_owned(),
            settings: simulation.settings().clone(),
            seed,
            scene,
            checkpoint: EncodedCheckpoint::take(simulation).map_err(|cause| refusal(path, cause))?,
            digest: simulation.digest(&fields).0,
            fields,
            assets: asset_hashes(simulation),
        };
        let mut writer = Writer::create(path).map_err(|error| refusal(path, error))?;
        writer.write(&Record::Start(Box::new(start))).map_err(|error| refusal(path, error))?;
        Ok(Self::new(path, Ok(writer), simulation))
    }

    /// Continues the recording of a process that has crashed.
    pub fn resume(path: &Path, simulation: &mut Simulation) -> Self {
        Self { has_jumped: true, ..Self::new(path, Writer::reopen(path), simulation) }
    }

    fn new(path: &Path, writer: io::Result<Writer>, simulation: &mut Simulation) -> Self {
        let writer = Rc::new(RefCell::new(writer));
        let shared = Rc::clone(&writer);
        simulation
            .listen_to_reads(Box::new(move |read: &ExternalRead| write(&shared, &Record::ExternalRead(read.clone()))));
        Self {
            path: path.to_owned(),
            writer,
            fields: simulation.digest_fields(),
            parts: Vec::new(),
            has_jumped: false,
            has_failed: false,
        }
    }

    pub fn mark_jump(&mut self) {
        self.has_jumped = true;
    }

    pub fn before(&mut self, event: &ReplayEvent, simulation: &mut Simulation) {
        self.write_jump(simulation);
        write(&self.writer, &Record::ReplayEvent(event.clone()));
    }

    pub fn after(&mut self, event: &ReplayEvent, simulation: &mut Simulation) {
        if matches!(event, ReplayEvent::Frame(_)) && !self.has_failed {
            let (digest, parts) = simulation.digest(&self.fields);
            if parts != self.parts {
                write(&self.writer, &Record::Parts(parts.clone()));
                self.parts = parts;
            }
            write(&self.writer, &Record::Digest(digest));
        }
        self.report_failure(simulation);
    }

    /// Returns whether the whole run was recorded.
    pub fn close(mut self, simulation: &mut Simulation) -> bool {
        self.write_jump(simulation);
        write(&self.writer, &Record::End);
        self.report_failure(simulation);
        !self.has_failed
    }

    fn write_jump(&mut self, simulation: &mut Simulation) {
        if std::mem::take(&mut self.has_jumped) && !self.has_failed {
            match EncodedCheckpoint::take(simulation) {
                Ok(checkpoint) => write(&self.writer, &Record::ReplayEvent(ReplayEvent::Jump(Box::new(checkpoint)))),
                Err(cause) => *self.writer.borrow_mut() = Err(io::Error::other(cause.to_string())),
            }
        }
    }

    fn report_failure(&mut self, simulation: &mut Simulation) {
        if let Err(error) = &*self.writer.borrow()
            && !std::mem::replace(&mut self.has_failed, true)
        {
            let (file, frame) = (self.path.display(), simulation.frame());
            let message = diagnostic!("{file}: the recording ends at frame {frame}, and the game continues: {error}");
            simulation.problems.report(Code::RecordingFailed, message);
        }
    }
}

fn write(shared: &RefCell<io::Result<Writer>>, record: &Record) {
    let mut writer = shared.borrow_mut();
    if let Some(error) = writer.as_mut().ok().and_then(|writer| writer.write(record).err()) {
        *writer = Err(error);
    }
}

fn refusal(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    diagnostic!("{}: cannot record: {cause}", path.display())
}
