//! Decides which file provides which plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use kumiki::abi::root::FindCapability;
use kumiki_base::{Code, Diagnostic, Problems, Result, diagnostic, did_you_mean};
use kumiki_sim::{Module, ReloadPlan};

use super::folder::{Candidate, Changes};
use super::{OpenMode, PluginAction, Slot, open_library};
use crate::platform;

const OUT_OF_TLS_KEYS: &str = "not loaded, because the process has nearly run out of thread-local keys: every build of \
    a plugin that calls `thread::current()` or starts a thread keeps one; the game keeps running, so save and restart";

pub struct Loader {
    engine: FindCapability,
    /// The slot of each plugin that is running or switched off, by name.
    running: BTreeMap<String, Slot>,
    /// Opened libraries whose plugin is already provided by another file. One takes over if that file is removed.
    waiting: BTreeMap<PathBuf, (Rc<Module>, Arc<Candidate>)>,
}

impl Loader {
    pub fn new(engine: FindCapability) -> Self {
        Self { engine, running: BTreeMap::new(), waiting: BTreeMap::new() }
    }

    /// Opens the accepted libraries and returns the reload plan. Pass the outcome of the reload to [`Self::commit`].
    pub fn plan(&mut self, changes: Changes, problems: &mut Problems) -> ReloadPlan {
        for refusal in changes.refused {
            problems.report(refusal.code, refusal.diagnostic);
        }
        let mut stale_paths = changes.removed;
        self.waiting.retain(|path, _| !stale_paths.contains(path));
        let mut accepted = Vec::new();
        for candidate in changes.accepted {
            let path = candidate.path.clone();
            if platform::tls_keys_run_low() {
                problems.report(Code::ReloadLimit, diagnostic!("{}: {OUT_OF_TLS_KEYS}", path.display()));
                continue;
            }
            let candidate = Arc::new(candidate);
            match open_library(OpenMode::Play(Arc::clone(&candidate)), self.engine) {
                Ok(module) => {
                    self.waiting.insert(path.clone(), (Rc::new(module), candidate));
                    stale_paths.push(path.clone());
                    accepted.push(path);
                }
                Err(cause) => problems.report(Code::LibraryRejected, diagnostic!("{}: {cause}", path.display())),
            }
        }
        let mut reload = self.choose(&stale_paths);
        for path in accepted {
            let Some(name) = self.waiting.get(&path).map(|(module, _)| module.name()) else { continue };
            let owner = reload.added.get(name).map(|(_, path)| path).or(self.running.get(name).map(|slot| &slot.path));
            if let Some(owner) = owner.filter(|&owner| *owner != path) {
                problems.report(Code::DuplicatePlugin, duplicate(name, &path, owner));
            }
        }
        // A plugin that is switched off stays off. Its new build is used when it is switched on.
        let is_off = |name: &String, _: &mut _| self.running.get(name).is_some_and(|slot| slot.is_off);
        let added = reload.added.extract_if(.., is_off).collect();
        self.commit(ReloadPlan { added, removed: Vec::new() }, &[]);
        reload
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.running.get(name)
    }

    /// Applies an action to a plugin. `reload` performs the reload in the simulation, or returns why it could not.
    pub fn apply_action(
        &mut self,
        name: &str,
        action: PluginAction,
        reload: impl FnOnce(&ReloadPlan) -> Result<()>,
    ) -> Result<()> {
        let Some(slot) = self.running.get(name) else {
            return Err(diagnostic!("there is no plugin `{name}`")
                .help(did_you_mean(name, self.running.keys().map(String::as_str))));
        };
        let mut next = slot.after(action).map_err(|why| diagnostic!("plugin `{name}` {why}"))?;
        let mut change = ReloadPlan::default();
        if next.is_off {
            change.removed.push(name.to_owned());
        } else {
            let module = self.reopen(&mut next).map_err(|error| error.in_file(&next.path))?;
            change.added.insert(name.to_owned(), (Rc::new(module), next.path.clone()));
        }
        reload(&change)?;
        self.running.insert(name.to_owned(), next);
        Ok(())
    }

    fn reopen(&self, slot: &mut Slot) -> Result<Module> {
        if platform::tls_keys_run_low() {
            return Err(Diagnostic::new(OUT_OF_TLS_KEYS));
        }
        let copy = slot.build.copy.duplicate(&slot.path);
        let copy =
            copy.map_err(|error| diagnostic!("cannot copy the build that was kept ({error})").help("build it again"))?;
        let (hash, inspection) = (slot.build.hash, slot.build.inspection.clone());
        slot.build = Arc::new(Candidate { companions: Vec::new(), path: slot.path.clone(), copy, hash, inspection });
        open_library(OpenMode::Play(Arc::clone(&slot.build)), self.engine)
    }

    /// Records the outcome of a reload. `refused` names the added plugins that the simulation rejected.
    pub fn commit(&mut self, reload: ReloadPlan, refused: &[String]) {
        for name in &reload.removed {
            self.running.remove(name);
        }
        for (name, (_, path)) in reload.added {
            if let Some((_, build)) = self.waiting.remove(&path).filter(|_| !refused.contains(&name)) {
                let before = self.running.remove(&name);
                self.running.insert(name, Slot::new(path, build, before));
            }
        }
    }

    /// `stale_paths` are the files that were removed or have new content.
    fn choose(&mut self, stale_paths: &[PathBuf]) -> ReloadPlan {
        let mut reload = ReloadPlan::default();
        for (path, (module, _)) in &self.waiting {
            let name = module.name();
            let owner = self.running.get(name).map(|slot| &slot.path);
            let is_free = owner.is_none_or(|owner| stale_paths.contains(owner));
            if is_free && (owner == Some(path) || !reload.added.contains_key(name)) {
                reload.added.insert(name.to_owned(), (Rc::clone(module), path.clone()));
            }
        }
        for (name, slot) in self.running.iter_mut().filter(|(_, slot)| stale_paths.contains(&slot.path)) {
            match reload.added.get(name) {
                None => reload.removed.push(name.clone()),
                // The running build was only renamed or restored, so no reload is needed.
                Some((_, new_path)) if self.waiting[new_path].0.hash == slot.build.hash => {
                    (slot.path, slot.is_rolled_back) = (new_path.clone(), false);
                    self.waiting.remove(&slot.path);
                    reload.added.remove(name);
                }
                Some(_) => {}
            }
        }
        reload
    }
}

fn duplicate(name: &str, refused: &Path, owner: &Path) -> Diagnostic {
    let (refused, owner) = (refused.display(), owner.display());
    diagnostic!("{refused}: the plugin `{name}` comes from {owner} already, which stays loaded")
        .help("remove one of the two files")
}
