//! Building plugins in C and C++ with the system's compiler.

mod compiler;
mod dependencies;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use compiler::Compiler;
pub(crate) use dependencies::outside_headers;
use kumiki_base::files::{read_bytes, write_atomically};
use kumiki_native::watch::StopSignal;
use toml_edit::{Array, value};

use crate::binder::{Binder, Owner, bound_by, plugin_of};
use crate::builder::BuildFailure;
use crate::error::cannot;
use crate::manifest::read_toml;
use crate::progress::{Progress, without_escapes};
use crate::{MANIFEST, PLUGINS, ProjectError};

/// The game's folder of headers, which all its plugins can include.
pub(crate) const INCLUDE: &str = "include";
const BUILD_FOLDER: &str = ".kumiki/build";
const DATABASE: &str = "compile_commands.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    pub(crate) fn of_source(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "c" => Some(Self::C),
            "cc" | "cpp" | "cxx" => Some(Self::Cpp),
            _ => None,
        }
    }

    pub(crate) fn header_extension(self) -> &'static str {
        if self == Self::C { "h" } else { "hpp" }
    }
}

/// One plugin's outcome.
#[derive(Default)]
pub(crate) struct Compiled {
    pub(crate) library: Option<PathBuf>,
    /// The library was up to date.
    pub(crate) is_fresh: bool,
    /// What the compiler has printed.
    pub(crate) output: String,
}

/// One build of some of a game's plugins.
pub(crate) struct CBuild<'a> {
    compiler: Compiler<'a>,
    /// Each folder with the bindings that it includes, after the plugins that those are of.
    plugins: Vec<(&'a Path, BTreeSet<String>)>,
    pub(crate) compiled: BTreeMap<&'a Path, Compiled>,
}

pub(crate) fn plugin_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().replace('-', "_")
}

impl Compiled {
    pub(crate) fn failure(&self, folder: &Path) -> BuildFailure {
        BuildFailure { plugin: plugin_name(folder), message: without_escapes(self.output.trim_end()) }
    }
}

impl<'a> CBuild<'a> {
    /// Leaves out the plugins that include no bindings and are not `wanted`.
    pub(crate) fn new(
        compiler: Compiler<'a>,
        folders: impl Iterator<Item = &'a PathBuf>,
        wanted: impl Fn(&Path) -> bool,
    ) -> Self {
        let shared = bound_by(&compiler.game.join(INCLUDE));
        let mut left: Vec<_> = folders.map(|folder| (folder.as_path(), &bound_by(folder) | &shared)).collect();
        left.retain(|(folder, bound)| wanted(folder) || !bound.is_empty());
        let mut plugins = Vec::new();
        while !left.is_empty() {
            let is_left = |file: &String| left.iter().any(|(folder, _)| plugin_name(folder) == plugin_of(file));
            plugins.push(left.remove(left.iter().position(|(_, bound)| !bound.iter().any(is_left)).unwrap_or(0)));
        }
        Self { compiler, plugins, compiled: BTreeMap::new() }
    }

    /// Returns `None` unless the plugin is one of this build's.
    pub(crate) fn owner(&self, plugin: &str) -> Option<Owner> {
        let (folder, _) = self.plugins.iter().find(|(folder, _)| plugin_name(folder) == plugin)?;
        Some(self.compiled.get(folder).and_then(|it| it.library.clone()).map_or(Owner::Failing, Owner::Built))
    }

    /// Builds each plugin that has not been built yet, or whose bindings have changed since.
    pub(crate) fn run(
        &mut self,
        binder: &mut Binder,
        other_owner: impl Fn(&str) -> Owner,
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<(), ProjectError> {
        for (folder, bound) in &self.plugins {
            let mut is_due = !self.compiled.contains_key(folder);
            // A shared header may include the plugin's own bindings, for the other plugins.
            for file in bound.iter().filter(|file| plugin_of(file) != plugin_name(folder)) {
                let owner = self.owner(plugin_of(file)).unwrap_or_else(|| other_owner(plugin_of(file)));
                is_due |= binder.write(folder, file, &owner)?;
            }
            if is_due {
                let compiled = self.compiler.build(folder, progress, stop)?;
                let is_fresh = compiled.is_fresh && self.compiled.get(folder).is_none_or(|earlier| earlier.is_fresh);
                self.compiled.insert(folder, Compiled { is_fresh, ..compiled });
            }
        }
        Ok(())
    }
}

/// Writes the file from which editors learn the flags, unless the game has one that something else has made.
pub(crate) fn write_database<'a>(
    compiler: &Compiler<'_>,
    folders: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), ProjectError> {
    let file = compiler.game.join(DATABASE);
    let entries = folders.flat_map(|folder| compiler.units(folder)).map(|unit| {
        let arguments = Vec::from_iter(unit.command.iter().map(|word| word.to_string_lossy()));
        let (directory, file) = (compiler.game.to_string_lossy(), unit.source.to_string_lossy());
        serde_json::json!({ "directory": directory, "file": file, "arguments": arguments })
    });
    let text = format!("{:#}\n", serde_json::Value::from_iter(entries));
    match read_bytes(&file, u64::MAX).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
        Ok(present) if present == text || !present.contains(BUILD_FOLDER) => Ok(()),
        _ => write_atomically(&file, text.as_bytes()).map_err(cannot("write", &file)),
    }
}

/// Cargo takes every folder in `plugins` for a crate, unless the workspace excludes it.
pub(crate) fn exclude_from_workspace<'a>(
    game: &Path,
    folders: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), ProjectError> {
    let file = game.join(MANIFEST);
    // Cargo reports a manifest that cannot be read.
    let Ok(mut manifest) = read_toml(&file) else { return Ok(()) };
    let workspace = manifest.get_mut("workspace").and_then(|it| it.as_table_like_mut());
    let excluded = workspace.and_then(|it| it.entry("exclude").or_insert(value(Array::new())).as_array_mut());
    let Some(excluded) = excluded else { return Ok(()) };
    let count = excluded.len();
    for folder in folders {
        let path = format!("{PLUGINS}/{}", folder.file_name().unwrap_or_default().to_string_lossy());
        if !excluded.iter().any(|it| it.as_str() == Some(&path)) {
            excluded.push(path);
        }
    }
    if excluded.len() == count {
        return Ok(());
    }
    write_atomically(&file, manifest.to_string().as_bytes()).map_err(cannot("write", &file))
}

fn create_build_folder(game: &Path, folder: &Path) -> Result<(), ProjectError> {
    fs::create_dir_all(game.join(folder)).map_err(cannot("create", &game.join(folder)))?;
    let ignored = game.join(BUILD_FOLDER).join(".gitignore");
    if ignored.exists() { Ok(()) } else { fs::write(&ignored, "*\n").map_err(cannot("write", &ignored)) }
}
