//! Plays back a recording for `--replay`, and compares each frame with its recorded digest.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use kumiki::value::from_bytes;
use kumiki_assets::Settings;
use kumiki_base::files::EnvelopeError;
use kumiki_base::{Code, Result, diagnostic};
use kumiki_sim::{Build, Digest, ExternalRead, Simulation};

use super::{FORMAT_1_FIELDS, Record, Start, asset_hashes, file};
use crate::ReplayEvent;

/// A longer list of names is truncated, and ends with a count of the rest.
const NAMES_SHOWN: usize = 6;

pub struct Playback {
    path: PathBuf,
    version: u32,
    start: Box<Start>,
    bytes: Vec<u8>,
    /// The ranges in `bytes` of the remaining records.
    records: VecDeque<Range<usize>>,
    frames_left: u64,
    is_truncated: bool,
    parts: Vec<String>,
    /// The recorded digest of the frame that is being played.
    expected: Option<Digest>,
    builds: Vec<Build>,
    compared: u64,
    has_differed: bool,
}

impl Playback {
    /// Validates the whole file before any of it is used.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).map_err(|error| diagnostic!("{}: cannot replay, because {error}", path.display()))
    }

    fn read(path: &Path) -> Result<Self, EnvelopeError> {
        let file::Contents { version, bytes, records } = file::read(path)?;
        let mut records = VecDeque::from(records);
        let decode = |range: &Range<usize>| from_bytes::<Record>(&bytes[range.clone()]).ok_or(EnvelopeError::Damaged);
        let Record::Start(mut start) = decode(&records.pop_front().ok_or(EnvelopeError::Truncated)?)? else {
            return Err(EnvelopeError::Damaged);
        };
        let (mut frames_left, mut is_truncated) = (0, true);
        for range in &records {
            let record = decode(range)?;
            frames_left += u64::from(matches!(record, Record::ReplayEvent(ReplayEvent::Frame(_))));
            is_truncated = !matches!(record, Record::End);
        }
        if !start.settings.is_within_limits() {
            return Err(EnvelopeError::Damaged);
        }
        if version == 1 {
            start.fields.0.extend(FORMAT_1_FIELDS.split_whitespace().map(str::to_owned));
        }
        Ok(Self {
            path: path.to_owned(),
            builds: start.checkpoint.builds.clone(),
            version,
            start,
            bytes,
            records,
            frames_left,
            is_truncated,
            parts: Vec::new(),
            expected: None,
            compared: 0,
            has_differed: false,
        })
    }

    pub fn seed(&self) -> u64 {
        self.start.seed
    }

    /// The recording's settings, except that those that do not affect the simulation come from `own`.
    pub fn settings(&self, own: Settings) -> Settings {
        Settings { hang_seconds: own.hang_seconds, ..self.start.settings.clone() }
    }

    /// Brings a simulation that has no scene yet to the recording's initial state.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.warn_of_differences(simulation);
        let Start { scene, checkpoint, digest, .. } = &*self.start;
        // Starting the scene is preferred, since it also sets what a snapshot leaves out, such as skipped fields.
        let matches_start = checkpoint.restore_input_and_profile(simulation).is_ok()
            && scene.as_ref().is_some_and(|scene| simulation.change_scene(scene).is_ok())
            && {
                let (now, parts) = simulation.digest(&self.start.fields);
                now.matches(digest, self.version, &parts)
            };
        let outcome = if matches_start { Ok(()) } else { checkpoint.restore(simulation) };
        outcome.map_err(|cause| diagnostic!("{}: cannot replay, because {cause}", self.path.display()))
    }

    pub fn has_frames(&self) -> bool {
        self.frames_left > 0
    }

    /// The next replay event, with the external reads that were recorded for it.
    pub fn next_event(&mut self, simulation: &mut Simulation) -> Option<(ReplayEvent, Vec<ExternalRead>)> {
        let (mut found, mut reads) = (None, Vec::new());
        while let Some(record) = self.records.front().and_then(|range| from_bytes(&self.bytes[range.clone()])) {
            match record {
                Record::ReplayEvent(_) if found.is_some() => break,
                Record::ReplayEvent(event) => found = Some(event),
                Record::ExternalRead(read) => reads.push(read),
                Record::Parts(parts) => self.parts = parts,
                Record::Digest(digest) => self.expected = Some(digest),
                Record::Start(_) | Record::End => {}
            }
            self.records.pop_front();
        }
        match found.as_ref()? {
            ReplayEvent::Frame(_) => self.frames_left -= 1,
            ReplayEvent::Jump(checkpoint) if checkpoint.builds != self.builds => {
                self.builds.clone_from(&checkpoint.builds);
                let has_crashed = |name: &str| self.builds.iter().any(|it| it.plugin == name && it.has_crashed);
                simulation.set_suspended(has_crashed);
                self.warn_of_builds(simulation, &format!("had after frame {}", simulation.frame()));
            }
            _ => {}
        }
        Some((found?, reads))
    }

    /// Call this after each replay event. Only the first frame that differs is reported.
    pub fn compare(&mut self, simulation: &mut Simulation) {
        let Some(expected) = self.expected.take().filter(|_| !self.has_differed) else { return };
        let (digest, parts) = simulation.digest(&self.start.fields);
        self.compared += 1;
        if !digest.matches(&expected, self.version, &parts) {
            self.has_differed = true;
            let then = self.parts.iter().cloned().zip(expected.parts.0.chunks(2));
            let differing = differences(then, parts.into_iter().zip(digest.parts.0.chunks(2)));
            let suffix = differing.map(|names| format!(", in {names}")).unwrap_or_default();
            let (file, frame) = (self.path.display(), simulation.frame());
            let message = diagnostic!("{file}: the replay first differs at frame {frame}{suffix}");
            simulation.problems.report(Code::ReplayDiffers, message);
        }
    }

    /// Returns whether every frame matched the recording.
    pub fn close(self) -> bool {
        if !self.has_differed {
            tracing::info!("replayed {} frames, all as recorded", self.compared);
        }
        !self.has_differed
    }

    fn warn_of_differences(&self, simulation: &mut Simulation) {
        if self.is_truncated {
            let frames = self.frames_left;
            self.warn(simulation, &format!("it is cut short, as by a crash or a kill; its {frames} frames are played"));
        }
        if self.start.engine != env!("CARGO_PKG_VERSION") {
            self.warn(simulation, &format!("it was made by version {} of the engine", self.start.engine));
        }
        self.warn_of_builds(simulation, "began with");
        if let Some(names) = differences(self.start.assets.iter().cloned(), asset_hashes(simulation).into_iter()) {
            self.warn(simulation, &format!("these assets are not the ones that it began with: {names}"));
        }
    }

    fn warn_of_builds(&self, simulation: &mut Simulation, when: &str) {
        let hashed = |build: &Build| (format!("`{}`", build.plugin), build.hash);
        if let Some(names) = differences(self.builds.iter().map(hashed), simulation.builds().iter().map(hashed)) {
            self.warn(simulation, &format!("these libraries are not the ones that it {when}: {names}"));
        }
    }

    fn warn(&self, simulation: &mut Simulation, what: &str) {
        simulation.problems.report(Code::ReplayDoubt, diagnostic!("{}: {what}", self.path.display()));
    }
}

/// The names that only one side has, or whose hashes differ.
pub(crate) fn differences<T: PartialEq>(
    then: impl Iterator<Item = (String, T)>,
    now: impl Iterator<Item = (String, T)>,
) -> Option<String> {
    let mut then: BTreeMap<String, T> = then.collect();
    let mut names: Vec<String> =
        now.filter(|(name, hash)| then.remove(name).as_ref() != Some(hash)).map(|(name, _)| name).collect();
    names.extend(then.into_keys());
    let more = names.split_off(names.len().min(NAMES_SHOWN)).len();
    names.extend((more > 0).then(|| format!("and {more} more")));
    (!names.is_empty()).then(|| names.join(", "))
}
