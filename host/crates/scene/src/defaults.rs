//! Under `dev`, a changed `Default` reaches the values that still have the old one.

use std::collections::HashMap;

use kumiki::abi::manifest::Class;
use kumiki::value::Value;

use kumiki_sim::{Edit, Simulation};
use kumiki_world::{Owner, TypeKey};

use crate::Instances;

/// The default of each plugin's component and resource, as of the last call.
#[derive(Default)]
pub struct Defaults(HashMap<TypeKey, Value>);

impl Defaults {
    /// Returns the edits that it made.
    pub fn apply_changes(&mut self, simulation: &mut Simulation) -> Vec<Edit> {
        // The profile is a file too, and the player's.
        let types = simulation.world().types.iter().filter(|(_, store)| {
            matches!(store.definition().owner, Owner::Plugin(_)) && store.class != Class::Message && !store.is_profile
        });
        let mut edits = Vec::new();
        for ty in types.map(|(ty, _)| ty).collect::<Vec<_>>() {
            let new = simulation.world_mut().default_value(ty);
            let Some(old) = self.0.insert(ty, new.clone()).filter(|old| *old != new) else { continue };
            let (world, known) = (simulation.world(), edits.len());
            let name = &world.types[ty].name;
            let in_files = simulation.subsystem::<Instances>().file_values(name);
            for &object in world.types[ty].tables().iter().flat_map(|&table| world.tables[table].objects()) {
                let Some(Ok(current)) = world.value(object, ty) else { continue };
                let value = updated(&current, &old, &new, in_files.get(&object).unwrap_or(&Value::Keep));
                edits.extend((value != Value::Keep).then(|| Edit::Assign { object, ty: name.clone(), value }));
            }
            if edits.len() > known {
                tracing::info!("the new default of `{name}` applies to {} of its values", edits.len() - known);
            }
        }
        edits.retain(|edit| simulation.apply_edit(edit).is_ok());
        edits
    }
}

/// The fields of `new` for which `current` has the old default and the file sets nothing.
fn updated(current: &Value, old: &Value, new: &Value, in_file: &Value) -> Value {
    let Value::Record(fields) = new else {
        return if old != new && current == old && *in_file == Value::Keep { new.clone() } else { Value::Keep };
    };
    let changed = fields.iter().filter_map(|(name, new)| {
        let value = updated(current.field(name)?, old.field(name)?, new, in_file.field(name).unwrap_or(&Value::Keep));
        (value != Value::Keep).then(|| (name.clone(), value))
    });
    Some(changed.collect::<Vec<_>>()).filter(|it| !it.is_empty()).map_or(Value::Keep, Value::Record)
}
