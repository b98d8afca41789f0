//! What a scene changes in an instance of a prefab: listing it, reverting it, and applying it to the prefab.

use kumiki::Object;
use kumiki::value::Value;
use kumiki_base::{Result, diagnostic};
use kumiki_sim::Simulation;
use kumiki_world::TypeKey;

use super::Transaction;
use super::values::{copy_field, file_value};
use crate::Instances;
use crate::documents::Operation;

/// The fields of a component that the scene gives other values than the object's prefab does. An empty name stands for
/// a component that the scene has added, or that has no fields.
pub fn overridden_fields(sim: &Simulation, object: Object, ty: TypeKey) -> Vec<String> {
    let (world, instances) = (sim.world(), sim.subsystem::<Instances>());
    let levels = instances.prefab_of(object).map(|_| instances.levels(world, object)).unwrap_or_default();
    let [outer, inner, ..] = &levels[..] else { return Vec::new() };
    let [outer, inner] = [outer, inner]
        .map(|level| level.spec().component(&world.types[ty].name).map(|it| level.handles().value(world, it)));
    match (outer, inner) {
        (Some(Value::Record(fields)), Some(inner)) => {
            fields.into_iter().filter(|(name, value)| inner.field(name) != Some(value)).map(|it| it.0).collect()
        }
        (outer, inner) => Vec::from_iter((outer != inner).then(String::new)),
    }
}

impl Transaction<'_> {
    /// Removes the scene's value of a field, or with an empty name all that it says of the component.
    pub fn revert(&mut self, object: Object, ty: TypeKey, field: &str) -> Result<()> {
        let level = self.level(object)?;
        self.revision.is_structural = true;
        if self.inherited(level.place()).is_none_or(|spec| spec.component(&self.sim.world().types[ty].name).is_none()) {
            return self.detach(object, ty);
        }
        let path = Vec::from_iter((!field.is_empty()).then(|| field.to_owned()));
        let (address, keys) = self.field_keys(level.place(), ty, &path)?;
        self.perform(level.file, Operation::Put(address, keys, None))
    }

    /// Moves what [`Self::revert`] would remove into the prefab.
    pub fn apply_to_prefab(&mut self, object: Object, ty: TypeKey, field: &str) -> Result<()> {
        let levels = self.sim.subsystem::<Instances>().levels(self.sim.world(), object);
        let [outer, inner, ..] = &levels[..] else {
            return Err(diagnostic!("{} does not come from a prefab", self.sim.world().describe(object)));
        };
        let (from, mut wanted) = (file_value(self.sim, outer, ty)?, file_value(self.sim, inner, ty)?);
        let path = Vec::from_iter((!field.is_empty()).then_some(field));
        copy_field(self.sim.world(), ty, &from, &mut wanted, &path)?;
        self.write(inner, ty, wanted)?;
        self.revision.is_structural = true;
        let (address, keys) =
            self.field_keys(outer.place(), ty, &Vec::from_iter(path.into_iter().map(str::to_owned)))?;
        self.perform(outer.file, Operation::Put(address, keys, None))
    }
}
