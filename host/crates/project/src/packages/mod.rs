//! Adding plugins to a game from the engine, a repository or a folder, and updating them.
//!
//! A plugin's source is copied into `plugins/`, where the user may edit it. A pristine copy is kept too, so that an
//! update can tell their edits from the author's.

mod bundled;
mod git;
mod merge;
mod origin;
mod package;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use kumiki_base::files::{write_all_atomically, write_atomically};
use kumiki_base::{Diagnostic, diagnostic};
use origin::Lock;
pub use origin::Origin;
use package::{Files, Package, crate_folders, read_files};
use tempfile::TempDir;
use toml_edit::{Item, Table};

use crate::api::{EMBEDDED_API, uses_embedded_api, write_api};
use crate::disk::real_path;
use crate::error::cannot;
use crate::manifest::{crate_names, read_toml};
use crate::name::{check_new_plugin, check_plugin_name, collision_key, holder_of};
use crate::scaffold::{create_plugin_crate, create_workspace_if_absent};
use crate::{MANIFEST, MOD_FILE, PLUGINS, ProjectError, require_game};

const PRISTINE_FOLDER: &str = ".kumiki/upstream";

pub fn is_bundled(name: &str) -> bool {
    bundled::package(name).is_some()
}

/// Adds the crate `plugins/NAME` to the game in `dir`, with what it needs. Without an origin, the crate is a new one.
pub fn add_plugin(name: &str, dir: &Path, origin: Option<Origin>) -> Result<(), ProjectError> {
    check_new_plugin(name, dir)?;
    let mut installer = Installer::new(dir)?;
    match origin {
        // Git runs in another folder, so a relative path would name something else.
        Some(Origin::Git { url, rev }) if Path::new(&url).exists() => {
            installer.install(name, &Origin::Git { url: real_path(url.as_ref()).to_string_lossy().into_owned(), rev })
        }
        Some(origin) => installer.install(name, &origin),
        None => {
            installer.prepare_game()?;
            if installer.lock.remove(name) {
                write_files(&[installer.lock.to_file()])?;
            }
            create_plugin_crate(dir, name)?;
            tracing::info!("added {}", dir.join(PLUGINS).join(name).display());
            Ok(())
        }
    }
}

/// Updates the added plugins, or only one. Returns whether all went well; what did not has been reported.
pub fn update_plugins(dir: &Path, only: Option<&str>) -> Result<bool, ProjectError> {
    require_game(dir)?;
    let mut installer = Installer::new(dir)?;
    let mut origins: BTreeMap<String, Origin> = installer.lock.origins()?.into_iter().collect();
    if !installer
        .pristine_files("physics", &read_files(&dir.join(PLUGINS).join("physics")).unwrap_or_default())?
        .is_empty()
    {
        origins.entry("physics".to_owned()).or_insert(Origin::Bundled);
    }
    origins.retain(|name, _| dir.join(PLUGINS).join(name).is_dir());
    let names = origins.keys().cloned().collect::<Vec<_>>().join(", ");
    origins.retain(|name, _| only.is_none_or(|only| collision_key(only) == collision_key(name)));
    match only {
        _ if !origins.is_empty() => {}
        Some(only) if !names.is_empty() => {
            return Err(diagnostic!("{only:?} is not one of the added plugins: {names}").into());
        }
        Some(only) => {
            return Err(diagnostic!("{only:?} was not added from the engine, a repository or a folder").into());
        }
        None => tracing::info!("no plugin here was added from the engine, a repository or a folder"),
    }
    for (name, origin) in origins {
        if let Err(error) = installer.install(&name, &origin) {
            tracing::error!("error: {error}");
            installer.all_went_well = false;
        }
    }
    Ok(installer.all_went_well)
}

struct Installer<'a> {
    game: &'a Path,
    lock: Lock,
    /// Each repository is fetched once, so the plugins that share it get the same commit.
    clones: BTreeMap<Origin, (TempDir, String)>,
    all_went_well: bool,
}

impl<'a> Installer<'a> {
    fn new(game: &'a Path) -> Result<Self, ProjectError> {
        Ok(Self { game, lock: Lock::read(game)?, clones: BTreeMap::new(), all_went_well: true })
    }

    fn prepare_game(&self) -> Result<(), ProjectError> {
        create_workspace_if_absent(self.game)?;
        if uses_embedded_api(self.game) { write_api(self.game, EMBEDDED_API) } else { Ok(()) }
    }

    /// Adds or updates a plugin, and adds what it needs. Nothing is written unless all of them can be read.
    fn install(&mut self, name: &str, origin: &Origin) -> Result<(), ProjectError> {
        let failed =
            |cause: Diagnostic| ProjectError::Package { name: name.to_owned(), origin: origin.to_string(), cause };
        let first =
            self.fetch(name, origin).and_then(|found| found.ok_or_else(|| self.not_found(origin))).map_err(failed)?;
        let mut wanted = VecDeque::from_iter(first.needs.clone());
        let mut packages = vec![(first, origin.clone())];
        while let Some(need) = wanted.pop_front() {
            check_plugin_name(&need)?;
            if self.has(&need) || packages.iter().any(|(it, _)| collision_key(&it.name) == collision_key(&need)) {
                continue;
            }
            // Only the repository that the user named is ever contacted.
            let origin = if is_bundled(&need) { Origin::Bundled } else { origin.clone() };
            match self.fetch(&need, &origin).map_err(failed)? {
                Some(package) => {
                    wanted.extend(package.needs.iter().cloned());
                    packages.push((package, origin));
                }
                None => tracing::warn!(
                    "warning: `{name}` needs the plugin `{need}`; add it with `kumiki add {need} --git URL`"
                ),
            }
        }
        self.prepare_game()?;
        packages.iter().rev().try_for_each(|(package, origin)| self.write(package, origin))
    }

    /// A mod has the plugins of the game around it too.
    fn has(&self, plugin: &str) -> bool {
        let around = self.game.join(MOD_FILE).is_file().then(|| self.game.join("../.."));
        [self.game].into_iter().chain(around.as_deref()).any(|game| holder_of(plugin, game).is_some())
    }

    fn fetch(&mut self, name: &str, origin: &Origin) -> Result<Option<Package>, Diagnostic> {
        if let (Origin::Git { url, rev }, false) = (origin, self.clones.contains_key(origin)) {
            let folder = tempfile::tempdir()?;
            let commit = git::fetch(url, rev.as_deref(), folder.path())?;
            self.clones.insert(origin.clone(), (folder, commit));
        }
        self.folder_of(origin).map_or_else(|| Ok(bundled::package(name)), |folder| Package::read(folder, name))
    }

    fn folder_of<'b>(&'b self, origin: &'b Origin) -> Option<&'b Path> {
        if let Origin::Path(folder) = origin { Some(folder) } else { self.clones.get(origin).map(|it| it.0.path()) }
    }

    fn not_found(&self, origin: &Origin) -> Diagnostic {
        let Some(folder) = self.folder_of(origin) else { return diagnostic!("this version bundles no such plugin") };
        let names: Vec<String> = crate_folders(folder).iter().filter_map(|it| crate_names(it).pop()).collect();
        match read_toml(&folder.join(MANIFEST)) {
            _ if !folder.is_dir() => diagnostic!("there is no such folder"),
            Err(error) if folder.join(MANIFEST).exists() => error,
            _ if names.is_empty() => {
                diagnostic!("it has no crate at its top or in plugins/").help("`kumiki new DIR --plugin` makes one")
            }
            _ => diagnostic!("it has no such plugin").help(format!("name one of these: {}", names.join(", "))),
        }
    }

    /// The version that the game's copy, which has the files `ours`, started as.
    fn pristine_files(&self, name: &str, ours: &Files) -> Result<Files, Diagnostic> {
        let folder = self.game.join(PRISTINE_FOLDER).join(name);
        let is_recorded = self.lock.origins()?.iter().any(|(recorded, _)| recorded == name);
        if is_recorded && folder.is_dir() { read_files(&folder) } else { Ok(bundled::unedited_first_physics(ours)) }
    }

    fn write(&mut self, package: &Package, origin: &Origin) -> Result<(), ProjectError> {
        let Package { name, files: theirs, .. } = package;
        let [folder, pristine] = [PLUGINS, PRISTINE_FOLDER].map(|parent| self.game.join(parent).join(name));
        let is_new = !folder.exists();
        let ours = if is_new { Files::new() } else { read_files(&folder)? };
        let base = if is_new { Files::new() } else { self.pristine_files(name, &ours)? };
        let merged = merge::merge(&base, &ours, theirs);

        add_profile(&self.game.join(MANIFEST), &package.profile)?;
        let commit = self.clones.get(origin).map(|(_, commit)| commit.as_str());
        self.lock.set(name, origin, commit);
        let old_pristine = read_files(&pristine).unwrap_or_default();
        let changes = [(&folder, &ours, &merged.files), (&pristine, &old_pristine, theirs)];
        let written = changes.iter().flat_map(|&(folder, old, new)| {
            new.iter()
                .filter(|&(path, content)| old.get(path) != Some(content))
                .map(|(path, it)| (folder.join(path), it.clone()))
        });
        let mut written: Vec<(PathBuf, Vec<u8>)> = written.chain([self.lock.to_file()]).collect();
        // The plugin comes before its pristine copy, so that an interrupted update can be repeated. Its manifest comes
        // after its sources, since that is what makes a running `kumiki dev` build the crate.
        written.sort_by_key(|(path, _)| (!path.starts_with(&folder), path.ends_with(MANIFEST)));
        write_files(&written)?;
        for (folder, old, new) in changes {
            let removed = old.keys().filter(|path| !new.contains_key(*path)).map(|path| folder.join(path));
            removed.into_iter().try_for_each(|file| fs::remove_file(&file).map_err(cannot("remove", &file)))?;
        }

        let at = commit.map(|commit| format!(" at {commit:.12}")).unwrap_or_default();
        match (is_new, merged.files == ours) {
            (true, _) => tracing::info!("added {} from {origin}{at}", folder.display()),
            (_, true) => tracing::info!("`{name}` is up to date"),
            (_, false) => tracing::info!("updated `{name}` from {origin}{at}"),
        }
        for (path, conflict) in &merged.conflicts {
            tracing::error!("conflict: {}: {conflict}", folder.join(path).display());
        }
        self.all_went_well &= merged.conflicts.is_empty();
        Ok(())
    }
}

fn write_files(files: &[(PathBuf, Vec<u8>)]) -> Result<(), ProjectError> {
    for parent in files.iter().filter_map(|(path, _)| path.parent()) {
        fs::create_dir_all(parent).map_err(cannot("create", parent))?;
    }
    write_all_atomically(files).map_err(|(path, error)| cannot("write", path)(error))
}

/// Adds entries to a workspace's `[profile.dev.package]`. The game's own entries are kept.
fn add_profile(workspace: &Path, entries: &Table) -> Result<(), ProjectError> {
    let (mut manifest, mut section) = (read_toml(workspace)?, Table::new());
    section.set_implicit(true);
    let mut table = manifest.as_item_mut().as_table_like_mut();
    for key in ["profile", "dev", "package"] {
        table = table.and_then(|table| table.entry(key).or_insert(Item::Table(section.clone())).as_table_like_mut());
    }
    let packages = table.ok_or_else(|| diagnostic!("`profile.dev.package` is not a table").in_file(workspace))?;
    let count = packages.len();
    entries.iter().for_each(|(package, settings)| _ = packages.entry(package).or_insert(settings.clone()));
    if packages.len() == count {
        return Ok(());
    }
    write_atomically(workspace, manifest.to_string().as_bytes()).map_err(cannot("write", workspace))
}
