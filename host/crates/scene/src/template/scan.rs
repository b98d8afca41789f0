//! Reads all the scenes and prefabs of a game, without running it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use kumiki::Asset;
use kumiki_assets::Source;
use kumiki_base::{Diagnostic, diagnostic};

use super::{External, PrefabCache, Template, TemplateContext};

/// A file that is valid TOML. The asset cache reports the others.
pub struct ScannedFile {
    pub file: Asset,
    pub template: Template,
    pub errors: Vec<Diagnostic>,
}

/// Reads the scenes and then the prefabs, with the mods' `changes` applied.
///
/// A scene may name what any scene has in a persistent layer. With `is_strict`, a prefab may name only what some scene
/// or prefab has, though at run time it could be an object that code has made.
pub fn scan_all(cx: TemplateContext<'_>, changes: &[Arc<Source>], is_strict: bool) -> Vec<ScannedFile> {
    // The first pass collects all names. A second runs only if a name is unresolved, to find the line for the error.
    let first = read_all(cx, changes, &|_| true);
    let (anywhere, persistent) =
        (first.iter().flat_map(|it| names(&it.template)).map(|it| it.0).collect(), persistent_names(&first));
    let prefabs_may_name: &dyn Fn(&External) -> bool = &|name| !is_strict || is_among(name, &anywhere);
    let scenes_may_name: &dyn Fn(&External) -> bool = &|name| is_among(name, &persistent);
    let is_resolved = |ScannedFile { template, .. }: &ScannedFile| {
        template.external.iter().all(if template.layers.is_empty() { prefabs_may_name } else { scenes_may_name })
    };
    if first.iter().all(is_resolved) {
        return first;
    }
    let mut all = read_all(TemplateContext { prefabs_may_name, ..cx }, changes, scenes_may_name);
    for ScannedFile { file, template, errors } in
        all.iter_mut().filter(|it| is_strict && !it.template.layers.is_empty())
    {
        for name in template.external.iter().filter(|name| !is_among(name, &persistent)) {
            let (file, External::Object(name) | External::Layer(name)) =
                (cx.assets.sources().display_path(&file.name()), name);
            errors.push(
                diagnostic!("{file}: a prefab in it names `{name}`, which the scene does not have").help("add it"),
            );
        }
    }
    all
}

/// The persistent layers of these files, and the objects in them.
pub fn persistent_names(files: &[ScannedFile]) -> HashSet<External> {
    files.iter().flat_map(|it| names(&it.template)).filter(|it| it.1).map(|it| it.0).collect()
}

/// Each layer and object, and whether it is persistent.
fn names(template: &Template) -> impl Iterator<Item = (External, bool)> {
    let layers = template.layers.iter().enumerate().map(|(index, it)| (External::Layer(it.0.clone()), index));
    let objects = template.objects.iter().map(|it| (External::Object(it.name.clone()), it.layer));
    layers.chain(objects).map(|(name, layer)| (name, template.layers.get(layer).is_some_and(|it| it.1.persistent)))
}

fn read_all(
    cx: TemplateContext<'_>,
    changes: &[Arc<Source>],
    scenes_may_name: &dyn Fn(&External) -> bool,
) -> Vec<ScannedFile> {
    let files = |folder: &str| {
        cx.assets.folders().list(folder).into_iter().filter(|it| it.ends_with(".toml")).map(|it| Asset::new(&it))
    };
    let (mut prefab_cache, mut all) = (PrefabCache::with_changes(changes.to_vec()), Vec::new());
    for file in files("scenes") {
        let read = cx.assets.wait::<Source>(file).ok().map(|source| prefab_cache.scene(&source, cx, scenes_may_name));
        all.extend(read.map(|(template, errors)| ScannedFile { file, template, errors }));
    }
    let named = all.iter().flat_map(|it| &it.template.asset_refs).filter(|it| it.field == "prefab").map(|it| it.asset);
    let imported: BTreeSet<Asset> = named.filter(|file| cx.assets.sources().is_imported_prefab(&file.name())).collect();
    for file in files("prefabs").chain(imported) {
        if let Some((template, mut errors)) = prefab_cache.read_prefab(file, cx) {
            errors.extend_from_slice(&template.mod_errors);
            all.push(ScannedFile { file, template, errors });
        }
    }
    // A cycle is detected only before its prefabs are cached, so its error may be only in `new_errors`.
    all.last_mut().into_iter().for_each(|last| last.errors.append(&mut prefab_cache.new_errors));
    all
}

fn is_among(name: &External, names: &HashSet<External>) -> bool {
    let has_parts = |path: &str| path.split('/').all(|part| names.contains(&External::Object(part.to_owned())));
    names.contains(name) || matches!(name, External::Object(path) if has_parts(path))
}
