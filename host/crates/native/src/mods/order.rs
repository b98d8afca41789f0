//! Which mods apply, and in which order.

use std::collections::BTreeMap;
use std::iter::successors;
use std::path::PathBuf;

use semver::Version;

use super::Mod;

/// Why each mod that wants to be active is not, by its folder.
pub type Skipped = BTreeMap<PathBuf, String>;

/// The active mods from first to last: each after those that it needs or names in `after`, and otherwise by name.
/// Those in `skipped` are left out, and those that cannot be placed are added to it.
pub fn put_in_order<'m>(all: &[&'m Mod], plugins: &BTreeMap<String, Version>, skipped: &mut Skipped) -> Vec<&'m Mod> {
    let mut open: Vec<&Mod> =
        all.iter().copied().filter(|it| it.is_active && !skipped.contains_key(&it.folder)).collect();
    open.sort_by_key(|it| (&it.name, &it.folder));
    open.dedup_by(|later, first| {
        let why = || format!("{} has its name already; rename or remove one of the two", first.folder.display());
        later.name == first.name && skipped.insert(later.folder.clone(), why()).is_none()
    });
    let mut order: Vec<&Mod> = Vec::new();
    while !open.is_empty() {
        let awaited = |place: usize| {
            let this = open[place];
            let mut names = this.needs.iter().map(|need| need.name()).chain(this.after.iter().map(String::as_str));
            // A mod that extends one of the game's plugins may have that plugin's name.
            names.find_map(|name| open.iter().position(|it| it.is_called(name) && it.folder != this.folder))
        };
        let Some(place) = (0..open.len()).find(|&place| awaited(place).is_none()) else {
            // Each waits for another, so a walk as long as their number ends within a cycle.
            let walk = successors(Some(0), |&place| awaited(place)).skip(open.len()).take(open.len());
            for (this, other) in walk.filter_map(|place| Some((open[place], open[awaited(place)?]))) {
                let why = format!("it comes after `{}`, and `needs` and `after` lead round in a cycle", other.name);
                skipped.insert(this.folder.clone(), why);
            }
            open.retain(|it| !skipped.contains_key(&it.folder));
            continue;
        };
        let next = open.remove(place);
        match lack(next, all, &order, plugins) {
            Some(why) => _ = skipped.insert(next.folder.clone(), why),
            None => order.push(next),
        }
    }
    order
}

fn lack(this: &Mod, all: &[&Mod], active: &[&Mod], plugins: &BTreeMap<String, Version>) -> Option<String> {
    this.needs.iter().find_map(|need| {
        let name = need.name();
        let is_another = |it: &&&Mod| it.is_called(name) && it.folder != this.folder;
        match active.iter().find(is_another).map(|it| &it.version).or(plugins.get(name)) {
            Some(version) if need.accepts(version) => None,
            Some(version) => Some(format!("it needs `{need}`, and the one here is {version}; update one of the two")),
            None if all.iter().any(|it| is_another(&it)) => {
                Some(format!("it needs the mod `{name}`, which is not active"))
            }
            None => Some(format!("it needs `{need}`, and the game has no such mod or plugin; add it")),
        }
    })
}
