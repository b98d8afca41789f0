//! The layers of a scene, and which one each object is in.

use kumiki::LayerSettings;
use kumiki_assets::{Checker, offset_of};
use kumiki_base::diagnostic;
use kumiki_world::check_time_scale;

use super::{ObjectSpec, Target};

pub(super) fn read_layers(checker: &mut Checker<'_>) -> Vec<(String, LayerSettings)> {
    let mut layers: Vec<(String, LayerSettings)> = Vec::new();
    for (table, start) in checker.tables("layer") {
        let settings: LayerSettings = checker.fields(table, &["name"]);
        if let Err(why) = check_time_scale(settings.time_scale) {
            checker.error(offset_of(table, "time_scale"), why);
        }
        match checker.get::<String>(table, "name") {
            Some(name) if layers.iter().any(|(known, _)| *known == name) => {
                checker
                    .error(offset_of(table, "name"), diagnostic!("there are two layers `{name}`").help("rename one"));
            }
            Some(name) => layers.push((name, settings)),
            None => checker.error(start, diagnostic!("a layer needs a `name`")),
        }
    }
    if layers.is_empty() {
        layers.push(("main".to_owned(), LayerSettings::default()));
    }
    layers
}

/// An object that names no layer is in its parent's, or else in the first. On a parent cycle, returns the index of an
/// object in the cycle as the error.
pub(super) fn assign_layers(objects: &mut [ObjectSpec], own_layers: &[Option<usize>]) -> Result<(), usize> {
    let mut done = vec![false; objects.len()];
    let mut chain = Vec::new();
    for start in 0..objects.len() {
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| !done[index]) {
            if chain.len() > objects.len() {
                return Err(index);
            }
            chain.push(index);
            next = Target::of_object(objects[index].parent).internal();
        }
        let mut layer = next.map_or(0, |index| objects[index].layer);
        for index in chain.drain(..).rev() {
            layer = own_layers[index].unwrap_or(layer);
            (objects[index].layer, done[index]) = (layer, true);
        }
    }
    Ok(())
}
