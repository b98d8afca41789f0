//! Builds the plugins of a game or a mod for browsers.

use std::collections::BTreeMap;
use std::env::consts::DLL_PREFIX;
use std::fs;
use std::path::Path;

use kumiki_base::Diagnostic;
use kumiki_native::plugins::folder::list_libraries;
use kumiki_native::watch::StopSignal;
use tempfile::TempDir;

use super::engine::require_target;
use super::relocation;
use crate::builder::Builder;
use crate::c_plugins::plugin_name;
use crate::cargo::Cargo;
use crate::error::cannot;
use crate::sources::Sources;
use crate::{BuildFailure, PLUGINS, ProjectError};

pub(super) struct PluginBuilder {
    /// Bindings, `check` and the versions of plugins come from the libraries for this system.
    native: Builder,
    pub web: Builder,
    _linked: TempDir,
    /// Each plugin's last good module, by its name.
    pub modules: BTreeMap<String, Vec<u8>>,
    /// Why the last build of a plugin cannot run, by its name.
    refusals: BTreeMap<String, String>,
    /// The sources of the last build, with its compile errors, or why it failed as a whole.
    last: Option<(Sources, Result<Vec<String>, Diagnostic>)>,
}

impl PluginBuilder {
    pub fn new(folder: &Path, profile: &'static str) -> Result<Self, ProjectError> {
        let linked = tempfile::tempdir().map_err(cannot("write in", &std::env::temp_dir()))?;
        let mut web = Builder::new(Cargo { profile, ..Cargo::for_game(folder) }.for_web(&relocation::LINK_ARGUMENTS));
        linked.path().clone_into(&mut web.destination);
        let (modules, refusals, last) = Default::default();
        Ok(Self { native: Builder::new(Cargo::for_game(folder)), web, _linked: linked, modules, refusals, last })
    }

    /// Builds what has changed. Returns an error for each plugin that does not compile or cannot run in a browser.
    pub fn build(&mut self, stop: &StopSignal) -> Result<Vec<String>, ProjectError> {
        let sources = Sources::read(self.native.game());
        let in_c = sources.c_plugins.keys().map(|folder| refusal(&plugin_name(folder), "it is written in C or C++"));
        let in_c = Vec::from_iter(in_c);
        if !in_c.is_empty() {
            return Ok(in_c);
        }
        let last = self.last.take().filter(|(last, _)| *last == sources);
        let outcome = last.map_or_else(|| self.compile(&sources, stop).map_err(Diagnostic::new), |it| it.1);
        let errors = self.last.insert((sources, outcome)).1.clone()?;
        Ok([errors, self.without_source()?, self.refusals.values().cloned().collect()].concat())
    }

    fn compile(&mut self, sources: &Sources, stop: &StopSignal) -> Result<Vec<String>, ProjectError> {
        self.native.forget_absent(sources);
        self.web.forget_absent(sources);
        let failures = self.native.build(sources.clone(), stop)?.unresolved;
        let known = Vec::from_iter(self.modules.keys().chain(self.refusals.keys()).cloned());
        for name in known.into_iter().filter(|name| !self.native.has_crate_for(name)) {
            self.modules.remove(&name);
            self.refusals.remove(&name);
            // So that the same build is published again if its crate comes back.
            _ = fs::remove_file(self.web.destination.join(format!("{name}.wasm")));
        }
        if !failures.is_empty() || sources.crates.is_empty() {
            return Ok(describe(failures, ""));
        }
        (self.modules.is_empty()).then(|| require_target(self.web.game())).transpose()?;
        let report = self.web.build(sources.clone(), stop)?;
        report.published.iter().try_for_each(|file| self.take(file))?;
        Ok(describe(report.unresolved, " for browsers"))
    }

    fn take(&mut self, file: &Path) -> Result<(), ProjectError> {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.refusals.remove(&name);
        match relocation::prepare(&fs::read(file).map_err(cannot("read", file))?) {
            Ok(module) => _ = self.modules.insert(name, module),
            Err(why) => _ = self.refusals.insert(name.clone(), refusal(&name, &why.to_string())),
        }
        Ok(())
    }

    fn without_source(&self) -> Result<Vec<String>, ProjectError> {
        let folder = self.native.game().join(PLUGINS);
        let libraries = list_libraries(&folder).map_err(cannot("read", &folder))?;
        let describe = |library: &Path| {
            let stem = library.file_stem()?.to_string_lossy();
            let name = stem.strip_prefix(DLL_PREFIX).unwrap_or(&stem);
            let why = format!("{} has no source here; add its crate, or remove it", library.display());
            (!self.native.has_crate_for(name)).then(|| refusal(name, &why))
        };
        Ok(libraries.iter().filter_map(|library| describe(library)).collect())
    }
}

fn refusal(plugin: &str, cause: &str) -> String {
    format!("plugin `{plugin}` cannot run in a browser: {cause}")
}

fn describe(failures: Vec<BuildFailure>, target: &str) -> Vec<String> {
    failures.iter().map(|it| format!("plugin `{}` does not compile{target}\n{}", it.plugin, it.message)).collect()
}
