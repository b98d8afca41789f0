//! Save files, and the profile: what a player keeps from one run to the next.

use std::path::{Path, PathBuf};

use kumiki::value::{Bytes, from_bytes, to_bytes};

use super::Simulation;
use crate::files::{Seal, SealError};
use crate::platform::is_windows_device;
use crate::problems::Code;
use crate::world::{TableId, Tallies};

const SAVE: Seal = Seal { magic: *b"KUMIKI:S", version: 1, noun: "save" };
const PROFILE: Seal = Seal { magic: *b"KUMIKI:P", version: 1, noun: "profile" };
const PROFILE_FILE: &str = "profile.kumiki";
const LONGEST_NAME: usize = 64;

/// What a plugin has asked to be done after the frame.
pub enum SaveRequest {
    Save(Box<str>),
    Load(Box<str>),
}

#[derive(Default)]
pub struct Profile {
    /// What the file holds, if there is one.
    written: Option<Vec<u8>>,
    /// The file could not be read, or this is a replay, so it is not written.
    is_off_limits: bool,
    /// The last write failed, so there is another even if nothing changes.
    is_behind: bool,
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

    /// From here on nothing is written to the profile.
    pub(crate) fn seal_profile(&mut self) {
        self.profile.is_off_limits = true;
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

    /// Reads the profile, before any plugin is loaded. Its resources then migrate like any other absent data.
    pub(super) fn read_profile(&mut self) {
        let file = self.options.profile.join(PROFILE_FILE);
        if !file.exists() {
            return;
        }
        let error = match PROFILE.read(&file).map(|content| (from_bytes::<Vec<(String, Bytes)>>(&content), content)) {
            Ok((Some(resources), content)) => {
                self.profile.written = Some(content);
                return self.world.add_resources(resources, true, &mut Tallies::new()).expect("no plugin's code runs");
            }
            Ok((None, _)) => SealError::Damaged,
            Err(error) => error,
        };
        let aside = (1..).map(|number| file.with_extension(format!("damaged-{number}"))).find(|aside| !aside.exists());
        let is_damaged = !matches!(error, SealError::TooNew { .. } | SealError::Unreadable(_));
        let outlook = match aside.filter(|aside| is_damaged && std::fs::rename(&file, aside).is_ok()) {
            Some(aside) => format!("It is kept as {}", aside.display()),
            None => {
                self.profile.is_off_limits = true;
                "It is left as it is, so this run keeps no settings".to_owned()
            }
        };
        self.problems.report(
            Code::ProfileError,
            format!("{}: the profile starts from its defaults, because {error}. {outlook}", file.display()),
        );
    }

    /// Writes the profile if one of its resources has changed.
    pub(super) fn write_profile(&mut self) {
        if self.outside.is_repeat {
            return;
        }
        let columns = self
            .world
            .types
            .iter()
            .filter(|(_, store)| store.is_profile)
            .filter_map(|(_, store)| store.column(TableId::RESOURCES));
        let has_changed = columns.filter(|column| column.written.take()).count() > 0;
        if !(has_changed || self.profile.is_behind) || self.profile.is_off_limits {
            return;
        }
        let file = self.options.profile.join(PROFILE_FILE);
        let outcome = self.world.resource_forms(true).map(|resources| to_bytes(&resources)).and_then(|content| {
            if self.profile.written.as_ref() != Some(&content) {
                PROFILE.write(&file, &content).map_err(|error| error.to_string())?;
            }
            self.profile.written = Some(content);
            Ok(())
        });
        self.profile.is_behind = outcome.is_err();
        let advice = "name a writable folder with --profile";
        _ = self.reported(
            Code::ProfileError,
            outcome.map_err(|cause| format!("{}: cannot keep the profile: {cause}; {advice}", file.display())),
        );
    }

    fn reported<T>(&mut self, code: Code, outcome: Result<T, String>) -> Result<T, String> {
        outcome.inspect_err(|error| self.problems.report_distinct(code, error))
    }
}
