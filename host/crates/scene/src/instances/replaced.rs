//! The values that play had given to fields when an edit of a file wrote over them, for an edit that undoes that one.

use std::collections::BTreeMap;

use kumiki::value::Value;
use kumiki::{Field, Object};

/// Field names here and in the type below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct Replaced(BTreeMap<Object, Vec<ReplacedField>>);

#[derive(Clone, Default, Field)]
struct ReplacedField {
    /// The type's name, and then those of the fields.
    path: Vec<String>,
    /// What the file said before the edit.
    given: Value,
    live: Value,
    /// What the edit wrote, unless it took the field out of the file. Once play has changed that, the edit is final.
    written: Option<Value>,
}

/// One component, or one field of it, in an edit.
#[derive(Clone, Copy)]
pub struct FieldEdit<'a> {
    pub old: &'a Value,
    pub new: &'a Value,
    pub live: &'a Value,
}

impl Replaced {
    /// Notes what `changes` will write over, and makes them give the live value back where they undo an earlier edit.
    pub fn record_edit(&mut self, object: Object, path: &mut Vec<String>, changes: &mut Value, edit: FieldEdit<'_>) {
        if let (Value::Record(old), Value::Keep) = (edit.old, &*changes) {
            *changes = Value::Record(Vec::with_capacity(old.len()));
        }
        if let Value::Record(fields) = changes {
            // A field that is set aside has no default to be written, but it may come back with another build.
            let old = if let Value::Record(old) = edit.old { &old[..] } else { &[] };
            for (name, _) in old.iter().filter(|(name, _)| edit.new.field(name).is_none()) {
                if fields.iter().all(|(known, _)| known != name) {
                    fields.push((name.clone(), Value::Keep));
                }
            }
            for (name, changes) in fields {
                let [old, new, live] = [edit.old, edit.new, edit.live].map(|it| it.field(name).unwrap_or(&Value::Keep));
                path.push(name.clone());
                self.record_edit(object, path, changes, FieldEdit { old, new, live });
                path.pop();
            }
            return;
        }
        let known = self.0.entry(object).or_default();
        let is_undone = |it: &ReplacedField| {
            it.path == *path && it.given == *edit.new && it.written.as_ref().is_none_or(|written| written == edit.live)
        };
        let is_untouched = |it: &&mut ReplacedField| it.path == *path && it.written.as_ref() == Some(edit.live);
        let written = (*edit.new != Value::Keep).then(|| changes.clone());
        if let Some(place) = known.iter().position(is_undone) {
            *changes = known.swap_remove(place).live;
        } else if let Some(earlier) = known.iter_mut().find(is_untouched) {
            earlier.written = written;
        } else if *edit.live != Value::Keep && edit.live != edit.old {
            known.retain(|it| it.path != *path || (it.written.is_none() && it.given != *edit.old));
            known.push(ReplacedField { path: path.clone(), given: edit.old.clone(), live: edit.live.clone(), written });
        }
    }

    pub fn retain(&mut self, keeps: impl Fn(&Object) -> bool) {
        self.0.retain(|object, fields| keeps(object) && !fields.is_empty());
    }
}
