//! Reading all the scenes and prefabs of a game, with no game running.

use std::collections::HashSet;
use std::sync::Arc;

use kumiki::Asset;
use kumiki_assets::Source;
use kumiki_base::{Diagnostic, diagnostic};

use super::{Catalog, Outside, Shelf, Template};

/// A file that is valid TOML. The library reports the others.
pub struct Surveyed {
    pub file: Asset,
    pub template: Template,
    pub errors: Vec<Diagnostic>,
}

/// The scenes, and then the prefabs, under these changes of mods.
///
/// A scene may name what any scene has in a persistent layer. With `is_strict`, a prefab may name only what some scene
/// or prefab has, though at run time it could be an object that code has made.
pub fn read_everything(shelf: Shelf<'_>, changes: &[Arc<Source>], is_strict: bool) -> Vec<Surveyed> {
    // This reading finds out what there is. Only if a name leads nowhere does it take another, to find its line.
    let first = read_all(shelf, changes, &|_| true);
    let (mut anywhere, mut persistent) = (HashSet::new(), HashSet::new());
    for Surveyed { template, .. } in &first {
        let layers = template.layers.iter().enumerate().map(|(index, it)| (Outside::Layer(it.0.clone()), index));
        let objects = template.objects.iter().map(|it| (Outside::Object(it.name.clone()), it.layer));
        for (name, layer) in layers.chain(objects) {
            persistent.extend(template.layers.get(layer).filter(|(_, it)| it.persistent).map(|_| name.clone()));
            anywhere.insert(name);
        }
    }
    let prefabs_may_name: &dyn Fn(&Outside) -> bool = &|name| !is_strict || is_among(name, &anywhere);
    let scenes_may_name: &dyn Fn(&Outside) -> bool = &|name| is_among(name, &persistent);
    let is_sound = |Surveyed { template, .. }: &Surveyed| {
        template.outside.iter().all(if template.layers.is_empty() { prefabs_may_name } else { scenes_may_name })
    };
    if first.iter().all(is_sound) {
        return first;
    }
    let mut all = read_all(Shelf { prefabs_may_name, ..shelf }, changes, scenes_may_name);
    for Surveyed { file, template, errors } in all.iter_mut().filter(|it| is_strict && !it.template.layers.is_empty()) {
        for name in template.outside.iter().filter(|name| !is_among(name, &persistent)) {
            let (file, Outside::Object(name) | Outside::Layer(name)) =
                (shelf.library.folders().display_path(file.path()), name);
            errors.push(
                diagnostic!("{file}: a prefab in it names `{name}`, which the scene does not have").help("add it"),
            );
        }
    }
    all
}

fn read_all(shelf: Shelf<'_>, changes: &[Arc<Source>], scenes_may_name: &dyn Fn(&Outside) -> bool) -> Vec<Surveyed> {
    let files = |folder: &str| {
        shelf.library.folders().list(folder).into_iter().filter(|it| it.ends_with(".toml")).map(|it| Asset::new(&it))
    };
    let (mut catalog, mut all) = (Catalog::with_changes(changes.to_vec()), Vec::new());
    for file in files("scenes") {
        let read = shelf.library.wait::<Source>(file).ok().map(|source| catalog.scene(&source, shelf, scenes_may_name));
        all.extend(read.map(|(template, errors)| Surveyed { file, template, errors }));
    }
    for file in files("prefabs") {
        if let Some((template, mut errors)) = catalog.read_prefab(file, shelf) {
            errors.extend_from_slice(&template.flaws);
            all.push(Surveyed { file, template, errors });
        }
    }
    // A cycle is noticed only while the catalog has yet to learn of it.
    all.last_mut().into_iter().for_each(|last| last.errors.append(&mut catalog.fresh_errors));
    all
}

fn is_among(name: &Outside, names: &HashSet<Outside>) -> bool {
    let has_parts = |path: &str| path.split('/').all(|part| names.contains(&Outside::Object(part.to_owned())));
    names.contains(name) || matches!(name, Outside::Object(path) if has_parts(path))
}
