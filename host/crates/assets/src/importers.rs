//! The importer registry, which decides what makes the asset at a path.

use std::any::{Any, TypeId};
use std::sync::Arc;

use kumiki::{Asset, generator_of};
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};

use crate::{AssetCache, AssetData, LoadContext, Source};

pub type AnyAsset = Arc<dyn Any + Send + Sync>;

/// Takes the path of a file, or a generator's name and arguments. Returns the result and its named parts.
pub type ImportFn = Box<dyn Fn(&str, &mut LoadContext) -> Result<Vec<Part>> + Send + Sync>;

/// Takes an importer's result, and the name of a part or an empty one.
pub type PrefabFn = fn(&AnyAsset, &Claim<'_>, &mut LoadContext) -> Result<Source>;

pub struct Importer {
    /// For a generator, its name and then its former names.
    pub names: Vec<String>,
    /// In lowercase, without the first dot. A generator has none.
    pub endings: Vec<String>,
    /// The type of its result. The named parts can have any type.
    pub kind: AssetKind,
    pub is_builtin: bool,
    pub run: ImportFn,
    /// Lets a result of another type be placed as a prefab too.
    pub to_prefab: Option<PrefabFn>,
}

#[derive(Clone)]
pub struct Part {
    /// Empty for the result itself.
    pub name: String,
    pub noun: &'static str,
    pub content: AnyAsset,
    /// A hash of the content. Without one, the files that were read identify it.
    pub version: Option<u64>,
}

impl Part {
    pub fn new<T: AssetData>(name: &str, content: T, version: Option<u64>) -> Self {
        Self { name: name.to_owned(), noun: T::NOUN, content: Arc::new(content), version }
    }
}

impl Importer {
    /// The engine's own importer for a type.
    pub fn builtin<T: AssetData>(endings: &[&str]) -> Arc<Self> {
        Arc::new(Self {
            names: vec![T::NOUN.to_owned()],
            endings: endings.iter().map(|&ending| ending.to_owned()).collect(),
            kind: AssetKind::of::<T>(),
            is_builtin: true,
            run: Box::new(|path, cx| Ok(vec![Part::new("", T::load(path, cx)?, None)])),
            to_prefab: None,
        })
    }

    pub(crate) fn has_parts(&self) -> bool {
        !self.is_builtin || self.to_prefab.is_some()
    }
}

/// The importer of a path, and the path split at its `#`.
pub struct Claim<'a> {
    pub importer: &'a Arc<Importer>,
    pub file: &'a str,
    pub part: &'a str,
}

/// The engine's importers come first.
#[derive(Clone, Default)]
pub struct Importers(pub Vec<Arc<Importer>>);

impl Importers {
    /// Fails for a generator that is not loaded, and for an ending that two plugins claim.
    pub fn find<'a>(&'a self, path: &'a str) -> Result<Option<Claim<'a>>> {
        if let Some(name) = generator_of(path) {
            let (file, part) = path.find("}#").map_or((path, ""), |at| (&path[..=at], &path[at + 2..]));
            return self.generator(name).map(|importer| Some(Claim { importer, file, part }));
        }
        // Any other `#` belongs to a file's name.
        for (file, part) in path.match_indices('#').map(|(at, _)| (&path[..at], &path[at + 1..])) {
            if let Some(importer) = self.importer_of(file)?.filter(|importer| importer.has_parts()) {
                return Ok(Some(Claim { importer, file, part }));
            }
        }
        Ok(self.importer_of(path)?.map(|importer| Claim { importer, file: path, part: "" }))
    }

    /// Whether the same code makes this path in both registries.
    pub(crate) fn agrees_with(&self, other: &Self, path: &str) -> bool {
        let [ours, theirs] = [self, other].map(|all| all.find(path).map(|it| it.map(|it| Arc::as_ptr(it.importer))));
        ours == theirs
    }

    /// An error for each ending that has more than one importer.
    pub fn conflicts(&self) -> Vec<Diagnostic> {
        let mut endings: Vec<&String> = self.0.iter().flat_map(|importer| &importer.endings).collect();
        endings.sort();
        endings.dedup();
        endings.into_iter().filter_map(|ending| self.conflict(ending)).collect()
    }

    fn generator(&self, name: &str) -> Result<&Arc<Importer>> {
        let all = || self.0.iter().filter(|importer| importer.endings.is_empty());
        let found =
            all().find(|it| it.names[0] == name).or_else(|| all().find(|it| it.names.iter().any(|it| it == name)));
        let hint = || did_you_mean(name, all().map(|importer| importer.names[0].as_str()));
        found.ok_or_else(|| diagnostic!("no loaded plugin has a generator `{name}`").help(hint()))
    }

    /// The longest ending wins, so that `sheet.json` can have another importer than `json`.
    fn importer_of(&self, file: &str) -> Result<Option<&Arc<Importer>>> {
        let name = file.rsplit('/').next().unwrap_or(file);
        for ending in name.match_indices('.').map(|(at, _)| &name[at + 1..]) {
            match self.claiming(ending).next() {
                Some(first) if first.is_builtin => return Ok(Some(first)),
                Some(first) => return self.conflict(ending).map_or(Ok(Some(first)), Err),
                None => {}
            }
        }
        Ok(None)
    }

    fn claiming(&self, ending: &str) -> impl Iterator<Item = &Arc<Importer>> {
        self.0.iter().filter(move |importer| importer.endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
    }

    fn conflict(&self, ending: &str) -> Option<Diagnostic> {
        let (first, second) = self.claiming(ending).next().zip(self.claiming(ending).nth(1))?;
        let (first_name, second_name) = (&first.names[0], &second.names[0]);
        Some(match first.is_builtin {
            true => diagnostic!("the importer `{second_name}` is not used for `.{ending}`, which the engine imports")
                .help(format!("give it another ending, or a longer one such as `map.{ending}`")),
            false => diagnostic!("both `{first_name}` and `{second_name}` import `.{ending}`, so neither is used")
                .help("remove one of the plugins, or change an ending"),
        })
    }
}

/// The [`AssetCache`] methods for one asset type, for callers that learn the type at run time.
#[derive(Clone, Copy)]
pub struct AssetKind {
    pub(crate) type_id: TypeId,
    pub mark_used: fn(&AssetCache, Asset),
    /// Waits for the asset, and returns a hash of its last good version.
    pub version: fn(&AssetCache, Asset) -> Result<u64>,
}

impl AssetKind {
    pub fn of<T: AssetData>() -> Self {
        Self {
            type_id: TypeId::of::<T>(),
            mark_used: |cache, asset| cache.mark_used::<T>([asset]),
            version: AssetCache::version::<T>,
        }
    }

    pub fn is<T: AssetData>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }
}
