//! Reading, writing and comparing one field, for scripts.

use kumiki::Object;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::{NodeId, Schema, Value};
use kumiki_base::{Result, diagnostic, did_you_mean};
use kumiki_world::values::{Names, conform_strictly, descend, from_json, nearly_equal, overlay, to_json};
use kumiki_world::{TypeKey, World};
use serde_json::Value as Json;

use crate::Edit;

/// A field, as a script names it: `OBJECT TYPE.FIELD`.
pub struct Target<'a> {
    pub object: String,
    pub path: &'a str,
}

/// The component or resource that a target names, and the path within it.
pub struct Found<'a> {
    pub holder: Object,
    pub ty: TypeKey,
    pub value: Value,
    pub path: Vec<&'a str>,
}

impl<'a> Found<'a> {
    /// `-` in place of an object means the resources.
    pub fn new(world: &World, target: &Target<'a>) -> Result<Self> {
        let (holder, class) = match target.object.as_str() {
            "-" => (RESOURCES, Class::Resource),
            name => (world.object_named(name)?, Class::Component),
        };
        let steps: Vec<&str> = target.path.split('.').collect();
        let found = (1..=steps.len().min(2)).find_map(|len| {
            let ty = world.types.find(class, &steps[..len].join("."))?;
            Some((ty, world.value(holder, ty)?, steps[len..].to_vec()))
        });
        let Some((ty, value, path)) = found else {
            let is_builtin = steps[0].starts_with(char::is_uppercase);
            let name = steps[..steps.len().min(if is_builtin { 1 } else { 2 })].join(".");
            let hint = did_you_mean(&name, world.types_of(holder).into_iter().map(|ty| world.types[ty].name.as_str()));
            let holder = if holder == RESOURCES { "the game".to_owned() } else { world.describe(holder) };
            return Err(diagnostic!("{holder} has no `{name}`").help(hint));
        };
        let value = value.map_err(|failure| diagnostic!("`{}` panicked {failure}", world.types[ty].name))?;
        Ok(Self { holder, ty, value, path })
    }

    fn visit<R>(&mut self, world: &World, visit: impl FnOnce(&mut Value, &Schema, NodeId) -> Result<R>) -> Result<R> {
        let store = &world.types[self.ty];
        descend(&mut self.value, &store.definition().schema, &store.name, &self.path, visit)
    }
}

pub fn show(world: &World, value: &Value) -> Json {
    to_json(value, &|handle| world.name_in(handle))
}

pub fn get(world: &World, target: &Target<'_>) -> Result<Json> {
    Found::new(world, target)?.visit(world, |value, _, _| Ok(show(world, value)))
}

pub fn set(world: &World, target: &Target<'_>, json: &Json) -> Result<Edit> {
    let mut found = Found::new(world, target)?;
    found.visit(world, |value, schema, node| {
        overlay(value, conform_strictly(from_json(json), schema, node, world, target.path)?);
        Ok(())
    })?;
    // Assign only this field, so that state which the other fields do not serialize is not reset.
    if let (Value::Record(fields), Some(first), false) =
        (&mut found.value, found.path.first(), world.types[found.ty].is_absent())
    {
        fields.retain(|(name, _)| name == first);
    }
    Ok(Edit::Assign { object: found.holder, ty: world.types[found.ty].name.clone(), value: found.value })
}

/// The target's path is the name of a message, and `-` in place of an object means a broadcast.
pub fn send(world: &World, Target { object, path: name }: &Target<'_>, json: &Json) -> Result<Edit> {
    let ty = world.types.find(Class::Message, name).filter(|&ty| !world.types[ty].is_absent()).ok_or_else(|| {
        diagnostic!("there is no message `{name}`").help(did_you_mean(name, world.types.loaded_names(Class::Message)))
    })?;
    let value = conform_strictly(from_json(json), &world.types[ty].definition().schema, Schema::ROOT, world, name)?;
    let object = (object != "-").then(|| world.object_named(object)).transpose()?;
    Ok(Edit::Send { object, ty: world.types[ty].name.clone(), value })
}

pub fn expect(world: &World, target: &Target<'_>, json: &Json) -> Result<()> {
    Found::new(world, target)?.visit(world, |value, schema, node| {
        let (shown, written) = (show(world, value), from_json(json));
        // The output of `get` always passes. Fitting to the type also accepts other notations of a rotation or a color.
        if nearly_equal(&from_json(&shown), &written) {
            return Ok(());
        }
        let mismatch = diagnostic!("{} of `{}` is {shown}, not {json}", target.path, target.object);
        match conform_strictly(written, schema, node, world, target.path) {
            Ok(expected) if nearly_equal(value, &expected) => Ok(()),
            Ok(_) => Err(mismatch),
            Err(mistake) => Err(diagnostic!("{mismatch}: {mistake}")),
        }
    })
}
