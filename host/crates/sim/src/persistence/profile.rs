//! The profile: the resources that a player keeps from one run to the next.

use std::io;
use std::path::{Path, PathBuf};

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{Bytes, Reader, Value, from_bytes, to_bytes};
use kumiki_base::files::{Envelope, EnvelopeError, back_up, fs};
use kumiki_base::{Code, Result, diagnostic};
use kumiki_world::values::{difference, merge_concurrent, overlay};
use kumiki_world::{Observer, Owner, TableId};

use crate::Simulation;

const PROFILE: Envelope = Envelope { magic: *b"KUMIKI:P", version: 1, noun: "profile" };
const PROFILE_FILE: &str = "profile.kumiki";

/// Each resource's type name and encoded value.
type Resources = Vec<(String, Bytes)>;

#[derive(Default)]
pub struct Profile {
    /// The resources as this run last read or wrote them. The run writes only what has changed since.
    synced: Resources,
    /// The file could not be read, or this is a replay, so it is not written.
    is_read_only: bool,
    /// The last write failed, so it is retried even if nothing changes.
    is_behind: bool,
    has_met_conflict: bool,
    /// The last replay event was a repeat, whose changes were already written to the file.
    is_after_repeat: bool,
}

impl Simulation {
    /// From here on nothing is written to the profile.
    pub fn make_profile_read_only(&mut self) {
        self.profile.is_read_only = true;
    }

    /// Reads the profile, before any plugin is loaded. Its resources then migrate like any other absent data.
    pub(crate) fn read_profile(&mut self) {
        let file = self.profile_file();
        if !fs::exists(&file) {
            return;
        }
        let error = match read(&file) {
            Ok(resources) => {
                self.profile.synced.clone_from(&resources);
                return self.world.add_profile(resources).expect("no plugin's code runs");
            }
            Err(error) => error,
        };
        let aside =
            (1..).map(|number| file.with_extension(format!("damaged-{number}"))).find(|aside| !fs::exists(aside));
        let is_damaged = !matches!(error, EnvelopeError::TooNew { .. } | EnvelopeError::Unreadable(_));
        let consequence = match aside.filter(|aside| is_damaged && fs::rename(&file, aside).is_ok()) {
            Some(aside) => format!("It is kept as {}", aside.display()),
            None => {
                self.profile.is_read_only = true;
                "It is left as it is, so this run keeps no settings".to_owned()
            }
        };
        self.problems.report(
            Code::ProfileError,
            diagnostic!("{}: the profile starts from its defaults, because {error}. {consequence}", file.display()),
        );
    }

    /// Writes the profile if one of its resources has changed.
    pub fn write_profile(&mut self) {
        if self.profile.is_after_repeat {
            return;
        }
        let stores = self.world.types.iter().filter(|(_, store)| store.is_profile);
        let has_changed = stores.filter(|(_, it)| it.take_written(TableId::RESOURCES, Observer::Profile)).count() > 0;
        if !(has_changed || self.profile.is_behind) || self.profile.is_read_only {
            return;
        }
        self.report_overwritten();
        let file = self.profile_file();
        let outcome = self.world.encoded_resources(true).and_then(|own| {
            if own != self.profile.synced {
                self.write_changes(&file, &own)?;
            }
            self.profile.synced = own;
            Ok(())
        });
        self.profile.is_behind = outcome.is_err();
        let advice = if cfg!(target_family = "wasm") { "" } else { "name a writable folder with --profile" };
        _ = self.reported(
            Code::ProfileError,
            outcome.map_err(|cause| diagnostic!("{}: cannot write the profile: {cause}", file.display()).help(advice)),
        );
    }

    /// Resets the profile's resources to those of a checkpoint. The player's file keeps any progress made since.
    pub fn restore_profile(&mut self, resources: &[(String, Bytes)]) -> Result<()> {
        self.write_profile();
        self.profile.synced = resources.to_vec();
        for ty in self.world.types_of(RESOURCES) {
            // The engine adds its own resources only when they are first needed, which may have been later.
            let store = &self.world.types[ty];
            if store.definition().owner == Owner::Engine && resources.iter().all(|(name, _)| *name != store.name) {
                self.world.remove_resource(ty);
            }
        }
        for (name, encoded) in resources {
            let ty = self.world.types.current_key(Class::Resource, name);
            self.world.assign(RESOURCES, ty, &encoded.0);
        }
        self.world.add_profile(resources.to_vec())
    }

    pub(crate) fn note_event_for_profile(&mut self, is_repeat: bool) {
        if is_repeat {
            self.write_profile();
        }
        if std::mem::replace(&mut self.profile.is_after_repeat, is_repeat) && !is_repeat {
            self.profile.synced = self.world.encoded_resources(true).unwrap_or_default();
        }
    }

    pub(crate) fn profile_file(&self) -> PathBuf {
        self.options.profile.join(PROFILE_FILE)
    }

    /// Merges this run's changes into the file, preserving those of any other instance of the game.
    fn write_changes(&mut self, file: &Path, own: &Resources) -> io::Result<()> {
        fs::create_dir_all(&self.options.profile)?;
        let _lock = fs::lock(&self.options.profile.join(".lock"))?;
        let mut stored = match read(file) {
            Ok(stored) => stored,
            Err(error @ EnvelopeError::TooNew { .. }) => return Err(io::Error::other(error)),
            Err(_) if fs::exists(file) => back_up(file).map(|_| Vec::new())?,
            _ => Vec::new(),
        };
        let has_new_name = |name: &String| {
            let ty = self.world.types.find(Class::Resource, name);
            ty.is_some_and(|ty| self.world.types[ty].name != *name) && own.iter().all(|(known, _)| known != name)
        };
        stored.retain(|(name, _)| !has_new_name(name));
        let mut conflict = None;
        for (name, encoded) in own {
            let Some((_, theirs)) = stored.iter_mut().find(|(known, _)| known == name) else {
                stored.push((name.clone(), encoded.clone()));
                continue;
            };
            if self.profile.synced.iter().any(|(known, old)| known == name && old == theirs) {
                theirs.clone_from(encoded);
                continue;
            }
            let ty = self.world.types.current_key(Class::Resource, name);
            let (value, mut base) =
                (|encoded: &Bytes| Reader::new(&encoded.0).read_new::<Value>(), self.world.default_value(ty));
            self.profile
                .synced
                .iter()
                .filter(|(known, _)| known == name)
                .for_each(|(_, old)| overlay(&mut base, value(old)));
            let (merged, yielded) = (
                merge_concurrent(&value(theirs), &base, value(encoded)),
                merge_concurrent(&value(encoded), &base, value(theirs)),
            );
            conflict = conflict.or((difference(&merged, &yielded, &base) != Value::Keep).then_some(name));
            *theirs = Bytes(to_bytes(&merged));
        }
        if let Some(name) = conflict.filter(|_| !std::mem::replace(&mut self.profile.has_met_conflict, true)) {
            let copy = back_up(file)?;
            tracing::info!(
                "`{name}` was also changed outside this run; the profile as it was is kept as {}",
                copy.display()
            );
        }
        PROFILE.write(file, &to_bytes(&stored))
    }
}

fn read(file: &Path) -> Result<Resources, EnvelopeError> {
    from_bytes(&PROFILE.read(file)?).ok_or(EnvelopeError::Damaged)
}
