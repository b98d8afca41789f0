//! Which mods apply, and in which order.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kumiki_base::graph::{Cycle, topological_sort};
use kumiki_base::{Diagnostic, diagnostic};
use semver::Version;

use super::Mod;

/// Why each enabled mod could not be activated, keyed by its folder.
pub type Skipped = BTreeMap<PathBuf, Diagnostic>;

/// Returns the active mods in load order: each after those that it needs or names in `after`, and otherwise by name.
/// Mods in `skipped` are left out. Those with a duplicate name, a cycle or an unmet need are added to it.
pub fn sort_mods<'m>(all: &[&'m Mod], plugins: &BTreeMap<String, Version>, skipped: &mut Skipped) -> Vec<&'m Mod> {
    let mut candidates: Vec<&Mod> =
        all.iter().copied().filter(|it| it.is_active && !skipped.contains_key(&it.folder)).collect();
    candidates.sort_by_key(|it| (&it.name, &it.folder));
    candidates.dedup_by(|later, first| {
        let why =
            || diagnostic!("{} has its name already", first.folder.display()).help("rename or remove one of the two");
        later.name == first.name && skipped.insert(later.folder.clone(), why()).is_none()
    });
    let sorted = loop {
        let edges = candidates.iter().enumerate().flat_map(|(later, this)| {
            let names = this.needs.iter().map(|need| need.name()).chain(this.after.iter().map(String::as_str));
            // A mod that extends one of the game's plugins may have that plugin's name.
            let find = |name| candidates.iter().position(|it| it.is_named(name) && it.folder != this.folder);
            names.filter_map(find).map(move |earlier| (earlier, later))
        });
        let Cycle(cycle) = match topological_sort(candidates.len(), edges) {
            Ok(sorted) => break sorted,
            Err(cycle) => cycle,
        };
        for &[earlier, later] in cycle.array_windows() {
            let why =
                diagnostic!("it comes after `{}`, and `needs` and `after` form a cycle", candidates[earlier].name);
            skipped.insert(candidates[later].folder.clone(), why);
        }
        candidates.retain(|it| !skipped.contains_key(&it.folder));
    };
    let mut order: Vec<&Mod> = Vec::new();
    for next in sorted.into_iter().map(|index| candidates[index]) {
        match unmet_need(next, all, &order, plugins) {
            Some(why) => _ = skipped.insert(next.folder.clone(), why),
            None => order.push(next),
        }
    }
    order
}

fn unmet_need(this: &Mod, all: &[&Mod], active: &[&Mod], plugins: &BTreeMap<String, Version>) -> Option<Diagnostic> {
    this.needs.iter().find_map(|need| {
        let name = need.name();
        let is_another = |it: &&&Mod| it.is_named(name) && it.folder != this.folder;
        match active.iter().find(is_another).map(|it| &it.version).or(plugins.get(name)) {
            Some(version) if need.accepts(version) => None,
            Some(version) => {
                Some(diagnostic!("it needs `{need}`, and the one here is {version}").help("update one of the two"))
            }
            None if all.iter().any(|it| is_another(&it)) => {
                Some(diagnostic!("it needs the mod `{name}`, which is not active"))
            }
            None => Some(diagnostic!("it needs `{need}`, and the game has no such mod or plugin").help("add it")),
        }
    })
}
