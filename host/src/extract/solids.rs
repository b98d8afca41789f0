//! The shapes and models of a layer's objects and effects.

use kumiki::{Animation, Figure, Layer, Material, Mesh, Model, Object, Shape};

use super::copies::{Gatherer, Named};
use super::{ColorCache, instance, is_shown};
use crate::frame::Simulation;
use crate::render::{Instance, LayerList, Solid};
use crate::world::{Builtins, Pose, TableId, TypeKey, World};

/// The instances of one table, kept for as long as nothing in it changes.
#[derive(Default)]
pub struct TableCache {
    meshes: Vec<(Solid, Instance)>,
    models: Vec<(Named, Instance)>,
    pub is_current: bool,
    /// Something in it may differ between the last two frames.
    pub is_moving: bool,
}

#[derive(Default)]
pub struct Solids {
    /// Indexed like the tables.
    pub tables: Vec<TableCache>,
    gatherer: Gatherer,
}

impl Solids {
    /// The picture shows the layer as it was `seconds_back` before its last frame.
    pub fn compose(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        seconds_back: f32,
        pose: impl Fn(Object) -> Pose,
    ) {
        let (world, assets) = (simulation.world(), simulation.assets());
        list.opaque.iter_mut().for_each(Vec::clear);
        list.transparent.clear();
        self.gatherer.begin(list);
        let tables = |ty| world.running_tables(ty).filter(|&id| world.tables[id].key.layer == layer);
        for id in tables(Builtins::MESH) {
            let meshes = &self.tables[id.index()].refreshed(world, id, &pose).meshes;
            match shown::<Material>(world, id, Builtins::MATERIAL) {
                [] => meshes.iter().for_each(|&(solid, instance)| list.push(solid, instance)),
                materials => meshes.iter().zip(materials).for_each(|(&(solid, instance), material)| {
                    self.gatherer.add(list, assets, (Named::Solid(solid), instance), Some(material), None);
                }),
            }
        }
        for id in tables(Builtins::MODEL) {
            let materials = shown::<Material>(world, id, Builtins::MATERIAL);
            // A disabled animation holds its pose.
            let animations: &[Animation] = world.builtin_column(id, Builtins::ANIMATION).unwrap_or_default();
            let seconds_back = if is_shown(world, id, Builtins::ANIMATION) { seconds_back } else { 0.0 };
            for (row, &model) in self.tables[id.index()].refreshed(world, id, &pose).models.iter().enumerate() {
                let animation = animations.get(row).map(|animation| (animation, seconds_back));
                self.gatherer.add(list, assets, model, materials.get(row), animation);
            }
        }
        let mut colors = ColorCache::default();
        for draw in simulation.effect_draws(layer).flatten() {
            let mut placed = || instance(&Pose::of(&draw.transform()), colors.linear(draw.color()));
            match draw.figure() {
                Figure::Shape(shape) => list.push(solid(shape), placed()),
                Figure::Model(path) => self.gatherer.add(list, assets, (Named::Model(path), placed()), None, None),
                Figure::Sprite { .. } => {}
            }
        }
    }
}

impl TableCache {
    fn refreshed(&mut self, world: &World, id: TableId, pose: impl Fn(Object) -> Pose) -> &Self {
        if !self.is_current {
            let mut colors = ColorCache::default();
            let mut place = |object, color| instance(&pose(object), colors.linear(color));
            let objects = || world.tables[id].objects().iter().copied();
            let meshes = objects().zip(shown::<Mesh>(world, id, Builtins::MESH));
            self.meshes.clear();
            self.meshes.extend(meshes.map(|(object, mesh)| (solid(mesh.shape), place(object, mesh.color))));
            let models = objects().zip(shown::<Model>(world, id, Builtins::MODEL));
            self.models.clear();
            self.models.extend(models.map(|(object, model)| (Named::Model(model.path), place(object, model.color))));
            self.is_current = !self.is_moving;
        }
        self
    }
}

/// Empty unless the table's objects are active and have the component enabled.
fn shown<T: 'static>(world: &World, table: TableId, ty: TypeKey) -> &[T] {
    world.builtin_column(table, ty).filter(|_| is_shown(world, table, ty)).unwrap_or_default()
}

#[inline]
fn solid(shape: Shape) -> Solid {
    match shape {
        Shape::Cube => Solid::Cube,
        Shape::Sphere => Solid::Sphere,
        Shape::Capsule => Solid::Capsule,
        Shape::Plane => Solid::Plane,
    }
}
