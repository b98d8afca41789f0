//! Resolves asset paths to files, and rejects paths that leave the game folder.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use kumiki_base::files::fs;
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

/// The files inside plugins' libraries, by path, each with its plugin's name.
pub type CarriedFiles = BTreeMap<String, (String, Arc<[u8]>)>;

/// The folders to search for assets. The first one that has a file wins.
#[derive(Clone, Debug, PartialEq)]
pub struct AssetFolders {
    game: PathBuf,
    /// The game's own `assets` comes last.
    roots: Vec<PathBuf>,
    /// These lie beneath all the folders.
    pub carried: Arc<CarriedFiles>,
}

impl AssetFolders {
    pub fn new(game: &Path) -> Self {
        Self { game: game.to_owned(), roots: vec![join_path(game, "assets")], carried: Arc::default() }
    }

    /// Adds the asset folders of mods on top. A later overlay overrides an earlier one.
    pub fn with_overlays(mut self, overlays: impl IntoIterator<Item = PathBuf>) -> Self {
        overlays.into_iter().for_each(|overlay| self.roots.insert(0, overlay));
        self
    }

    /// These folders without the first one that has the file. Returns `None` unless that file overrides another.
    pub fn without_override(&self, path: &str) -> Option<Self> {
        let candidates = self.candidates(path).ok()?;
        let mut holders = (0..candidates.len()).filter(|&place| fs::exists(&candidates[place]));
        let (top, _) = holders.next().zip(holders.next())?;
        let mut roots = self.roots.clone();
        roots.remove(top);
        Some(Self { roots, ..self.clone() })
    }

    /// Every file that the path could resolve to, in search order.
    pub fn candidates(&self, path: &str) -> Result<Vec<PathBuf>> {
        let path = resolve_dots(path)?;
        Ok(self.roots.iter().map(|root| root.join(composed_alike(root, &path))).collect())
    }

    /// The plugin whose library has this file, and its bytes, unless a folder has the file too.
    pub fn carried(&self, path: &str) -> Option<&(String, Arc<[u8]>)> {
        let carried = self.carried.get(&resolve_dots(path).ok()?)?;
        (!self.candidates(path).ok()?.iter().any(|file| fs::exists(file))).then_some(carried)
    }

    /// Whether a folder or a library has the file.
    pub fn has(&self, path: &str) -> bool {
        self.candidates(path).is_ok_and(|all| all.iter().any(|file| fs::exists(file))) || self.carried(path).is_some()
    }

    /// Where a new file of the game's own goes. Fails if the path is taken, or some system could not have it.
    pub fn new_file(&self, path: &str) -> Result<PathBuf> {
        let is_bad = |part: &str| {
            part.is_empty()
                || part.starts_with(['.', ' '])
                || part.ends_with(['.', ' '])
                || part.contains(|it: char| it.is_control() || "\\:*?\"<>|#".contains(it))
                || kumiki_base::files::is_windows_device(part)
        };
        if path.split('/').any(is_bad) {
            return Err(diagnostic!("{path:?} cannot be the name of a file on every system")
                .help("use letters, digits, `-` and `_`"));
        } else if self.has(path) {
            return Err(diagnostic!("{path} exists already").help("choose another name"));
        }
        Ok(self.game().join("assets").join(path))
    }

    pub fn game(&self) -> &Path {
        &self.game
    }

    /// The path to show in messages.
    pub fn display_path(&self, path: &str) -> String {
        if kumiki::generator_of(path).is_some() {
            return path.chars().take(200).collect();
        }
        if let Some((plugin, _)) = self.carried(path) {
            return format!("(plugin `{plugin}`) assets/{path}");
        }
        let candidates = self.candidates(path).unwrap_or_default();
        let file = candidates.iter().find(|file| fs::exists(file)).or(candidates.last());
        file.map_or_else(|| path.to_owned(), |file| file.display().to_string())
    }

    /// Resolves the path to an existing file. The error gives only the cause; the caller adds the path.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let path = resolve_dots(path)?;
        let mut spellings = self.roots.iter().map(|root| (root, composed_alike(root, &path)));
        let Some((root, path)) = spellings.find(|(root, path)| fs::exists(&root.join(path))) else {
            return Err(self.why_missing(&path));
        };
        let file = root.join(&path);
        let real = |path: &Path| fs::canonicalize(path);
        let (real_file, real_root) = (real(&file)?, real(root)?);
        // The game's `assets` folder may be a link to somewhere else, and so may a mod's whole folder.
        let home = if Some(root) == self.roots.last() { root } else { root.parent().unwrap_or(root) };
        if !real_file.starts_with(real(home)?) && !real_file.starts_with(real(&self.game)?) {
            return Err(diagnostic!("it is a link that leads out of the game folder").help("copy the file in"));
        }
        // On a case-insensitive file system, a wrong case would work here and fail on other systems.
        match (real_file != real_root.join(&path)).then(|| spelling_on_disk(root, &path)).flatten() {
            Some(spelled) if !spelled.nfc().eq(path.nfc()) => Err(case_mismatch(&spelled)),
            _ => Ok(file),
        }
    }

    /// The paths of all files under a folder of the assets, sorted. Hidden files and editors' backups are left out.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut found = Vec::new();
        for root in &self.roots {
            let walk = WalkDir::new(root.join(folder)).follow_links(true).min_depth(1).into_iter();
            let files = walk.filter_entry(|entry| !is_hidden(entry.path())).filter_map(|entry| match entry {
                Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path()),
                // A broken link is listed, so that loading it reports it.
                Err(error) => error
                    .path()
                    .filter(|path| !is_hidden(path) && path.is_symlink() && !path.exists())
                    .map(Path::to_owned),
            });
            found.extend(
                files.filter_map(|file| Some(file.strip_prefix(root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))),
            );
        }
        found.extend(self.carried.keys().filter(|path| Path::new(path).starts_with(folder)).cloned());
        found.sort();
        found.dedup();
        found
    }

    fn why_missing(&self, path: &str) -> Diagnostic {
        /// In a larger folder, searching for a similar name costs too much.
        const HINT_LIMIT: usize = 200;
        if path.contains(char::is_control) {
            return diagnostic!("the path has a control character, as `\\t` and `\\n` are within double quotes")
                .help("write `/` for `\\`");
        }
        let on_disk = |path: &str| self.roots.iter().find_map(|root| spelling_on_disk(root, path));
        if let Some(spelled) = on_disk(path).filter(|spelled| !spelled.nfc().eq(path.nfc())) {
            return case_mismatch(&spelled);
        }
        if let Some(spelled) = path.strip_prefix("assets/").and_then(on_disk) {
            return diagnostic!("there is no such file")
                .help(format!("paths begin inside assets/, so write `{spelled}`"));
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut others: Vec<String> = self.roots.iter().flat_map(|root| names_in(&root.join(folder))).collect();
        others.truncate(if others.len() > HINT_LIMIT { 0 } else { HINT_LIMIT });
        others.sort();
        others.dedup();
        diagnostic!("there is no such file").help(did_you_mean(name, others.iter().map(String::as_str)))
    }
}

/// Whether this is a hidden file or an editor's backup. Neither counts as an asset.
pub fn is_hidden(path: &Path) -> bool {
    matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', ..] | [.., b'~'])
}

/// Joins two paths without a leading `./`, which would clutter messages.
pub fn join_path(dir: &Path, name: &str) -> PathBuf {
    if dir == Path::new(".") { name.into() } else { dir.join(name) }
}

/// Resolves `.` and `..` in the path. Fails if it leads out of `assets/`.
pub fn resolve_dots(path: &str) -> Result<String> {
    let outside = || diagnostic!("the path leads out of assets/").help("put the file there, and name it from there");
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            part => parts.push(part),
        }
    }
    if parts.is_empty() { Err(diagnostic!("the path names no file")) } else { Ok(parts.join("/")) }
}

fn case_mismatch(spelled: &str) -> Diagnostic {
    diagnostic!("its letter case differs from the file's, which fails on some systems")
        .help(format!("write `{spelled}`"))
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::entries(folder).into_iter().filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned()))
}

/// macOS and its archives store `é` as `e` and an accent, and editors type it as one character. Both name one file.
fn composed_alike(root: &Path, path: &str) -> String {
    let on_disk = (!path.is_ascii() && !fs::exists(&root.join(path))).then(|| spelling_on_disk(root, path)).flatten();
    on_disk.filter(|spelled| spelled.nfc().eq(path.nfc())).unwrap_or_else(|| path.to_owned())
}

/// The path as it is spelled on disk, found by a search that ignores case and composition.
fn spelling_on_disk(root: &Path, path: &str) -> Option<String> {
    let (mut folder, mut parts) = (root.to_owned(), Vec::new());
    for part in path.split('/') {
        let lowercase = part.to_lowercase();
        let alike = names_in(&folder).filter(|name| name.to_lowercase().nfc().eq(lowercase.nfc()));
        let name = alike.max_by_key(|name| (name == part, name.nfc().eq(part.nfc()), name.clone()))?;
        folder.push(&name);
        parts.push(name);
    }
    Some(parts.join("/"))
}
