//! Save files, and the saves and loads that plugins ask for.

use std::path::{Path, PathBuf};

use kumiki::value::Bytes;

use super::Simulation;
use crate::files::Seal;
use crate::platform::is_windows_device;
use crate::problems::Code;

const SAVE: Seal = Seal { magic: *b"KUMIKI:S", version: 1, noun: "save" };
const LONGEST_NAME: usize = 64;

/// What a plugin has asked to be done after the frame.
pub enum SaveRequest {
    Save(Box<str>),
    Load(Box<str>),
}

impl Simulation {
    pub fn save(&mut self, file: &Path) -> Result<(), String> {
        let outcome =
            self.snapshot().and_then(|snapshot| SAVE.write(file, &snapshot).map_err(|error| error.to_string()));
        self.reported(
            Code::SaveFailed,
            outcome.map_err(|cause| format!("{}: cannot save, and the file is as it was: {cause}", file.display())),
        )
    }

    /// If the file is refused, the running world is untouched.
    pub fn load(&mut self, file: &Path) -> Result<(), String> {
        self.load_from(file, SAVE.read(file).map_err(|error| error.to_string()))
    }

    pub(super) fn has_save(&mut self, name: &str) -> bool {
        let file = self.save_file(name);
        self.outside.answer(name, false, || file.is_ok_and(|file| file.is_file()).then(Bytes::default)).is_some()
    }

    /// A repeated deed loads what it loaded before, whatever has become of the file.
    fn load_named(&mut self, name: &str, file: &Path) -> Result<(), String> {
        let mut cause = "it could not be loaded when this frame first ran".to_owned();
        let read = || SAVE.read(file).map(Bytes).map_err(|error| cause = error.to_string()).ok();
        let snapshot = self.outside.answer(name, true, read);
        self.load_from(file, snapshot.map(|snapshot| snapshot.0).ok_or(cause))
    }

    fn load_from(&mut self, file: &Path, snapshot: Result<Vec<u8>, String>) -> Result<(), String> {
        let outcome = snapshot.and_then(|snapshot| self.restore(&snapshot));
        self.reported(
            Code::LoadRefused,
            outcome.map_err(|cause| format!("{}: cannot load, because {cause}", file.display())),
        )
    }

    /// The file of a save that a plugin names.
    fn save_file(&self, name: &str) -> Result<PathBuf, String> {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(format!(
                "{name:?} cannot name a save; use 1 to {LONGEST_NAME} letters, digits, spaces, - and _"
            ));
        }
        if is_windows_device(name) {
            return Err(format!("{name:?} cannot name a save, because on Windows it names a device; choose another"));
        }
        Ok(self.options.profile.join("saves").join(format!("{name}.save")))
    }

    /// Does what the plugins asked for: saves and loads in the order asked, and then the scene change.
    pub(super) fn follow_requests(&mut self) {
        if self.save_requests.is_empty() && self.next_scene.is_none() {
            return;
        }
        let scene = self.next_scene.clone();
        // Every error has been reported.
        for request in std::mem::take(&mut self.save_requests) {
            _ = match request {
                SaveRequest::Save(name) => {
                    self.outside.turn += 1;
                    let file = self.reported(Code::SaveFailed, self.save_file(&name));
                    file.and_then(|file| if self.outside.is_repeat { Ok(()) } else { self.save(&file) })
                }
                SaveRequest::Load(name) => self
                    .reported(Code::LoadRefused, self.save_file(&name))
                    .and_then(|file| self.load_named(&name, &file)),
            };
        }
        self.next_scene = scene.or(self.next_scene.take());
        self.follow_scene_request();
    }

    pub(super) fn reported<T>(&mut self, code: Code, outcome: Result<T, String>) -> Result<T, String> {
        outcome.inspect_err(|error| self.problems.report_distinct(code, error))
    }
}
