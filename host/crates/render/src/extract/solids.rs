//! The shapes and models of a layer's objects and effects.

use std::sync::Arc;

use foldhash::HashMap;
use kumiki::{Animation, Figure, Layer, Material, Mesh, Model, Shape, Transform};
use kumiki_sim::Simulation;
use kumiki_world::{Builtins, TableId, TypeKey, World};

use super::copies::{Gatherer, Named};
use super::motion::{Blend, Stamp};
use super::{ColorCache, is_shown, matrices, shown_in, was_written};
use crate::{Crowd, Instance, LayerList, Solid};

#[derive(Default)]
pub struct Solids {
    shapes: HashMap<TableId, Shapes>,
    gatherer: Gatherer,
    /// Memory to work in.
    instances: Vec<Instance>,
    transforms: Vec<Transform>,
}

/// The shapes of one table, kept for as long as nothing in it changes.
#[derive(Default)]
struct Shapes {
    crowd: Arc<Crowd>,
    /// What the crowd was painted from.
    meshes: Vec<Mesh>,
    stamp: Stamp,
}

impl Solids {
    /// The picture shows the layer as it was `seconds_back` before its last frame.
    pub fn compose(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        seconds_back: f32,
        blend: Blend<'_>,
    ) {
        // The last crowd is that of the effects, and only the list has it. The others are let go so that they can change.
        let mut of_effects = list.crowds.pop().unwrap_or_default();
        list.crowds.clear();
        self.gatherer.begin(list);
        self.add_shapes(list, simulation, layer, blend);
        self.add_models(list, simulation, layer, seconds_back, blend);
        self.add_effects(list, simulation, layer, Arc::make_mut(&mut of_effects));
        list.crowds.push(of_effects);
    }

    /// Called after the last layer of a picture.
    pub fn finish(&mut self, world: &World) {
        self.shapes.retain(|&id, _| is_shown(world, id, Builtins::MESH));
    }

    fn add_shapes(&mut self, list: &mut LayerList, simulation: &Simulation, layer: Layer, blend: Blend<'_>) {
        let (world, assets) = (simulation.world(), simulation.assets());
        for (id, meshes) in shown_in::<Mesh>(world, layer, Builtins::MESH) {
            let crowd = self.shapes.entry(id).or_default().refreshed(world, id, meshes, blend);
            let Some(materials) = enabled_column::<Material>(world, id, Builtins::MATERIAL) else {
                list.crowds.push(Arc::clone(crowd));
                continue;
            };
            for ((&solid, &instance), material) in crowd.solids().iter().zip(crowd.instances()).zip(materials) {
                self.gatherer.add(list, assets, (Named::Solid(solid), instance), Some(material), None);
            }
        }
    }

    fn add_models(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        seconds_back: f32,
        blend: Blend<'_>,
    ) {
        let (world, assets, mut colors) = (simulation.world(), simulation.assets(), ColorCache::default());
        for (id, models) in shown_in::<Model>(world, layer, Builtins::MODEL) {
            self.instances.resize(models.len(), Instance::default());
            blend.place(id, 0, &mut self.instances);
            let materials = enabled_column::<Material>(world, id, Builtins::MATERIAL).unwrap_or_default();
            let animations =
                enabled_column::<Animation>(world, id, world.types.key_of::<Animation>()).unwrap_or_default();
            for (row, (model, &instance)) in models.iter().zip(&self.instances).enumerate() {
                let instance = Instance { color: colors.linear(model.color), ..instance };
                let animation = animations.get(row).map(|animation| (animation, seconds_back));
                self.gatherer.add(list, assets, (Named::Model(model.path), instance), materials.get(row), animation);
            }
        }
    }

    fn add_effects(&mut self, list: &mut LayerList, simulation: &Simulation, layer: Layer, crowd: &mut Crowd) {
        let mut colors = ColorCache::default();
        crowd.truncate(0);
        self.transforms.clear();
        for draw in simulation.effect_draws(layer).flatten() {
            match draw.figure() {
                Figure::Shape(shape) => {
                    crowd.push(solid(shape), colors.linear(draw.color()));
                    self.transforms.push(draw.transform());
                }
                Figure::Model(path) => {
                    let mut instance = [Instance { color: colors.linear(draw.color()), ..Instance::default() }];
                    matrices::set(&mut instance, &[draw.transform()]);
                    self.gatherer.add(list, simulation.assets(), (Named::Model(path), instance[0]), None, None);
                }
                Figure::Sprite { .. } => {}
            }
        }
        crowd.place(|first, instances| matrices::set(instances, &self.transforms[first..]));
    }
}

impl Shapes {
    fn refreshed(&mut self, world: &World, id: TableId, meshes: &[Mesh], blend: Blend<'_>) -> &Arc<Crowd> {
        let last = std::mem::replace(&mut self.stamp, blend.stamp(id));
        let may_look_different = was_written(world, id, Builtins::MESH) || last.rows_changed != self.stamp.rows_changed;
        if (may_look_different && self.repaint(meshes)) || last != self.stamp {
            Arc::make_mut(&mut self.crowd).place(|first, instances| blend.place(id, first, instances));
        }
        &self.crowd
    }

    /// Returns whether any shape or color was new. Comparing them costs far less than decoding the colors.
    fn repaint(&mut self, meshes: &[Mesh]) -> bool {
        let (crowd, mut colors) = (Arc::make_mut(&mut self.crowd), ColorCache::default());
        let mut differs = self.meshes.len() != meshes.len();
        self.meshes.truncate(meshes.len());
        crowd.truncate(meshes.len());
        for (row, (known, mesh)) in self.meshes.iter_mut().zip(meshes).enumerate() {
            if known != mesh {
                (*known, differs) = (*mesh, true);
                crowd.paint(row, solid(mesh.shape), colors.linear(mesh.color));
            }
        }
        let added = &meshes[self.meshes.len()..];
        added.iter().for_each(|mesh| crowd.push(solid(mesh.shape), colors.linear(mesh.color)));
        self.meshes.extend(added);
        differs
    }
}

fn enabled_column<T: 'static>(world: &World, table: TableId, ty: TypeKey) -> Option<&[T]> {
    world.builtin_column(table, ty).filter(|_| is_shown(world, table, ty))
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
