//! External reads, such as whether a save exists. They are recorded, so that a replay gives plugins the same results.

use kumiki::Field;
use kumiki::value::Bytes;

use crate::Simulation;

/// The result of one read of a save during a replay event. The field names are part of the recording format.
#[derive(Clone, Default, Field)]
pub struct ExternalRead {
    name: String,
    /// How many saves the replay event had written or deleted before this read.
    #[field(name = "turn")]
    saves_made: u32,
    is_load: bool,
    /// The data that was read. `None` if the file was missing or refused, and empty for an existence check.
    pub content: Option<Bytes>,
}

pub type ReadListener = Box<dyn FnMut(&ExternalRead)>;

/// What reaches the simulation from files.
#[derive(Default)]
pub struct ExternalReads {
    /// How many times changed assets have been applied.
    pub(crate) asset_changes: u64,
    /// Whether the replay event has run before, in which case it must not modify the profile folder.
    pub(crate) is_repeat: bool,
    pub(crate) saves_made: u32,
    /// The reads of the current replay event. `None` between events.
    reads: Option<Vec<ExternalRead>>,
    recorded: Vec<ExternalRead>,
    listener: Option<ReadListener>,
    is_muted: bool,
}

impl ExternalReads {
    /// Returns the result that the replay event got for this read before, or else calls `look`.
    pub(crate) fn read(&mut self, name: &str, is_load: bool, look: impl FnOnce() -> Option<Bytes>) -> Option<Bytes> {
        let Some(reads) = &mut self.reads else { return look() };
        let saves_made = self.saves_made;
        let is_it = |it: &&ExternalRead| it.name == name && it.saves_made == saves_made && it.is_load == is_load;
        if let Some(read) = reads.iter().find(is_it) {
            return read.content.clone();
        }
        let content = self.recorded.iter().find(is_it).map_or_else(look, |read| read.content.clone());
        let read = ExternalRead { name: name.to_owned(), saves_made, is_load, content: content.clone() };
        self.listener.iter_mut().filter(|_| !self.is_muted).for_each(|listener| listener(&read));
        reads.push(read);
        content
    }
}

impl Simulation {
    /// The listener gets each read immediately, so that a crash later in the replay event does not lose it.
    pub fn listen_to_reads(&mut self, listener: ReadListener) {
        self.external.listener = Some(listener);
    }

    /// While muted, the listener is not called.
    pub fn mute_read_listener(&mut self, is_muted: bool) {
        self.external.is_muted = is_muted;
    }

    /// Runs one replay event, and returns what plugins read during it. With `recorded` reads the event is a repeat: it
    /// gets those results, writes no file and does not quit.
    pub fn with_external_reads<R>(
        &mut self,
        recorded: Option<&[ExternalRead]>,
        event: impl FnOnce(&mut Self) -> R,
    ) -> (R, Vec<ExternalRead>) {
        self.note_event_for_profile(recorded.is_some());
        let (external, is_repeat) = (&mut self.external, recorded.is_some());
        (external.is_repeat, external.saves_made, external.reads) = (is_repeat, 0, Some(Vec::new()));
        external.recorded = recorded.unwrap_or_default().to_vec();
        let outcome = event(self);
        self.scene.wants_to_quit &= !is_repeat;
        self.external.is_repeat = false;
        (outcome, self.external.reads.take().unwrap_or_default())
    }
}
