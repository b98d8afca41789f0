//! The cache of prefab templates, which keeps the last good version of each.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use kumiki::Asset;
use kumiki_assets::{AssetCache, Source};
use kumiki_base::{Diagnostic, diagnostic};
use kumiki_world::World;
use toml_edit::{Item, TableLike};

use super::prefab_file;
use super::reader::Reader;
use super::{External, Template};
use crate::documents::Documents;

const NESTING_LIMIT: usize = 32;

/// Each `[prefabs.NAME]` of a `mod.toml`, with the name as it is written.
pub fn prefab_changes(source: &Source) -> impl Iterator<Item = (&str, &dyn TableLike)> {
    let all = source.root().get("prefabs").and_then(Item::as_table_like).into_iter().flat_map(|all| all.iter());
    all.filter_map(|(name, changes)| Some((name, changes.as_table_like()?)))
}

/// The assets that templates are read from, and the world whose types they are checked against.
#[derive(Clone, Copy)]
pub struct TemplateContext<'a> {
    pub assets: &'a AssetCache,
    pub world: &'a World,
    /// Whether a prefab may refer to this external name.
    pub prefabs_may_name: &'a dyn Fn(&External) -> bool,
    /// The most errors to collect for one file.
    pub error_limit: usize,
}

impl<'a> TemplateContext<'a> {
    pub fn new(assets: &'a AssetCache, world: &'a World) -> Self {
        Self { assets, world, prefabs_may_name: &|_| true, error_limit: Source::ERROR_LIMIT }
    }
}

struct CachedPrefab {
    /// The last good version, or the placeholder.
    template: Rc<Template>,
    errors: Vec<Diagnostic>,
    /// The nesting depth of the file as last read, even if it had errors.
    depth: usize,
    is_current: bool,
}

/// A prefab that is being read.
struct Loading {
    file: Asset,
    /// The error for the cycle that it is part of.
    cycle: Option<Diagnostic>,
    /// The depth of its deepest nested prefab so far.
    inner_depth: usize,
}

#[derive(Default)]
pub struct PrefabCache {
    cached: HashMap<u32, (Asset, CachedPrefab)>,
    /// Outermost first.
    loading: Vec<Loading>,
    /// The outermost prefab exceeds the nesting limit, so the nested ones are not read completely.
    is_too_deep: bool,
    pub documents: Documents,
    /// The `mod.toml` of each active mod, in order.
    pub changes: Vec<Arc<Source>>,
    /// Prefab errors that have not been reported yet. The asset cache reports unreadable files itself.
    pub new_errors: Vec<Diagnostic>,
}

impl PrefabCache {
    pub fn with_changes(changes: Vec<Arc<Source>>) -> Self {
        Self { changes, ..Self::default() }
    }

    /// Reads a scene, and returns it with its errors. `allows` decides which external names it may refer to.
    pub fn scene(
        &mut self,
        source: &Arc<Source>,
        cx: TemplateContext<'_>,
        allows: &dyn Fn(&External) -> bool,
    ) -> (Template, Vec<Diagnostic>) {
        let reader = Reader {
            source,
            prefab: None,
            changes: &[],
            world: cx.world,
            folders: cx.assets.folders(),
            allows,
            error_limit: cx.error_limit,
        };
        reader.read(&mut |file| self.prefab(file, cx))
    }

    /// The last good version of a prefab, or a placeholder. Blocks until the file has loaded.
    pub fn prefab(&mut self, file: Asset, cx: TemplateContext<'_>) -> Rc<Template> {
        if let Some((_, cached)) = self.cached.get(&file.index()).filter(|(_, cached)| cached.is_current) {
            return Rc::clone(&cached.template);
        }
        let (read, errors) = self.read_prefab(file, cx).unzip();
        let placeholder = || Rc::new(Template::placeholder(&short_name(file)));
        if self.is_too_deep {
            // The prefab was not fully read, but it needs a cache entry so that an edit to it is noticed.
            let unread = CachedPrefab { template: placeholder(), errors: Vec::new(), depth: 1, is_current: false };
            return Rc::clone(&self.cached.entry(file.index()).or_insert((file, unread)).1.template);
        }
        let (mut errors, depth) = (errors.unwrap_or_default(), read.as_ref().map_or(1, |read| read.depth));
        let read = read.filter(|_| errors.is_empty());
        errors.extend(read.iter().flat_map(|read| read.mod_errors.clone()));
        let before = self.cached.remove(&file.index()).map(|(_, cached)| cached);
        let is_fresh = |error: &&Diagnostic| !before.as_ref().is_some_and(|cached| cached.errors.contains(error));
        self.new_errors.extend(errors.iter().filter(is_fresh).cloned());
        let template = match (read, before) {
            (Some(read), Some(before)) if read.is_equivalent(&before.template) => before.template,
            (Some(read), _) => Rc::new(read),
            (None, Some(before)) => before.template,
            (None, None) => placeholder(),
        };
        let cached = CachedPrefab { template: Rc::clone(&template), errors, depth, is_current: true };
        self.cached.insert(file.index(), (file, cached));
        template
    }

    /// Reads a prefab's current file, and returns it with its errors. Returns `None` if the file cannot be read.
    pub fn read_prefab(&mut self, file: Asset, cx: TemplateContext<'_>) -> Option<(Template, Vec<Diagnostic>)> {
        let source = self.documents.source(file, cx.assets).unwrap_or_else(|| cx.assets.wait::<Source>(file)).ok()?;
        Some(self.prefab_from(file, &source, cx))
    }

    /// Reads a prefab as if its file contained `source`, and returns it with its errors.
    pub fn prefab_from(
        &mut self,
        file: Asset,
        source: &Arc<Source>,
        cx: TemplateContext<'_>,
    ) -> (Template, Vec<Diagnostic>) {
        let TemplateContext { world, prefabs_may_name: allows, error_limit, .. } = cx;
        self.loading.push(Loading { file, cycle: None, inner_depth: 0 });
        let (folders, name) = (cx.assets.folders(), short_name(file));
        let all_changes = self.changes.clone();
        let changes = all_changes.iter().flat_map(|source| {
            prefab_changes(source)
                .filter(|(name, _)| prefab_file(folders, name) == file)
                .map(move |(_, table)| (source, table))
        });
        let changes = &changes.collect::<Vec<_>>();
        let reader = Reader { source, prefab: Some(&name), changes, world, folders, allows, error_limit };
        let (mut template, mut errors) = reader.read(&mut |inner| self.nested(inner, cx));
        let Loading { cycle, inner_depth, .. } = self.loading.pop().expect("it was pushed above");
        self.documents.label(file, &mut template);
        template.depth = inner_depth + 1;
        errors.extend(cycle);
        if self.loading.is_empty() && std::mem::take(&mut self.is_too_deep) {
            // Any other error may only be a result of the part that was not read.
            let file = cx.assets.sources().display_path(&file.name());
            errors = vec![
                diagnostic!("prefabs are nested more than {NESTING_LIMIT} deep in it")
                    .help("flatten some")
                    .in_file(file),
            ];
            template.depth = NESTING_LIMIT + 1;
        }
        (template, errors)
    }

    /// Marks every prefab to be read again on its next use, because a file or a type has changed.
    pub fn invalidate(&mut self) {
        self.cached.values_mut().for_each(|(_, cached)| cached.is_current = false);
    }

    pub fn contains(&self, file: Asset) -> bool {
        self.cached.contains_key(&file.index())
    }

    /// The last good version, without looking at the file.
    pub fn last_read(&self, file: Asset) -> Option<Rc<Template>> {
        self.cached.get(&file.index()).map(|(_, cached)| Rc::clone(&cached.template))
    }

    pub fn files(&self) -> impl Iterator<Item = Asset> {
        self.cached.values().map(|&(file, _)| file)
    }

    pub fn has_errors(&self) -> bool {
        self.cached.values().any(|(_, cached)| !cached.errors.is_empty())
    }

    /// Keeps everything while a wanted prefab has errors, since an edit to a prefab that it names may fix them.
    pub fn retain(&mut self, is_wanted: impl Fn(Asset) -> bool) {
        if self.cached.values().all(|(file, cached)| cached.errors.is_empty() || !is_wanted(*file)) {
            self.cached.retain(|_, &mut (file, _)| is_wanted(file));
        }
    }

    fn nested(&mut self, file: Asset, cx: TemplateContext<'_>) -> Rc<Template> {
        if let Some(start) = self.loading.iter().position(|loading| loading.file == file) {
            // Make the message independent of which prefab was read first, so that it is reported once.
            let mut members: Vec<Asset> = self.loading[start..].iter().map(|loading| loading.file).collect();
            let first = (0..members.len()).min_by_key(|&index| members[index]).unwrap_or(0);
            members.rotate_left(first);
            let names: Vec<String> = members.iter().chain(&members[..1]).map(|&file| short_name(file)).collect();
            let cycle = diagnostic!("the prefab contains itself ({})", names.join(" -> "))
                .help("remove a `prefab` key to break the cycle")
                .in_file(cx.assets.sources().display_path(&members[0].name()));
            self.loading[start..].iter_mut().for_each(|loading| _ = loading.cycle.get_or_insert_with(|| cycle.clone()));
            return Rc::new(Template::placeholder(&short_name(file)));
        }
        self.is_too_deep |= self.loading.len() >= NESTING_LIMIT;
        if self.is_too_deep {
            return Rc::new(Template::placeholder(&short_name(file)));
        }
        let template = self.prefab(file, cx);
        // Count the depth of an already cached prefab too, so that the result does not depend on the reading order.
        let depth = self.cached[&file.index()].1.depth;
        self.is_too_deep |= self.loading.len() + depth > NESTING_LIMIT;
        self.loading.last_mut().into_iter().for_each(|outer| outer.inner_depth = outer.inner_depth.max(depth));
        template
    }
}

/// The name of a prefab's root, if it has none of its own.
fn short_name(file: Asset) -> String {
    let path = file.name();
    let name = kumiki::generator_of(&path).or(path.rsplit('/').next()).unwrap_or_default();
    name.trim_end_matches(".toml").to_owned()
}
