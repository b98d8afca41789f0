//! Reads the components of one `[[object]]`.

use std::collections::BTreeSet;

use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki_assets::{Checker, from_toml, offset_of};
use kumiki_base::{Diagnostic, diagnostic, did_you_mean, nearest};
use kumiki_sim::OBJECT_KEYS;
use kumiki_world::values::{Names, overlay};
use kumiki_world::{Builtins, World};
use toml_edit::{Item, TableLike};

use super::{ComponentSpec, ObjectSpec};

/// These two are also names that a plugin can have, whose key then holds a table.
const DISABLED: &str = "disabled";
pub const ID: &str = "id";

pub struct ComponentReader<'a> {
    world: &'a World,
    names: &'a dyn Names,
    absent_types: BTreeSet<String>,
    /// Each absent type, and a warning about it.
    pub absent: Vec<(String, Diagnostic)>,
}

/// A component's location in the file: under `key` in `table`.
struct Written<'t> {
    type_name: String,
    table: &'t dyn TableLike,
    key: &'t str,
}

impl<'a> ComponentReader<'a> {
    pub fn new(world: &'a World, names: &'a dyn Names) -> Self {
        Self { world, names, absent_types: BTreeSet::new(), absent: Vec::new() }
    }

    /// Applies the table's values to the object, and adds a `Transform` if it has none. Ignores the keys in `others`.
    pub fn read(&mut self, checker: &mut Checker<'_>, table: &dyn TableLike, others: &[&str], object: &mut ObjectSpec) {
        let mut written = self.find_components(checker, table, others);
        written.sort_by_key(|written| offset_of(written.table, written.key));
        for written in &written {
            let (name, given) = self.read_one(checker, written);
            match object.components.iter_mut().find(|component| component.type_name == name) {
                Some(component) => {
                    let mut value = component.value();
                    overlay(&mut value, given);
                    *component = ComponentSpec::new(name, value);
                }
                None => object.components.push(ComponentSpec::new(name, given)),
            }
        }
        let transform = &self.world.types[Builtins::TRANSFORM].name;
        if object.component(transform).is_none() {
            object.components.insert(0, ComponentSpec::new(transform.clone(), Value::Keep));
        }
        object.active = checker.get(table, "active").unwrap_or(object.active);
        let is_list = table.get(DISABLED).is_some_and(|item| !item.is_table_like());
        let Some(listed) = is_list.then(|| checker.get::<Vec<String>>(table, DISABLED)).flatten() else { return };
        object.disabled = listed.iter().map(|name| self.current_name(name)).collect();
        for name in object.disabled.iter().filter(|name| object.component(name).is_none()) {
            let hint = did_you_mean(name, object.components.iter().map(|component| component.type_name.as_str()));
            checker.error(offset_of(table, DISABLED), diagnostic!("the object has no `{name}` to disable").help(hint));
        }
    }

    fn find_components<'t>(
        &self,
        checker: &mut Checker<'_>,
        object: &'t dyn TableLike,
        others: &[&str],
    ) -> Vec<Written<'t>> {
        let mut found = Vec::new();
        for (key, item) in object.iter().filter(|(key, _)| !key.starts_with('/') && !others.contains(key)) {
            if OBJECT_KEYS.contains(&key) || ([DISABLED, ID].contains(&key) && !item.is_table_like()) {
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
            } else if matches!(key, "children" | "child") {
                checker.error(
                    offset_of(object, key),
                    diagnostic!("write each child as an `[[object]]` of its own, with a `parent`"),
                );
            } else {
                checker.unknown_key(
                    object,
                    key,
                    self.world.types.loaded_names(Class::Component).chain(OBJECT_KEYS).chain([DISABLED, ID]),
                );
            }
        }
        found
    }

    /// The table of types under a key that names a plugin. If the plugin is not loaded, capitalized type names are what
    /// distinguish the key from a misspelled built-in component.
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
            let hint = near.map(|near| format!("did you mean `{near}`?")).unwrap_or_default();
            let warning =
                diagnostic!("no loaded plugin has a component `{name}`, so its data is kept until one does").help(hint);
            self.absent.push((name.clone(), checker.source.locate(checker.in_file(offset_of(*table, key)), warning)));
        }
        (name, table.get(key).map(from_toml).unwrap_or_default())
    }

    fn is_loaded(&self, name: &str) -> bool {
        self.world.types.find(Class::Component, name).is_some_and(|ty| !self.world.types[ty].is_absent())
    }

    /// A scene may still use a type's former name.
    fn current_name(&self, name: &str) -> String {
        self.world.types.find(Class::Component, name).map_or(name, |ty| &self.world.types[ty].name).to_owned()
    }
}
