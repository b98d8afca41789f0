//! Decides which file provides which plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kumiki::abi::root::FindCapability;

use super::folder::{Changes, RefusalKind};
use super::{Module, Purpose, open_library};
use crate::problems::{Code, Problems};

/// Plugins that change together.
#[derive(Default)]
pub struct Switch {
    /// New plugins and new builds, by name, each with the file to name in messages.
    pub arrivals: BTreeMap<String, (Rc<Module>, PathBuf)>,
    pub departures: Vec<String>,
}

#[derive(Clone)]
struct File {
    module: Rc<Module>,
    hash: u128,
}

pub struct Loader {
    engine: FindCapability,
    /// The file behind each running plugin.
    running: BTreeMap<String, (PathBuf, u128)>,
    /// Files that were never switched to, because another file has their plugin's name. They step in when it goes.
    waiting: BTreeMap<PathBuf, File>,
}

impl Loader {
    pub fn new(engine: FindCapability) -> Self {
        Self { engine, running: BTreeMap::new(), waiting: BTreeMap::new() }
    }

    /// Opens what arrived, and says what is to change. Tell [`Self::conclude`] how that went.
    pub fn plan(&mut self, changes: Changes, problems: &mut Problems) -> Switch {
        for refusal in changes.refused {
            problems.report(code_of(refusal.code), refusal.message);
        }
        let mut vacated = changes.gone;
        self.waiting.retain(|path, _| !vacated.contains(path));
        let mut arrived = Vec::new();
        for candidate in changes.arrived {
            let (path, hash) = (candidate.path.clone(), candidate.hash);
            match open_library(Purpose::Play(candidate), self.engine) {
                Ok(module) => {
                    self.waiting.insert(path.clone(), File { module: Rc::new(module), hash });
                    vacated.push(path.clone());
                    arrived.push(path);
                }
                Err(cause) => problems.report(Code::LibraryRejected, format!("{}: {cause}", path.display())),
            }
        }
        let switch = self.choose(&vacated);
        for path in arrived {
            let Some(name) = self.waiting.get(&path).map(|file| file.module.name()) else { continue };
            let holder =
                switch.arrivals.get(name).map(|(_, path)| path).or(self.running.get(name).map(|(path, _)| path));
            if let Some(holder) = holder.filter(|&holder| *holder != path) {
                problems.report(Code::DuplicatePlugin, duplicate(name, &path, holder));
            }
        }
        switch
    }

    /// `refused` names the arrivals that the simulation did not take.
    pub fn conclude(&mut self, switch: Switch, refused: &[String]) {
        for name in &switch.departures {
            self.running.remove(name);
        }
        for (name, (_, path)) in switch.arrivals {
            if let Some(file) = self.waiting.remove(&path).filter(|_| !refused.contains(&name)) {
                self.running.insert(name, (path, file.hash));
            }
        }
    }

    /// `vacated` are the paths that no longer hold what they held.
    fn choose(&mut self, vacated: &[PathBuf]) -> Switch {
        let mut switch = Switch::default();
        for (path, file) in &self.waiting {
            let name = file.module.name();
            let holder = self.running.get(name).map(|(holder, _)| holder);
            let is_free = holder.is_none_or(|holder| vacated.contains(holder));
            if is_free && (holder == Some(path) || !switch.arrivals.contains_key(name)) {
                switch.arrivals.insert(name.to_owned(), (Rc::clone(&file.module), path.clone()));
            }
        }
        for (name, (path, hash)) in self.running.iter_mut().filter(|(_, (path, _))| vacated.contains(path)) {
            match switch.arrivals.get(name) {
                None => switch.departures.push(name.clone()),
                // The build that is running was only renamed or put back.
                Some((_, new_path)) if self.waiting[new_path].hash == *hash => {
                    path.clone_from(new_path);
                    self.waiting.remove(path);
                    switch.arrivals.remove(name);
                }
                Some(_) => {}
            }
        }
        switch
    }
}

fn duplicate(name: &str, refused: &Path, holder: &Path) -> String {
    let (refused, holder) = (refused.display(), holder.display());
    format!("{refused}: the plugin `{name}` comes from {holder} already, which stays; remove one of the two files")
}

fn code_of(kind: RefusalKind) -> Code {
    match kind {
        RefusalKind::Unreadable => Code::LibraryUnreadable,
        RefusalKind::Damaged => Code::LibraryDamaged,
        RefusalKind::Foreign => Code::LibraryForeign,
        RefusalKind::Rejected => Code::LibraryRejected,
        RefusalKind::Crashed => Code::LibraryCrashed,
        RefusalKind::Hung => Code::LibraryHung,
    }
}
