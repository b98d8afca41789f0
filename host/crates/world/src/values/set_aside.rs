//! The parts of a stored value that do not fit its type, and merging them back into the live value.

use std::collections::VecDeque;

use foldhash::HashMap;
use kumiki::value::{Value, to_bytes};

use super::nearly_equal;

/// The difference between a stored value and its migrated version. Both omit the fields in which they agree.
#[derive(Clone)]
pub struct SetAside {
    stored: Value,
    /// The migrated value, with defaults standing in for what did not fit.
    fitted: Value,
}

impl SetAside {
    /// Returns `None` if `fitted` has all of `stored`.
    pub fn between(mut stored: Value, mut fitted: Value) -> Option<Self> {
        (!prune(&mut stored, &mut fitted)).then_some(Self { stored, fitted })
    }

    /// Whether only whole fields are set aside, which no write to the live value can displace.
    pub fn is_safe(&self) -> bool {
        matches!(&self.stored, Value::Record(fields) if fields.iter().all(|(name, _)| self.fitted.field(name).is_none()))
    }

    /// Merges the set-aside parts into `live`. Where gameplay has overwritten a part's stand-in, the live value wins
    /// and the part's path is added to `lost`.
    pub fn put_back(&self, live: Value, lost: &mut Vec<String>) -> Value {
        put_back(&self.stored, &self.fitted, live, "", lost)
    }

    /// Removes the fields that were added while another was set aside, if they still have their defaults. They are
    /// probably a typo or a rename, and would hide the old value from a later build that uses `was`.
    pub fn forget_new_defaults(&self, value: &mut Value) {
        fn forget(stored: &Value, fitted: &Value, value: &mut Value) {
            let (Value::Record(old), Value::Record(fields)) = (stored, value) else { return };
            let has_lost_one = old.iter().any(|(name, _)| fitted.field(name).is_none());
            fields.retain_mut(|(name, value)| match (stored.field(name), fitted.field(name)) {
                (None, Some(default)) => !(has_lost_one && is_same(default, value)),
                (stored, fitted) => {
                    stored.zip(fitted).into_iter().for_each(|(stored, fitted)| forget(stored, fitted, value));
                    true
                }
            });
        }
        forget(&self.stored, &self.fitted, value);
    }
}

/// Equality under which NaN equals itself.
fn is_same(left: &Value, right: &Value) -> bool {
    left == right || to_bytes(left) == to_bytes(right)
}

/// Removes the fields in which the two agree. Returns whether `fitted` has all of `stored`.
fn prune(stored: &mut Value, fitted: &mut Value) -> bool {
    let (Value::Record(old), Value::Record(new)) = (&mut *stored, &mut *fitted) else { return covers(fitted, stored) };
    old.retain_mut(|(name, old)| {
        let Some(place) = new.iter().position(|(known, _)| known == name) else { return true };
        let is_covered = prune(old, &mut new[place].1);
        if is_covered {
            new.remove(place);
        }
        !is_covered
    });
    old.is_empty()
}

/// Whether `fitted` differs from `stored` only by additions.
fn covers(fitted: &Value, stored: &Value) -> bool {
    match (fitted, stored) {
        (_, Value::Keep) => true,
        (Value::Record(_), Value::Record(old)) => {
            old.iter().all(|(name, old)| fitted.field(name).is_some_and(|new| covers(new, old)))
        }
        (Value::List(new), Value::List(old)) => {
            new.len() >= old.len() && new.iter().zip(old).all(|(new, old)| covers(new, old))
        }
        (Value::Map(new), Value::Map(old)) => {
            new.len() == old.len()
                && new.iter().zip(old).all(|(new, old)| covers(&new.0, &old.0) && covers(&new.1, &old.1))
        }
        (Value::Option(Some(new)), Value::Option(Some(old))) => covers(new, old),
        (Value::Variant(is, new), Value::Variant(was, old)) => is == was && covers(new, old),
        _ => is_same(fitted, stored),
    }
}

fn put_back(stored: &Value, fitted: &Value, live: Value, path: &str, lost: &mut Vec<String>) -> Value {
    match (stored, fitted, live) {
        (_, _, live) if covers(fitted, stored) => live,
        (Value::Record(old), Value::Record(_), Value::Record(live)) => {
            let mut fields = Vec::with_capacity(live.len() + old.len());
            for (name, value) in live {
                let value = match stored.field(&name).zip(fitted.field(&name)) {
                    Some((stored, fitted)) => put_back(stored, fitted, value, &format!("{path}.{name}"), lost),
                    None => value,
                };
                fields.push((name, value));
            }
            fields.extend(old.iter().filter(|(name, _)| fitted.field(name).is_none()).cloned());
            Value::Record(fields)
        }
        (Value::Option(Some(stored)), Value::Option(Some(fitted)), Value::Option(Some(live))) => {
            Value::Option(Some(Box::new(put_back(stored, fitted, *live, path, lost))))
        }
        (Value::Variant(was, stored), Value::Variant(made, fitted), Value::Variant(is, live))
            if *was == is && *made == is =>
        {
            Value::Variant(is, Box::new(put_back(stored, fitted, *live, path, lost)))
        }
        (Value::Map(stored), Value::Map(fitted), Value::Map(live)) => {
            let by_key = |entries: &'_ [(Value, Value)]| -> HashMap<Vec<u8>, usize> {
                entries.iter().enumerate().map(|(place, (key, _))| (to_bytes(key), place)).collect()
            };
            let (old, made) = (by_key(stored), by_key(fitted));
            let entries =
                live.into_iter().map(|(key, value)| match old.get(&to_bytes(&key)).zip(made.get(&to_bytes(&key))) {
                    Some((&old, &made)) => (key, put_back(&stored[old].1, &fitted[made].1, value, path, lost)),
                    None => (key, value),
                });
            let unplaced = stored.iter().filter(|(key, _)| !made.contains_key(&to_bytes(key))).cloned();
            Value::Map(entries.chain(unplaced).collect())
        }
        (Value::List(stored), Value::List(fitted), Value::List(live)) => {
            Value::List(put_back_items(stored, fitted, live, path, lost))
        }
        (_, _, live) if is_same(fitted, &live) => stored.clone(),
        (_, _, live) => {
            // Rounding does not count as a loss once the number has changed anyway.
            lost.extend((!nearly_equal(stored, fitted)).then(|| path.to_owned()));
            live
        }
    }
}

/// An item's stand-in is matched wherever it moved. A changed stand-in is not, because it may be a different item.
fn put_back_items(
    stored: &[Value],
    fitted: &[Value],
    mut live: Vec<Value>,
    path: &str,
    lost: &mut Vec<String>,
) -> Vec<Value> {
    // A set sorts and deduplicates its items, so an item that did fit may be at a different index.
    let is_in_place =
        |place: usize| fitted.get(place).zip(stored.get(place)).is_some_and(|(new, old)| covers(new, old));
    let mut stand_ins: Vec<Option<&Value>> =
        (0..).zip(fitted).map(|(place, item)| (!is_in_place(place)).then_some(item)).collect();
    let mut places = index(stand_ins.iter().copied());
    let mut has_moved = |item: &Value| take(&mut places, item).map(|place| stand_ins[place] = None).is_some();
    let unfit: Vec<&Value> =
        (0..).zip(stored).filter(|&(place, item)| !is_in_place(place) && !has_moved(item)).map(|it| it.1).collect();

    let is_unmoved =
        |place: usize| live.get(place).zip(fitted.get(place)).is_some_and(|(live, made)| is_same(live, made));
    let unmoved: Vec<bool> = (0..live.len().max(fitted.len())).map(is_unmoved).collect();
    let mut places = index(live.iter().zip(&unmoved).map(|(item, &is_unmoved)| (!is_unmoved).then_some(item)));
    let mut stand_ins = (0..).zip(stand_ins).filter_map(|(place, item)| Some((place, item?)));
    for item in unfit {
        let Some((place, stand_in)) = stand_ins.next() else {
            live.push(item.clone());
            continue;
        };
        match Some(place).filter(|&place: &usize| unmoved[place]).or_else(|| take(&mut places, stand_in)) {
            Some(place) => live[place] = put_back(item, stand_in, std::mem::take(&mut live[place]), path, lost),
            None => lost.extend((!nearly_equal(item, stand_in)).then(|| path.to_owned())),
        }
    }
    live
}

/// The indices of items, keyed by their encoding.
type Places = HashMap<Vec<u8>, VecDeque<usize>>;

fn index<'a>(items: impl Iterator<Item = Option<&'a Value>>) -> Places {
    let mut places = Places::default();
    for (place, item) in items.enumerate() {
        item.into_iter().for_each(|item| places.entry(to_bytes(item)).or_default().push_back(place));
    }
    places
}

fn take(places: &mut Places, item: &Value) -> Option<usize> {
    places.get_mut(&to_bytes(item))?.pop_front()
}
