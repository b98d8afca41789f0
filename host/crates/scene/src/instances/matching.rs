//! Matches the objects of an edited file to those of its previous version.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::template::{ObjectSpec, Origin, Template};

/// The properties by which objects are matched.
#[derive(PartialEq)]
pub struct Identity<'a> {
    pub name: &'a str,
    pub owner: Option<usize>,
    pub content: u64,
}

impl<'a> Identity<'a> {
    pub fn of(spec: &'a ObjectSpec) -> Self {
        Self { name: &spec.name, owner: spec.owner, content: spec.content() }
    }

    pub fn preferring_id(spec: &'a ObjectSpec) -> Self {
        Self { name: spec.id.as_deref().unwrap_or(&spec.name), ..Self::of(spec) }
    }
}

/// Like [`match_objects`], after a change by the editor, which knows which object is which.
pub fn match_blocks(old: &Template, new: &Template) -> Vec<Option<usize>> {
    fn members(template: &Template, place: usize) -> Vec<Identity<'_>> {
        let Origin { index, .. } = template.origins[place];
        let end = template.origins.get(place + 1).map_or(template.objects.len(), |next| next.index);
        let specs = template.objects[index..end].iter().filter(|spec| spec.saved_content.is_none());
        specs.map(|spec| Identity { owner: spec.owner.map(|owner| owner - index), ..Identity::of(spec) }).collect()
    }
    let places: HashMap<_, usize> = old.origins.iter().map(|origin| origin.block).zip(0..).collect();
    let mut pairs = vec![None; new.objects.len()];
    for (place, origin) in new.origins.iter().enumerate() {
        let Some(&old_place) = places.get(&origin.block) else { continue };
        let (olds, news, start) = (members(old, old_place), members(new, place), old.origins[old_place].index);
        let is_alike = olds.iter().map(|it| it.name).skip(1).eq(news.iter().map(|it| it.name).skip(1));
        let within = if is_alike { (0..news.len()).map(Some).collect() } else { match_objects(&olds, &news, true) };
        (pairs[origin.index..].iter_mut().zip(within)).for_each(|(pair, it)| *pair = it.map(|it| start + it));
    }
    pairs
}

/// Returns, for each new object, the index of the old object that it matches.
///
/// Objects match only within the same prefab instance: first the unchanged ones, then those with the same name in file
/// order, and then those that were only renamed. The roots of a prefab always match.
pub fn match_objects(old: &[Identity<'_>], new: &[Identity<'_>], is_prefab: bool) -> Vec<Option<usize>> {
    if old == new {
        return (0..new.len()).map(Some).collect();
    }
    let (mut old_groups, mut new_groups) = (by_owner(old), by_owner(new));
    let mut pairs = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    let mut owners = vec![(None, None)];
    if is_prefab && !old.is_empty() && !new.is_empty() {
        (pairs[0], is_taken[0]) = (Some(0), true);
        owners.push((Some(0), Some(0)));
    }
    while let Some((old_owner, new_owner)) = owners.pop() {
        let Some((olds, news)) = old_groups.remove(&old_owner).zip(new_groups.remove(&new_owner)) else { continue };
        for (by_name, by_content) in [(true, true), (true, false), (false, true)] {
            let key = |all: &[Identity<'_>], index: usize| {
                (by_name.then(|| all[index].name.to_owned()), by_content.then_some(all[index].content))
            };
            let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::default();
            for &index in olds.iter().filter(|&&index| !is_taken[index]) {
                waiting.entry(key(old, index)).or_default().push_back(index);
            }
            for &index in &news {
                if pairs[index].is_none()
                    && let Some(partner) = waiting.get_mut(&key(new, index)).and_then(VecDeque::pop_front)
                {
                    (pairs[index], is_taken[partner]) = (Some(partner), true);
                    owners.push((Some(partner), Some(index)));
                }
            }
        }
    }
    pairs
}

fn by_owner(all: &[Identity<'_>]) -> HashMap<Option<usize>, Vec<usize>> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::default();
    all.iter().enumerate().for_each(|(index, identity)| groups.entry(identity.owner).or_default().push(index));
    groups
}
