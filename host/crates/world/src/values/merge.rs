//! Merging and diffing partial values, such as those of views and those in files.

use foldhash::HashSet;
use kumiki::value::{Value, to_bytes};

type MergeLists = fn(&[Value], &[Value], Vec<Value>) -> Vec<Value>;

/// Applies to `whole` the change from `before` to `after`, which are two states of a view of it.
///
/// Whatever the view lacks is preserved, also inside the items of lists and maps.
pub fn merge(whole: &Value, before: &Value, after: Value) -> Value {
    merge_with(whole, before, after, merge_items)
}

/// Merges the changes that two runs of the game made to `before`. On a conflict, `later` wins.
pub fn merge_concurrent(earlier: &Value, before: &Value, later: Value) -> Value {
    merge_with(earlier, before, later, merge_concurrent_items)
}

fn merge_with(whole: &Value, before: &Value, after: Value, lists: MergeLists) -> Value {
    if *before == after {
        return whole.clone();
    }
    if whole == before {
        return after;
    }
    match (whole, before, after) {
        (Value::Option(Some(whole)), Value::Option(Some(before)), Value::Option(Some(after))) => {
            Value::Option(Some(Box::new(merge_with(whole, before, *after, lists))))
        }
        (Value::Variant(name, whole), Value::Variant(was, before), Value::Variant(is, after))
            if *name == is && *was == is =>
        {
            Value::Variant(is, Box::new(merge_with(whole, before, *after, lists)))
        }
        (Value::Record(whole), Value::Record(before), Value::Record(after)) => {
            let is_unseen = |name: &String| !before.iter().chain(&after).any(|(seen, _)| seen == name);
            let unseen: Vec<_> = whole.iter().filter(|(name, _)| is_unseen(name)).cloned().collect();
            Value::Record(unseen.into_iter().chain(merge_entries(whole, before, after, lists)).collect())
        }
        (Value::Map(whole), Value::Map(before), Value::Map(after)) => {
            let keys: HashSet<Vec<u8>> = before.iter().chain(&after).map(|(key, _)| to_bytes(key)).collect();
            let unseen = whole.iter().filter(|(key, _)| !keys.contains(&to_bytes(key))).cloned();
            Value::Map(merge_entries(whole, before, after, lists).chain(unseen).collect())
        }
        (Value::List(whole), Value::List(before), Value::List(after)) => Value::List(lists(whole, before, after)),
        (_, _, after) => after,
    }
}

fn merge_entries<K: PartialEq>(
    whole: &[(K, Value)],
    before: &[(K, Value)],
    after: Vec<(K, Value)>,
    lists: MergeLists,
) -> impl Iterator<Item = (K, Value)> {
    /// Entries usually keep their index, so the search starts there.
    fn find<'a, K: PartialEq>(entries: &'a [(K, Value)], key: &K, place: usize) -> Option<&'a Value> {
        let (head, tail) = entries.split_at(place.min(entries.len()));
        tail.iter().chain(head.iter().rev()).find(|(known, _)| known == key).map(|(_, value)| value)
    }
    after.into_iter().enumerate().map(move |(place, (key, value))| {
        match find(whole, &key, place).zip(find(before, &key, place)) {
            Some((whole, before)) => (key, merge_with(whole, before, value, lists)),
            None => (key, value),
        }
    })
}

/// Keeps the items that the earlier run added. Also keeps those that it changed in place, provided the later run left
/// all of them alone. Mixing two sorted or shifted lists would produce one that neither run had.
fn merge_concurrent_items(earlier: &[Value], before: &[Value], mut later: Vec<Value>) -> Vec<Value> {
    if earlier.len() == before.len() {
        let changed = || (0..before.len()).filter(|&place| earlier[place] != before[place]);
        if changed().all(|place| later.get(place).is_some_and(|it| *it == before[place] || *it == earlier[place])) {
            changed().for_each(|place| later[place] = earlier[place].clone());
        }
    } else {
        let seen: HashSet<Vec<u8>> = before.iter().chain(&later).map(to_bytes).collect();
        later.extend(earlier.iter().filter(|item| !seen.contains(&to_bytes(*item))).cloned());
    }
    later
}

/// An unchanged item is matched wherever it moved. A changed one is assumed to still follow its predecessor.
fn merge_items(whole: &[Value], before: &[Value], after: Vec<Value>) -> Vec<Value> {
    if whole.len() != before.len() {
        return after;
    }
    let mut claimed = vec![false; before.len()];
    let mut next = 0;
    let mut sources = Vec::with_capacity(after.len());
    for item in &after {
        let source = (next..before.len()).chain(0..next).find(|&index| !claimed[index] && before[index] == *item);
        if let Some(index) = source {
            (claimed[index], next) = (true, index + 1);
        }
        sources.push(source);
    }
    next = 0;
    let merged = after.into_iter().zip(sources).map(|(item, source)| {
        let Some(index) = source.or((claimed.get(next) == Some(&false)).then_some(next)) else { return item };
        (claimed[index], next) = (true, index + 1);
        merge(&whole[index], &before[index], item)
    });
    merged.collect()
}

/// Writes `given` over `value`, keeping the fields that it leaves out.
pub fn overlay(value: &mut Value, given: Value) {
    match (value, given) {
        (_, Value::Keep) => {}
        (Value::Record(fields), Value::Record(given)) => {
            for (name, given) in given {
                match fields.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, field)) => overlay(field, given),
                    None => fields.push((name, given)),
                }
            }
        }
        (value, given) => *value = given,
    }
}

/// The overlay that turns `old` into `new`. A field that either one omits is taken from `default`.
pub fn difference(old: &Value, new: &Value, default: &Value) -> Value {
    let [old, new] = [old, new].map(|value| if *value == Value::Keep { default } else { value });
    let (Value::Record(old_fields), Value::Record(new_fields)) = (old, new) else {
        return if old == new { Value::Keep } else { new.clone() };
    };
    let names = new_fields.iter().chain(old_fields.iter().filter(|(name, _)| new.field(name).is_none()));
    let changed = names.map(|(name, _)| {
        let [old, new, default] = [old, new, default].map(|value| value.field(name).unwrap_or(&Value::Keep));
        (name.clone(), difference(old, new, default))
    });
    let changed: Vec<_> = changed.filter(|(_, value)| *value != Value::Keep).collect();
    if changed.is_empty() { Value::Keep } else { Value::Record(changed) }
}

pub fn for_each_leaf(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => for_each_leaf(inner, visit),
        Value::List(items) => items.iter_mut().for_each(|item| for_each_leaf(item, visit)),
        Value::Record(fields) => fields.iter_mut().for_each(|(_, field)| for_each_leaf(field, visit)),
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| for_each_leaf(part, visit))
        }
        leaf => visit(leaf),
    }
}
