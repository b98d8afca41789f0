//! What plugins read from outside the simulation, such as whether a save exists. A replay gives them the same answers.

use kumiki::Field;
use kumiki::value::Bytes;

use crate::Simulation;

/// What a plugin learned of a save during a replay event. The field names are part of the recording format.
#[derive(Clone, Default, Field)]
pub struct Answer {
    name: String,
    /// How many saves the replay event had made.
    turn: u32,
    is_load: bool,
    /// There is none if the file was missing or refused, and it is empty unless this is a load.
    pub content: Option<Bytes>,
}

pub type AnswerListener = Box<dyn FnMut(&Answer)>;

/// What reaches the simulation from files.
#[derive(Default)]
pub struct Outside {
    /// How often changed assets have been taken in.
    pub(crate) asset_changes: u64,
    /// Whether the replay event has been done before, and so is to leave no mark on the profile folder.
    pub(crate) is_repeat: bool,
    pub(crate) turn: u32,
    /// There are none between replay events.
    answers: Option<Vec<Answer>>,
    recorded: Vec<Answer>,
    listener: Option<AnswerListener>,
    is_held_back: bool,
}

impl Outside {
    /// The answer that the replay event got before, or else what `look` finds.
    pub(crate) fn answer(&mut self, name: &str, is_load: bool, look: impl FnOnce() -> Option<Bytes>) -> Option<Bytes> {
        let Some(answers) = &mut self.answers else { return look() };
        let turn = self.turn;
        let is_it = |it: &&Answer| it.name == name && it.turn == turn && it.is_load == is_load;
        if let Some(answer) = answers.iter().find(is_it) {
            return answer.content.clone();
        }
        let content = self.recorded.iter().find(is_it).map_or_else(look, |answer| answer.content.clone());
        let answer = Answer { name: name.to_owned(), turn, is_load, content: content.clone() };
        self.listener.iter_mut().filter(|_| !self.is_held_back).for_each(|listener| listener(&answer));
        answers.push(answer);
        content
    }
}

impl Simulation {
    /// It hears each answer at once, so that a crash later in the replay event does not lose it.
    pub fn listen_to_answers(&mut self, listener: AnswerListener) {
        self.outside.listener = Some(listener);
    }

    /// Meanwhile the listener hears nothing.
    pub fn hold_back_answers(&mut self, is_held_back: bool) {
        self.outside.is_held_back = is_held_back;
    }

    /// Runs one replay event, and returns what plugins read during it. With `recorded` answers the event is a repeat:
    /// it gets those, writes no file and does not quit.
    pub fn with_answers<R>(
        &mut self,
        recorded: Option<&[Answer]>,
        event: impl FnOnce(&mut Self) -> R,
    ) -> (R, Vec<Answer>) {
        self.note_event_for_profile(recorded.is_some());
        let (outside, is_repeat) = (&mut self.outside, recorded.is_some());
        (outside.is_repeat, outside.turn, outside.answers) = (is_repeat, 0, Some(Vec::new()));
        outside.recorded = recorded.unwrap_or_default().to_vec();
        let outcome = event(self);
        self.scene.wants_to_quit &= !is_repeat;
        self.outside.is_repeat = false;
        (outcome, self.outside.answers.take().unwrap_or_default())
    }
}
