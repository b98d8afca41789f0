//! The prefabs that have been read, each with its last good version.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use kumiki::Asset;
use toml_edit::Item;

use super::reader::Reader;
use super::{Outside, Template};
use crate::assets::{AssetFolders, Library, Source};
use crate::problems::did_you_mean;
use crate::world::World;

const NESTING_LIMIT: usize = 32;

/// The file of a prefab, from its name or its path.
pub fn prefab_file(name: &str) -> Asset {
    let name = name.replace('\\', "/");
    let bare = name.strip_suffix(".toml").map_or(&*name, |path| path.strip_prefix("prefabs/").unwrap_or(path));
    Asset::new(&format!("prefabs/{bare}.toml"))
}

/// The file of a scene, if there is one of this name.
pub fn scene_file(folders: &AssetFolders, name: &str) -> Result<Asset, String> {
    if name.contains(':') || name.split(['/', '\\']).any(|part| matches!(part, "" | "." | "..")) {
        let folder = folders.show("scenes");
        return Err(format!("`{name}` is not the name of a scene; name a file in {folder}, without `.toml`"));
    }
    let file = Asset::new(&format!("scenes/{name}.toml"));
    if folders.candidates(file.path())?.iter().any(|candidate| candidate.exists()) {
        return Ok(file);
    }
    let files = folders.list("scenes");
    let scenes = files.iter().filter_map(|file| file.strip_prefix("scenes/")?.strip_suffix(".toml"));
    let hint = did_you_mean(name.trim_end_matches(".toml"), scenes);
    Err(format!("{}: there is no scene `{name}`{hint}", folders.show(file.path())))
}

/// What templates are read from and against.
#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub library: &'a Library,
    pub world: &'a World,
    /// Whether a prefab may name this without having it.
    pub prefabs_may_name: &'a dyn Fn(&Outside) -> bool,
    /// How many mistakes in one file are worth finding.
    pub error_limit: usize,
}

impl<'a> Shelf<'a> {
    pub fn new(library: &'a Library, world: &'a World) -> Self {
        Self { library, world, prefabs_may_name: &|_| true, error_limit: Source::ERROR_LIMIT }
    }
}

struct Known {
    /// The last good version, or the placeholder.
    template: Rc<Template>,
    errors: Vec<String>,
    is_current: bool,
}

#[derive(Default)]
pub struct Catalog {
    known: HashMap<u32, (Asset, Known)>,
    /// The prefabs being read, outermost first, each with the cycle that it is part of.
    open: Vec<(Asset, Option<String>)>,
    /// The `mod.toml` of each active mod, in order.
    pub changes: Vec<Arc<Source>>,
    /// Mistakes in prefabs that have not been reported. The library reports files that cannot be read.
    pub fresh_errors: Vec<String>,
}

impl Catalog {
    pub fn with_changes(changes: Vec<Arc<Source>>) -> Self {
        Self { changes, ..Self::default() }
    }

    /// A scene and its mistakes. `allows` says what it may name without having it.
    pub fn scene(
        &mut self,
        source: &Arc<Source>,
        shelf: Shelf<'_>,
        allows: &dyn Fn(&Outside) -> bool,
    ) -> (Template, Vec<String>) {
        let reader =
            Reader { source, prefab: None, changes: &[], world: shelf.world, allows, error_limit: shelf.error_limit };
        reader.read(&mut |file| Ok(self.prefab(file, shelf)))
    }

    /// The last good version of a prefab, or a placeholder. It waits for the file.
    pub fn prefab(&mut self, file: Asset, shelf: Shelf<'_>) -> Rc<Template> {
        if let Some((_, known)) = self.known.get(&file.index()).filter(|(_, known)| known.is_current) {
            return Rc::clone(&known.template);
        }
        let (read, errors) = self.read_prefab(file, shelf).unzip();
        let mut errors = errors.unwrap_or_default();
        let read = read.filter(|_| errors.is_empty());
        errors.extend(read.iter().flat_map(|read| read.flaws.clone()));
        let before = self.known.remove(&file.index()).map(|(_, known)| known);
        let is_fresh = |error: &&String| !before.as_ref().is_some_and(|known| known.errors.contains(error));
        self.fresh_errors.extend(errors.iter().filter(is_fresh).cloned());
        let template = match (read, before) {
            (Some(read), Some(before)) if read.makes_the_same_as(&before.template) => before.template,
            (Some(read), _) => Rc::new(read),
            (None, Some(before)) => before.template,
            (None, None) => Rc::new(Template::placeholder(short_name(file))),
        };
        self.known.insert(file.index(), (file, Known { template: Rc::clone(&template), errors, is_current: true }));
        template
    }

    /// A prefab as its file has it now, and its mistakes. There is none if the file cannot be read.
    pub fn read_prefab(&mut self, file: Asset, shelf: Shelf<'_>) -> Option<(Template, Vec<String>)> {
        let source = shelf.library.wait::<Source>(file).ok()?;
        Some(self.prefab_from(file, &source, shelf))
    }

    /// A prefab as it is if its file holds `source`, and its mistakes.
    pub fn prefab_from(&mut self, file: Asset, source: &Arc<Source>, shelf: Shelf<'_>) -> (Template, Vec<String>) {
        let Shelf { world, prefabs_may_name: allows, error_limit, .. } = shelf;
        self.open.push((file, None));
        let all_changes = self.changes.clone();
        let changes = all_changes.iter().flat_map(|source| {
            let tables =
                source.root().get("prefabs").and_then(Item::as_table_like).into_iter().flat_map(|all| all.iter());
            tables
                .filter(|(name, _)| prefab_file(name) == file)
                .filter_map(move |(_, it)| Some((source, it.as_table_like()?)))
        });
        let changes = &changes.collect::<Vec<_>>();
        let reader = Reader { source, prefab: Some(short_name(file)), changes, world, allows, error_limit };
        let (template, mut errors) = reader.read(&mut |inner| self.nested(inner, shelf));
        errors.extend(self.open.pop().and_then(|(_, cycle)| cycle));
        (template, errors)
    }

    /// Has every prefab read again when it is next used, because a file or a type has changed.
    pub fn invalidate(&mut self) {
        self.known.values_mut().for_each(|(_, known)| known.is_current = false);
    }

    pub fn knows(&self, file: Asset) -> bool {
        self.known.contains_key(&file.index())
    }

    /// The last good version, without looking at the file.
    pub fn last_read(&self, file: Asset) -> Option<Rc<Template>> {
        self.known.get(&file.index()).map(|(_, known)| Rc::clone(&known.template))
    }

    pub fn files(&self) -> impl Iterator<Item = Asset> {
        self.known.values().map(|&(file, _)| file)
    }

    pub fn has_errors(&self) -> bool {
        self.known.values().any(|(_, known)| !known.errors.is_empty())
    }

    pub fn retain(&mut self, is_wanted: impl Fn(Asset) -> bool) {
        self.known.retain(|_, &mut (file, _)| is_wanted(file));
    }

    fn nested(&mut self, file: Asset, shelf: Shelf<'_>) -> Result<Rc<Template>, String> {
        if let Some(start) = self.open.iter().position(|&(open, _)| open == file) {
            // The words are the same whichever of them was asked for first, so that they are said once.
            let mut ring: Vec<Asset> = self.open[start..].iter().map(|&(file, _)| file).collect();
            let first = (0..ring.len()).min_by_key(|&index| ring[index]).unwrap_or(0);
            ring.rotate_left(first);
            let names: Vec<&str> = ring.iter().chain(&ring[..1]).map(|&file| short_name(file)).collect();
            let cycle = format!(
                "{}: the prefab contains itself ({}); remove a `prefab` key to break the cycle",
                shelf.library.folders().show(ring[0].path()),
                names.join(" -> ")
            );
            self.open[start..].iter_mut().for_each(|(_, known)| _ = known.get_or_insert_with(|| cycle.clone()));
            return Ok(Rc::new(Template::placeholder(short_name(file))));
        }
        if self.open.len() >= NESTING_LIMIT {
            return Err(format!("prefabs are nested more than {NESTING_LIMIT} deep here; flatten some of them"));
        }
        Ok(self.prefab(file, shelf))
    }
}

fn short_name(file: Asset) -> &'static str {
    file.path().rsplit('/').next().unwrap_or_default().trim_end_matches(".toml")
}
