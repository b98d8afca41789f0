//! A plugin's files, in the form in which they go into a game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kumiki_base::files::read_bytes;
use kumiki_base::{Result, diagnostic};
use toml_edit::{DocumentMut, Item, Table, TableLike, value};
use walkdir::{DirEntry, WalkDir};

use super::origin::LOCK_FILE;
use crate::disk::real_path;
use crate::macro_calls::{bound_plugins, needed_plugins};
use crate::manifest::{crate_names, item_at, read_toml};
use crate::name::collision_key;
use crate::sources::is_temp_file;
use crate::{MANIFEST, PLUGINS, SETTINGS};

const FILE_LIMIT: usize = 20_000;
const BYTE_LIMIT: u64 = 1 << 30;
/// What a plugin's repository has only in order to be built and tried by itself.
const LEFT_OUT: [&str; 7] = [SETTINGS, LOCK_FILE, "Cargo.lock", PLUGINS, "dist", "mods", "target"];
const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// Paths under a crate's folder, with their content.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Package {
    pub(super) name: String,
    pub(super) files: Files,
    /// Its entries for `[profile.dev.package]`.
    pub(super) profile: Table,
    /// The plugins and the shared crates that must be in the game too.
    pub(super) needs: BTreeSet<String>,
}

impl Package {
    pub(super) fn new(name: &str, files: Files, profile: Table) -> Self {
        let needs = files.iter().flat_map(|(path, text)| [needed_plugins(path, text), bound_plugins(path, text)]);
        Self { name: name.to_owned(), needs: needs.flatten().collect(), files, profile }
    }

    /// Reads the crate of this name from a repository, where it is at the top or in `plugins/`.
    pub(super) fn read(root: &Path, name: &str) -> Result<Option<Self>> {
        let is_it = |folder: &PathBuf| crate_names(folder).contains(&collision_key(name));
        let Some(folder) = crate_folders(root).into_iter().find(is_it) else { return Ok(None) };
        let mut files = read_files(&folder)?;
        let (root, workspace) = workspace_of(&folder)?;
        let mut rewriter = Rewriter { folder: real_path(&folder), root, workspace: &workspace, siblings: Vec::new() };
        let manifest = rewriter.rewrite(read_toml(&folder.join(MANIFEST))?)?;
        files.insert(MANIFEST.into(), manifest.to_string().into_bytes());
        let profile = item_at(&workspace, &["profile", "dev", "package", name]).map(|entry| (name, entry.clone()));
        let mut package = Self::new(name, files, Table::from_iter(profile));
        package.needs.extend(rewriter.siblings);
        Ok(Some(package))
    }
}

pub(super) fn crate_folders(root: &Path) -> Vec<PathBuf> {
    let is_real = |folder: &Path| folder.is_dir() && !folder.is_symlink();
    let below = Some(root.join(PLUGINS)).filter(|it| is_real(it)).and_then(|plugins| plugins.read_dir().ok());
    let below = below.into_iter().flatten().flatten().map(|entry| entry.path()).filter(|it| is_real(it));
    [root.to_owned()].into_iter().chain(below).collect()
}

/// Reads a crate's files, except hidden ones and what a build makes.
pub(super) fn read_files(folder: &Path) -> Result<Files> {
    let is_wanted = |entry: &DirEntry| {
        let is_left_out = entry.depth() == 1 && LEFT_OUT.iter().any(|name| entry.file_name() == *name);
        entry.depth() == 0
            || !(is_temp_file(entry.file_name()) || is_left_out || entry.path().join("CACHEDIR.TAG").exists())
    };
    let (mut files, mut room, real) = (Files::new(), BYTE_LIMIT, real_path(folder));
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|error| diagnostic!("{error}"))?;
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        // Otherwise a repository could copy the user's private files into a game that they publish.
        if entry.path_is_symlink() && !real_path(entry.path()).starts_with(&real) {
            return Err(
                diagnostic!("{} is a link that leads out of the plugin", path.display()).help("replace it with a copy")
            );
        }
        if !entry.file_type().is_file() {
            continue;
        }
        if files.len() == FILE_LIMIT || entry.metadata().is_ok_and(|file| file.len() > room) {
            return Err(diagnostic!("a plugin has at most {FILE_LIMIT} files and {} MiB", BYTE_LIMIT >> 20));
        }
        let content = read_bytes(entry.path(), room).map_err(|error| diagnostic!("{error}").in_file(entry.path()))?;
        room -= content.len() as u64;
        files.insert(path.to_owned(), content);
    }
    Ok(files)
}

/// The folder and the manifest of the workspace that a crate inherits from.
fn workspace_of(folder: &Path) -> Result<(PathBuf, DocumentMut)> {
    let folder = real_path(folder);
    let game = folder.parent().filter(|parent| parent.ends_with(PLUGINS)).and_then(Path::parent);
    let own = read_toml(&folder.join(MANIFEST))?;
    match game.filter(|game| !own.contains_key("workspace") && game.join(MANIFEST).is_file()) {
        Some(game) => Ok((game.to_owned(), read_toml(&game.join(MANIFEST))?)),
        None => Ok((folder, own)),
    }
}

/// Turns a crate's manifest into that of a member of any game's workspace.
struct Rewriter<'a> {
    folder: PathBuf,
    root: PathBuf,
    workspace: &'a DocumentMut,
    /// The crates in the repository's `plugins/` that the manifest names by path.
    siblings: Vec<String>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, mut manifest: DocumentMut) -> Result<DocumentMut> {
        manifest.retain(|key, _| !matches!(key, "workspace" | "profile"));
        if manifest.get("lints").is_some_and(is_inherited) {
            manifest["lints"] = item_at(self.workspace, &["workspace", "lints"]).cloned().unwrap_or_default();
        }
        for (key, item) in entries(manifest.get_mut("package")).filter(|(_, item)| is_inherited(item)) {
            *item = self.inherited("package", &key)?;
        }
        for (key, section) in manifest.iter_mut() {
            let tables = match key.get() {
                "target" => entries(Some(section)).flat_map(|(_, target)| entries(Some(target))).collect(),
                name => vec![(name.to_owned(), section)],
            };
            for (_, table) in tables.into_iter().filter(|(name, _)| DEPENDENCY_TABLES.contains(&name.as_str())) {
                entries(Some(table)).try_for_each(|(name, dependency)| self.rewrite_dependency(&name, dependency))?;
            }
        }
        Ok(manifest)
    }

    fn rewrite_dependency(&mut self, name: &str, dependency: &mut Item) -> Result<()> {
        let (is_inherited, mut base) = (is_inherited(dependency), &self.folder);
        if name == "kumiki" && !is_inherited {
            let features = dependency.get("features").and_then(Item::as_value).map(|list| ("features", list.clone()));
            *dependency =
                value(toml_edit::InlineTable::from_iter([("workspace", true.into())].into_iter().chain(features)));
        }
        let Some(table) = dependency.as_table_like_mut().filter(|_| name != "kumiki") else { return Ok(()) };
        if is_inherited {
            inherit(table, &self.inherited("dependencies", name)?);
            base = &self.root;
        }
        let Some(path) = table.get("path").and_then(Item::as_str).map(|path| real_path(&base.join(path))) else {
            return Ok(());
        };
        let relative = match (path.strip_prefix(self.root.join(PLUGINS)), path.strip_prefix(&self.folder)) {
            (Ok(sibling), _) if sibling.iter().count() == 1 => {
                let name = read_toml(&path.join(MANIFEST))?;
                let name = item_at(&name, &["package", "name"]).and_then(Item::as_str).unwrap_or_default();
                self.siblings.push(name.to_owned());
                format!("../{name}")
            }
            (_, Ok(inside)) => inside.to_string_lossy().replace('\\', "/"),
            _ => {
                return Err(diagnostic!("its dependency `{name}` is at a path outside the plugin")
                    .help("move that crate into the plugin's folder or into plugins/, or depend on it with git"));
            }
        };
        table.insert("path", value(relative));
        Ok(())
    }

    fn inherited(&self, table: &str, key: &str) -> Result<Item> {
        let item = item_at(self.workspace, &["workspace", table, key]).cloned();
        item.ok_or_else(|| diagnostic!("its {MANIFEST} inherits `{key}`, which `[workspace.{table}]` does not have"))
    }
}

/// Replaces `workspace = true` with the workspace's entry. Features add up, as they do in Cargo.
fn inherit(dependency: &mut dyn TableLike, shared: &Item) {
    dependency.remove("workspace");
    let Some(shared) = shared.as_table_like() else {
        dependency.insert("version", shared.clone());
        return;
    };
    for (key, item) in shared.iter() {
        match dependency.get_mut(key).and_then(Item::as_array_mut) {
            Some(features) => features.extend(item.as_array().into_iter().flatten().cloned()),
            None => _ = dependency.entry(key).or_insert(item.clone()),
        }
    }
}

fn is_inherited(item: &Item) -> bool {
    item.get("workspace").and_then(Item::as_bool) == Some(true)
}

fn entries(table: Option<&mut Item>) -> impl Iterator<Item = (String, &mut Item)> {
    let entries = table.and_then(Item::as_table_like_mut).into_iter().flat_map(TableLike::iter_mut);
    entries.map(|(key, item)| (key.get().to_owned(), item))
}
