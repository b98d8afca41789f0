//! Decides which file provides which plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kumiki::abi::root::FindCapability;

use super::folder::{Changes, RefusalKind};
use super::{Module, Purpose, open_library};
use crate::platform;
use crate::problems::{Code, Problems};

const OUT_OF_KEYS: &str = "not loaded, because the process has nearly run out of thread-local keys: every build of \
    a plugin that calls `thread::current()` or starts a thread keeps one; the game goes on, so save it and start again";

/// Plugins that change together.
#[derive(Default)]
pub struct Switch {
    /// New plugins and new builds, by name, each with the file to name in messages.
    pub arrivals: BTreeMap<String, (Rc<Module>, PathBuf)>,
    pub departures: Vec<String>,
}

pub struct Loader {
    engine: FindCapability,
    /// The file behind each running plugin.
    running: BTreeMap<String, (PathBuf, u128)>,
    /// Files that were never switched to, because another file has their plugin's name. They step in when it goes.
    waiting: BTreeMap<PathBuf, Rc<Module>>,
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
            let path = candidate.path.clone();
            if platform::thread_keys_run_low() {
                problems.report(Code::ReloadLimit, format!("{}: {OUT_OF_KEYS}", path.display()));
                continue;
            }
            match open_library(Purpose::Play(candidate), self.engine) {
                Ok(module) => {
                    self.waiting.insert(path.clone(), Rc::new(module));
                    vacated.push(path.clone());
                    arrived.push(path);
                }
                Err(cause) => problems.report(Code::LibraryRejected, format!("{}: {cause}", path.display())),
            }
        }
        let switch = self.choose(&vacated);
        for path in arrived {
            let Some(name) = self.waiting.get(&path).map(|module| module.name()) else { continue };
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
            if let Some(module) = self.waiting.remove(&path).filter(|_| !refused.contains(&name)) {
                self.running.insert(name, (path, module.hash));
            }
        }
    }

    /// `vacated` are the paths that no longer hold what they held.
    fn choose(&mut self, vacated: &[PathBuf]) -> Switch {
        let mut switch = Switch::default();
        for (path, module) in &self.waiting {
            let name = module.name();
            let holder = self.running.get(name).map(|(holder, _)| holder);
            let is_free = holder.is_none_or(|holder| vacated.contains(holder));
            if is_free && (holder == Some(path) || !switch.arrivals.contains_key(name)) {
                switch.arrivals.insert(name.to_owned(), (Rc::clone(module), path.clone()));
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
