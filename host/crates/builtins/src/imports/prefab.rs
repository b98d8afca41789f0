//! Writes an imported prefab as TOML, so that it is read, nested and overridden like any other.

use std::fmt::Write;

use kumiki::{Object, PrefabObject, Value};
use kumiki_assets::Source;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_scene::documents::{TomlValue, to_toml};
use kumiki_scene::template::PREFAB_OBJECT_LIMIT;
use kumiki_world::values::overlay;

/// `file` is the path to show in messages.
pub fn source(objects: Vec<PrefabObject>, file: &str) -> Result<Source> {
    let (mut text, count) = (String::new(), objects.len());
    if !(1..=PREFAB_OBJECT_LIMIT).contains(&count) {
        return Err(diagnostic!("it has {count} objects, and a prefab has 1 to {PREFAB_OBJECT_LIMIT}"));
    }
    for (index, object) in objects.into_iter().enumerate() {
        let name = object.name.clone();
        write_object(&mut text, object, index, count).context(format_args!("the object {name:?}"))?;
    }
    Source::imported(file.as_ref(), text)
}

fn write_object(text: &mut String, object: PrefabObject, index: usize, count: usize) -> Result<()> {
    let PrefabObject { name, parent, prefab, inactive, components } = object;
    writeln!(text, "[[object]]\nname = {}", TomlValue::Text(name))?;
    if parent >= count {
        return Err(diagnostic!("its parent is {parent}, but there are only {count} objects"));
    } else if index > 0 {
        writeln!(text, "parent = {parent}")?;
    }
    if !prefab.is_empty() {
        writeln!(text, "prefab = {}", TomlValue::Text(prefab))?;
    }
    if inactive {
        writeln!(text, "active = false")?;
    }
    let mut merged: Vec<(String, Value)> = Vec::new();
    for (name, value) in components {
        match merged.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => overlay(known, value),
            None => merged.push((name, value)),
        }
    }
    let name_of = |handle: &Value| match *handle {
        Value::Object(Object::NONE) | Value::Layer(kumiki::Layer::NONE) => Ok(None),
        _ => Err(diagnostic!("a prefab cannot hold a handle").help("give the name of the object or the layer")),
    };
    for (name, value) in merged {
        let value = to_toml(&value, &name_of).context(format_args!("`{name}`"))?;
        writeln!(text, "{} = {}", TomlValue::Text(name), value.unwrap_or(TomlValue::Table(Vec::new())))?;
    }
    Ok(())
}
