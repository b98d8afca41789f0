//! Remembers the live field values that a file edit overwrote, so that undoing the edit restores them.

use std::collections::BTreeMap;

use kumiki::value::Value;
use kumiki::{Field, Object};

/// Field names here and in the type below are part of the save format.
#[derive(Clone, Default, Field)]
pub struct Replaced(BTreeMap<Object, Vec<ReplacedField>>);

#[derive(Clone, Default, Field)]
struct ReplacedField {
    /// The type's name, followed by the field names.
    path: Vec<String>,
    /// The file's value before the edit.
    given: Value,
    live: Value,
    /// What the edit wrote, or `None` if it removed the field. Once gameplay changes this, `live` is not restored.
    written: Option<Value>,
}

/// The old, new and live values of one component or field in a file edit.
#[derive(Clone, Copy)]
pub struct FieldEdit<'a> {
    pub old: &'a Value,
    pub new: &'a Value,
    pub live: &'a Value,
}

impl Replaced {
    /// Records the live values that `changes` will overwrite. Where `changes` undoes an earlier edit, makes it restore
    /// the recorded value instead.
    pub fn record_edit(&mut self, object: Object, path: &mut Vec<String>, changes: &mut Value, edit: FieldEdit<'_>) {
        if let (Value::Record(old), Value::Keep) = (edit.old, &*changes) {
            *changes = Value::Record(Vec::with_capacity(old.len()));
        }
        if let Value::Record(fields) = changes {
            // A field that is set aside has no default to write, but a later build may bring it back.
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
