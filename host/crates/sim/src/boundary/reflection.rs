//! The capability for using types by name.

use kumiki::Object;
use kumiki::abi::access::{BY_GUARD, READ, RESOURCES};
use kumiki::abi::manifest::Class;
use kumiki::abi::reflection::Reflection;
use kumiki::abi::{RawContext, Sink, Slice, Status, Text};
use kumiki::value::{Reader, Schema, to_bytes};
use kumiki_base::{diagnostic, did_you_mean};
use kumiki_world::TypeKey;
use kumiki_world::values::conform_strictly;

use super::attempt;
use crate::{AccessError, Command, Simulation};

pub static TABLE: Reflection = Reflection { components, schema, get, add, patch, remove };

extern "C" fn components(cx: &RawContext, object: Object, mut out: Sink<'_>) -> Status {
    attempt(cx, |Simulation { world, .. }| {
        world.layer_of(object).ok_or(AccessError::Dead)?;
        let loaded = world.types_of(object).into_iter().map(|ty| &world.types[ty]).filter(|store| !store.is_absent());
        out.append(&to_bytes(&loaded.map(|store| store.name.clone()).collect::<Vec<_>>()));
        Ok(())
    })
}

extern "C" fn schema(cx: &RawContext, name: Text<'_>, mut out: Sink<'_>) -> Status {
    attempt(cx, |sim| {
        let ty = sim.loaded_type(&[Class::Component, Class::Resource, Class::Message], name.get())?;
        out.append(&to_bytes(&sim.world.types[ty].definition().schema));
        Ok(())
    })
}

extern "C" fn get(cx: &RawContext, object: Object, name: Text<'_>, mut out: Sink<'_>) -> Status {
    attempt(cx, |sim| {
        let ty = sim.loaded_type(&[class_on(object)], name.get())?;
        if object != RESOURCES && !sim.world.objects.is_alive(object) {
            return Err(AccessError::Dead);
        }
        sim.check_borrow(ty, object, (READ, BY_GUARD))?;
        let value = sim.world.value(object, ty).ok_or(AccessError::Missing(object, ty))?;
        out.append(&to_bytes(&sim.world.note_fault(ty, value).ok_or(AccessError::Fault(ty))?));
        Ok(())
    })
}

extern "C" fn add(cx: &RawContext, object: Object, name: Text<'_>, value: Slice<'_, u8>) -> Status {
    attempt(cx, |sim| {
        let (ty, encoded) = sim.fitted(Class::Component, name.get(), value.get())?;
        let staged = sim.world.stage(ty, &encoded);
        let staged = sim.world.note_fault(ty, staged).ok_or(AccessError::Fault(ty))?;
        sim.enqueue(sim.caller(), Command::Add(object, staged));
        Ok(())
    })
}

extern "C" fn patch(cx: &RawContext, object: Object, name: Text<'_>, value: Slice<'_, u8>) -> Status {
    attempt(cx, |sim| {
        let (ty, encoded) = sim.fitted(class_on(object), name.get(), value.get())?;
        sim.enqueue(sim.caller(), Command::Assign(object, ty, encoded.into()));
        Ok(())
    })
}

extern "C" fn remove(cx: &RawContext, object: Object, name: Text<'_>) -> Status {
    attempt(cx, |sim| {
        let ty = sim.loaded_type(&[Class::Component], name.get())?;
        sim.enqueue(sim.caller(), Command::Remove(object, ty));
        Ok(())
    })
}

fn class_on(holder: Object) -> Class {
    if holder == RESOURCES { Class::Resource } else { Class::Component }
}

impl Simulation {
    fn loaded_type(&mut self, classes: &[Class], name: &str) -> Result<TypeKey, AccessError> {
        let types = &self.world.types;
        if let Some(ty) = classes.iter().filter_map(|&class| types.find(class, name)).find(|&ty| !types[ty].is_absent())
        {
            return Ok(ty);
        }
        let noun = if let [only] = classes { format!("{only:?}").to_lowercase() } else { "type".to_owned() };
        let hint = did_you_mean(name, classes.iter().flat_map(|&class| types.loaded_names(class)));
        Err(self.fail_with_message(diagnostic!("no loaded plugin has a {noun} `{name}`").help(hint)))
    }

    /// The type, and the value converted to it.
    fn fitted(&mut self, class: Class, name: &str, encoded: &[u8]) -> Result<(TypeKey, Vec<u8>), AccessError> {
        let ty = self.loaded_type(&[class], name)?;
        let schema = &self.world.types[ty].definition().schema;
        let value = conform_strictly(Reader::new(encoded).read_new(), schema, Schema::ROOT, &self.world, name);
        value.map(|value| (ty, to_bytes(&value))).map_err(|error| self.fail_with_message(error))
    }
}
