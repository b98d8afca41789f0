//! The components of one `[[object]]`.

use std::collections::BTreeSet;

use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use toml_edit::{Item, TableLike};

use super::OBJECT_KEYS;
use super::source::{Checker, offset_of};
use crate::problems::{did_you_mean, nearest};
use crate::values::{Names, from_toml};
use crate::world::{Builtins, World};

const DISABLED: &str = "disabled";

pub struct ComponentReader<'a> {
    world: &'a World,
    names: &'a dyn Names,
    absent_types: BTreeSet<String>,
    /// One for each absent type.
    pub warnings: Vec<String>,
}

/// A component as it is written: under `key` in `table`.
struct Written<'t> {
    type_name: String,
    table: &'t dyn TableLike,
    key: &'t str,
}

impl<'a> ComponentReader<'a> {
    pub fn new(world: &'a World, names: &'a dyn Names) -> Self {
        Self { world, names, absent_types: BTreeSet::new(), warnings: Vec::new() }
    }

    /// The object's components in the order written, always with a `Transform`, and the names of the disabled ones.
    pub fn read(&mut self, checker: &mut Checker<'_>, object: &dyn TableLike) -> (Vec<(String, Value)>, Vec<String>) {
        let mut written = self.find_components(checker, object);
        written.sort_by_key(|written| offset_of(written.table, written.key));
        let mut components: Vec<(String, Value)> =
            written.iter().map(|written| self.read_one(checker, written)).collect();
        let transform = &self.world.types[Builtins::TRANSFORM].name;
        if !components.iter().any(|(name, _)| name == transform) {
            components.insert(0, (transform.clone(), Value::Keep));
        }
        let is_list = object.get(DISABLED).is_some_and(|item| !item.is_table_like());
        let listed = if is_list { checker.get::<Vec<String>>(object, DISABLED) } else { None };
        let disabled: Vec<String> = listed.into_iter().flatten().map(|name| self.current_name(&name)).collect();
        for name in disabled.iter().filter(|&name| !components.iter().any(|(known, _)| known == name)) {
            let hint = did_you_mean(name, components.iter().map(|(known, _)| known.as_str()));
            checker.error(offset_of(object, DISABLED), format_args!("the object has no `{name}` to disable{hint}"));
        }
        (components, disabled)
    }

    fn find_components<'t>(&self, checker: &mut Checker<'_>, object: &'t dyn TableLike) -> Vec<Written<'t>> {
        let mut found = Vec::new();
        for (key, item) in object.iter() {
            if key == "prefab" {
                checker.error(offset_of(object, key), "this engine has no prefabs; write the object's components here");
            } else if OBJECT_KEYS.contains(&key) || (key == DISABLED && !item.is_table_like()) {
                continue;
            } else if key.contains('.') || self.is_loaded(key) {
                found.push(Written { type_name: key.replace('-', "_"), table: object, key });
            } else if let Some(types) = self.as_plugin(key, item) {
                let plugin = key.replace('-', "_");
                found.extend(types.iter().map(|(key, _)| Written {
                    type_name: format!("{plugin}.{key}"),
                    table: types,
                    key,
                }));
            } else {
                checker.unknown_key(
                    object,
                    key,
                    self.world.types.loaded_names(Class::Component).chain(OBJECT_KEYS).chain([DISABLED]),
                );
            }
        }
        found
    }

    /// The types under a key that names a plugin. For a plugin that is not loaded, it is the types' capital letters
    /// that tell it from a misspelled built-in component.
    fn as_plugin<'t>(&self, key: &str, item: &'t Item) -> Option<&'t dyn TableLike> {
        let types = item.as_table_like()?;
        let is_loaded = self
            .world
            .types
            .loaded_names(Class::Component)
            .any(|name| name.split_once('.').is_some_and(|(plugin, _)| plugin == key));
        let has_type_names = !types.is_empty() && types.iter().all(|(name, _)| name.starts_with(char::is_uppercase));
        (is_loaded || has_type_names).then_some(types)
    }

    fn read_one(
        &mut self,
        checker: &mut Checker<'_>,
        Written { type_name, table, key }: &Written<'_>,
    ) -> (String, Value) {
        let name = self.current_name(type_name);
        if let Some(ty) = self.world.types.find(Class::Component, &name).filter(|&ty| !self.world.types[ty].is_absent())
        {
            let value = checker.value(*table, key, &name, &self.world.types[ty].definition().schema, self.names);
            return (name, value);
        }
        if self.absent_types.insert(name.clone()) {
            let near = nearest(&name, self.world.types.loaded_names(Class::Component));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let place = checker.source.place(offset_of(*table, key));
            self.warnings
                .push(format!("{place}: no loaded plugin has a component `{name}`, so its data waits for one{hint}"));
        }
        (name, table.get(key).map(from_toml).unwrap_or_default())
    }

    fn is_loaded(&self, name: &str) -> bool {
        self.world.types.find(Class::Component, name).is_some_and(|ty| !self.world.types[ty].is_absent())
    }

    /// A scene may still use a name that the type had before.
    fn current_name(&self, name: &str) -> String {
        self.world.types.find(Class::Component, name).map_or(name, |ty| &self.world.types[ty].name).to_owned()
    }
}
