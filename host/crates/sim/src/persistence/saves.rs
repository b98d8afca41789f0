//! Saving and loading, directly and at the request of plugins.

use std::io::ErrorKind;
use std::path::Path;

use kumiki::value::{Bytes, to_bytes};
use kumiki::{Loaded, Saved};
use kumiki_base::files::{back_up, fs};
use kumiki_base::{Code, Context, Diagnostic, Result, diagnostic};
use kumiki_world::{Builtins, TypeKey};

use crate::commands::command::Command;
use crate::commands::command::SaveRequest;
use crate::plugins::registry::PluginId;
use crate::{Simulation, SnapshotKind};

impl Simulation {
    pub fn save(&mut self, file: &Path) -> Result<()> {
        self.save_with_summary(file, "")
    }

    /// If the file is refused, the running world is untouched.
    pub fn load(&mut self, file: &Path) -> Result<()> {
        self.load_from(file, self.save_files.read(file))
    }

    pub(crate) fn has_save(&mut self, name: &str) -> bool {
        let files = &mut self.save_files;
        let look = || files.summary(&files.named(name).ok()?).map(|_| Bytes::default());
        kumiki_base::activity::untimed(|| self.external.read(name, false, look)).is_some()
    }

    /// Returns the encoded list of saves.
    pub(crate) fn list_saves(&mut self) -> Vec<u8> {
        let look = || Some(Bytes(to_bytes(&self.save_files.list())));
        kumiki_base::activity::untimed(|| self.external.read("/list", false, look)).unwrap_or_default().0
    }

    /// Runs the plugins' requests: saves and loads in the order requested, and then the scene change.
    pub(crate) fn handle_requests(&mut self) {
        if self.save_files.requests.is_empty() && self.scene.next.is_none() {
            return;
        }
        // A save and the profile belong together, and loading may be what crashes.
        self.write_profile();
        let scene = self.scene.next.clone();
        for request in std::mem::take(&mut self.save_files.requests) {
            match request {
                SaveRequest::Save(request) => {
                    let (name, summary) = *request;
                    let error = self.change_save(&name, |sim, file| sim.save_with_summary(file, &summary)).err();
                    let error = error.map(|error| error.to_string());
                    self.broadcast_now(Builtins::SAVED, Saved { name, error });
                }
                SaveRequest::Load(name) => {
                    let error = self.load_named(&name).err().map(|error| error.to_string());
                    self.broadcast_now(Builtins::LOADED, Loaded { name: name.into(), error });
                }
                SaveRequest::Delete(name) => _ = self.change_save(&name, Self::delete_save),
            }
        }
        self.scene.next = scene.or(self.scene.next.take());
        self.handle_scene_request();
    }

    /// Reports the set-aside data that gameplay has overwritten, and backs up the file that still has it.
    pub(crate) fn report_overwritten(&mut self) {
        self.world.settle_set_aside();
        for (ty, path) in std::mem::take(&mut self.world.overwritten) {
            let store = &self.world.types[ty];
            let file = if store.is_profile { Some(self.profile_file()) } else { self.save_files.last.clone() };
            let copy = file.filter(|file| fs::exists(file) && !self.external.is_repeat).map(|file| {
                match (store.is_profile, &mut self.save_files.kept) {
                    (true, _) => back_up(&file),
                    (_, Some(copy)) => Ok(copy.clone()),
                    (_, kept) => back_up(&file).inspect(|copy| *kept = Some(copy.clone())),
                }
            });
            let consequence = match copy {
                Some(Ok(copy)) => format!("; the file as it was is kept as {}", copy.display()),
                Some(Err(error)) => format!(", and the file as it was cannot be copied: {error}"),
                None => String::new(),
            };
            let message =
                diagnostic!("`{}{path}` has changed, so its set-aside data cannot be kept{consequence}", store.name);
            self.problems.report_distinct(Code::MigrationLoss, &message);
        }
    }

    pub(crate) fn reported<T>(&mut self, code: Code, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|error| self.problems.report_distinct(code, error))
    }

    fn save_with_summary(&mut self, file: &Path, summary: &str) -> Result<()> {
        let outcome = self.snapshot_for(Some(summary)).and_then(|snapshot| self.save_files.write(file, &snapshot));
        self.reported(
            Code::SaveFailed,
            outcome.context("cannot save, and the file is as it was").map_err(|error| error.in_file(file)),
        )
    }

    fn delete_save(&mut self, file: &Path) -> Result<()> {
        let outcome =
            fs::remove_file(file).or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) });
        self.reported(Code::SaveFailed, outcome.context("cannot delete it").map_err(|error| error.in_file(file)))
    }

    /// A repeated replay event touches no file, and gets the outcome that it got before.
    fn change_save(&mut self, name: &str, change: impl FnOnce(&mut Self, &Path) -> Result<()>) -> Result<()> {
        self.external.saves_made += 1;
        let file = self.reported(Code::SaveFailed, self.save_files.named(name))?;
        let error = if self.external.is_repeat { None } else { change(self, &file).err() };
        let error = self.external.read("/error", false, || error.map(|error| Bytes(error.to_string().into_bytes())));
        error.map_or(Ok(()), |error| Err(Diagnostic::new(String::from_utf8_lossy(&error.0))))
    }

    /// A repeated replay event loads what it loaded before, even if the file has changed.
    fn load_named(&mut self, name: &str) -> Result<()> {
        let file = self.reported(Code::LoadRefused, self.save_files.named(name))?;
        let mut cause = diagnostic!("it could not be loaded when this frame first ran");
        let read = || self.save_files.read(&file).map(Bytes).map_err(|error| cause = error).ok();
        let snapshot = self.external.read(name, true, read);
        self.load_from(&file, snapshot.map(|snapshot| snapshot.0).ok_or(cause)).map_err(|error| {
            // The message contains the folder, which differs in a replay, so it is recorded too.
            let said =
                self.external.read(&format!("{name}/error"), false, || Some(Bytes(error.to_string().into_bytes())));
            Diagnostic::new(String::from_utf8_lossy(&said.unwrap_or_default().0))
        })
    }

    fn load_from(&mut self, file: &Path, snapshot: Result<Vec<u8>>) -> Result<()> {
        // The profile is copied into the new world in its stored form.
        self.report_overwritten();
        let outcome = snapshot.and_then(|snapshot| self.restore_from(&snapshot, SnapshotKind::Save));
        outcome.iter().for_each(|()| (self.save_files.last, self.save_files.kept) = (Some(file.to_owned()), None));
        self.reported(
            Code::LoadRefused,
            outcome.map_err(|cause| diagnostic!("cannot load, because {cause}").in_file(file)),
        )
    }

    fn broadcast_now<M: 'static>(&mut self, ty: TypeKey, message: M) {
        let message = self.world.stage_builtin(ty, message);
        self.enqueue(PluginId::ENGINE, Command::Broadcast(message));
        self.commit();
    }
}
