//! A run as data: a moment, and the replay events that lead on from it. The names here are part of the recording
//! format.

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::Bytes;
use kumiki::{Field, Object};
use kumiki_world::Tallies;

use super::input::{BindingsForm, EventForm, InputImage};
use super::{Edit, Simulation};

/// All that the next frames depend on, besides code, assets and settings.
#[derive(Clone, Default, Field)]
pub struct Moment {
    pub snapshot: Bytes,
    profile: Vec<(String, Bytes)>,
    input: InputImage,
    pub builds: Vec<Build>,
}

#[derive(Clone, Default, PartialEq, Field)]
pub struct Build {
    pub plugin: String,
    pub hash: u64,
    pub has_crashed: bool,
}

impl Moment {
    /// The bytes that grow with the world.
    pub fn size(&self) -> usize {
        self.snapshot.0.len() + self.profile.iter().map(|(_, form)| form.0.len()).sum::<usize>()
    }
}

#[derive(Clone, Default, Field)]
pub enum ReplayEvent {
    #[default]
    Nothing,
    Frame(Vec<EventForm>),
    Edit(Edit),
    /// An event that counts before the next frame.
    Window(EventForm),
    Rebind(BindingsForm),
    /// Whatever else has changed the world, such as a load, a reload or a rewind.
    Jump(Box<Moment>),
}

/// What a plugin learned of a save during a replay event.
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
    pub(super) asset_changes: u64,
    /// Whether the replay event has been done before, and so is to leave no mark on the profile folder.
    pub(super) is_repeat: bool,
    pub(super) turn: u32,
    /// There are none between replay events.
    answers: Option<Vec<Answer>>,
    recorded: Vec<Answer>,
    listener: Option<AnswerListener>,
    is_held_back: bool,
}

impl Outside {
    /// The answer that the replay event got before, or else what `look` finds.
    pub(super) fn answer(&mut self, name: &str, is_load: bool, look: impl FnOnce() -> Option<Bytes>) -> Option<Bytes> {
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
    /// It fails if a plugin's code panics while writing its data.
    pub(crate) fn moment(&mut self) -> Result<Moment, String> {
        self.write_profile();
        let (snapshot, profile) = (Bytes(self.snapshot()?), self.world.resource_forms(true)?);
        Ok(Moment { snapshot, profile, input: self.input.image(), builds: self.builds() })
    }

    /// Goes back or on to a moment, under the code that is loaded now.
    pub(crate) fn return_to(&mut self, moment: &Moment) -> Result<(), String> {
        self.take_surroundings(moment)?;
        self.save_requests.clear();
        self.wants_to_quit = false;
        self.restore(&moment.snapshot.0)
    }

    /// Takes a moment's input and profile, and leaves the world. The player's file keeps what has been gained since.
    pub(crate) fn take_surroundings(&mut self, moment: &Moment) -> Result<(), String> {
        self.write_profile();
        self.profile.synced.clone_from(&moment.profile);
        self.input.restore(&moment.input);
        for (name, form) in &moment.profile {
            let ty = self.world.types.current_key(Class::Resource, name);
            if self.world.locate(RESOURCES, ty).is_some() {
                self.world.assign(RESOURCES, ty, &form.0);
            }
        }
        self.world.add_resources(moment.profile.clone(), true, &mut Tallies::new())
    }

    /// The loaded plugins, by name.
    pub(crate) fn builds(&self) -> Vec<Build> {
        let loaded = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let mut builds: Vec<Build> = loaded
            .map(|it| Build { plugin: it.name.clone(), hash: it.build_hash(), has_crashed: it.has_crashed() })
            .collect();
        builds.sort_by(|left, right| left.plugin.cmp(&right.plugin));
        builds
    }

    /// Changes whenever other code or changed assets have been taken in.
    pub(crate) fn edition(&self) -> u64 {
        let loaded = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let builds = loaded.map(|plugin| plugin.build_hash() ^ u64::from(plugin.build));
        builds.fold(self.outside.asset_changes, |sum, build| sum.wrapping_mul(31).wrapping_add(build))
    }

    /// Whether the next [`Self::update_assets`] has something to take in.
    pub(crate) fn has_changed_assets(&mut self) -> bool {
        self.assets.update(&mut self.problems);
        self.assets.has_changed()
    }

    /// The frame that the waiting input leads to.
    pub(crate) fn next_frame(&self) -> ReplayEvent {
        ReplayEvent::Frame(self.input.due())
    }

    /// It hears each answer at once, so that a crash later in the replay event does not lose it.
    pub(crate) fn listen_to_answers(&mut self, listener: AnswerListener) {
        self.outside.listener = Some(listener);
    }

    /// Meanwhile the listener hears nothing.
    pub(crate) fn hold_back_answers(&mut self, is_held_back: bool) {
        self.outside.is_held_back = is_held_back;
    }

    /// With `recorded` answers the replay event is a repeat: it takes no other input, writes no file and does not quit.
    pub(crate) fn perform(
        &mut self,
        event: &ReplayEvent,
        recorded: Option<&[Answer]>,
    ) -> (Result<Object, String>, Vec<Answer>) {
        self.note_event_for_profile(recorded.is_some());
        let (outside, is_repeat) = (&mut self.outside, recorded.is_some());
        (outside.is_repeat, outside.turn, outside.answers) = (is_repeat, 0, Some(Vec::new()));
        outside.recorded = recorded.unwrap_or_default().to_vec();
        let mut outcome = Ok(Object::NONE);
        match event {
            ReplayEvent::Nothing => {}
            ReplayEvent::Frame(events) => {
                if is_repeat {
                    self.input.dictate(events);
                }
                self.step();
            }
            ReplayEvent::Edit(edit) => outcome = self.apply_edit(edit),
            ReplayEvent::Window(form) => form.event().into_iter().for_each(|event| self.push_input(event)),
            ReplayEvent::Rebind(form) => self.input.rebind(form.bindings()),
            ReplayEvent::Jump(moment) => outcome = self.return_to(moment).map(|()| Object::NONE),
        }
        self.wants_to_quit &= !is_repeat;
        self.outside.is_repeat = false;
        (outcome, self.outside.answers.take().unwrap_or_default())
    }
}
