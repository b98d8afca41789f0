//! The profile: the resources that a player keeps from one run to the next.

use kumiki::value::{Bytes, from_bytes, to_bytes};

use super::Simulation;
use crate::files::{Seal, SealError};
use crate::problems::Code;
use crate::world::{TableId, Tallies};

const PROFILE: Seal = Seal { magic: *b"KUMIKI:P", version: 1, noun: "profile" };
const PROFILE_FILE: &str = "profile.kumiki";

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
    /// From here on nothing is written to the profile.
    pub(crate) fn seal_profile(&mut self) {
        self.profile.is_off_limits = true;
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
}
