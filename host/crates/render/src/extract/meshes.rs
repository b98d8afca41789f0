//! Extracts the built-in shapes and models of a layer's objects and effects.

use std::sync::Arc;

use foldhash::HashMap;
use kumiki::{Animation, Drawable, Layer, Material, Mesh, Model, Shape, Transform};
use kumiki_sim::Simulation;
use kumiki_world::{Builtins, TableId, TypeKey, World};

use super::batcher::{MeshBatcher, MeshRef};
use super::interpolation::{ChangeStamp, Interpolator};
use super::{ColorCache, is_shown, matrices, shown_in, was_written};
use crate::{BuiltinShape, Instance, LayerList, ShapeBatch};

#[derive(Default)]
pub struct MeshExtractor {
    shapes: HashMap<TableId, TableBatch>,
    batcher: MeshBatcher,
    /// Scratch buffers.
    instances: Vec<Instance>,
    transforms: Vec<Transform>,
}

/// The shapes of one table, cached until something in the table changes.
#[derive(Default)]
struct TableBatch {
    batch: Arc<ShapeBatch>,
    /// The components that the batch's shapes and colors were last built from.
    meshes: Vec<Mesh>,
    stamp: ChangeStamp,
}

impl MeshExtractor {
    /// Extracts the layer as it was `seconds_back` before its last frame.
    pub fn extract(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        seconds_back: f32,
        interpolator: Interpolator<'_>,
    ) {
        // The last batch is for effects, and only the list owns it. Release the others so that they can be modified
        // without a copy.
        let mut effects_batch = list.shape_batches.pop().unwrap_or_default();
        list.shape_batches.clear();
        self.batcher.begin(list);
        self.add_shapes(list, simulation, layer, interpolator);
        self.add_models(list, simulation, layer, seconds_back, interpolator);
        self.add_effects(list, simulation, layer, Arc::make_mut(&mut effects_batch));
        list.shape_batches.push(effects_batch);
    }

    /// Called after the last layer of a rendered frame.
    pub fn finish(&mut self, world: &World) {
        self.shapes.retain(|&id, _| is_shown(world, id, Builtins::MESH));
    }

    fn add_shapes(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        interpolator: Interpolator<'_>,
    ) {
        let (world, assets) = (simulation.world(), simulation.assets());
        for (id, meshes) in shown_in::<Mesh>(world, layer, Builtins::MESH) {
            let batch = self.shapes.entry(id).or_default().update(world, id, meshes, interpolator);
            let Some(materials) = enabled_column::<Material>(world, id, Builtins::MATERIAL) else {
                list.shape_batches.push(Arc::clone(batch));
                continue;
            };
            for ((&shape, &instance), material) in batch.shapes().iter().zip(batch.instances()).zip(materials) {
                self.batcher.add(list, assets, (MeshRef::Shape(shape), instance), Some(material), None);
            }
        }
    }

    fn add_models(
        &mut self,
        list: &mut LayerList,
        simulation: &Simulation,
        layer: Layer,
        seconds_back: f32,
        interpolator: Interpolator<'_>,
    ) {
        let (world, assets, mut colors) = (simulation.world(), simulation.assets(), ColorCache::default());
        for (id, models) in shown_in::<Model>(world, layer, Builtins::MODEL) {
            self.instances.resize(models.len(), Instance::default());
            interpolator.write_transforms(id, 0, &mut self.instances);
            let materials = enabled_column::<Material>(world, id, Builtins::MATERIAL).unwrap_or_default();
            let animations =
                enabled_column::<Animation>(world, id, world.types.key_of::<Animation>()).unwrap_or_default();
            for (row, (model, &instance)) in models.iter().zip(&self.instances).enumerate() {
                let instance = Instance { color: colors.linear(model.color), ..instance };
                let animation = animations.get(row).map(|animation| (animation, seconds_back));
                self.batcher.add(list, assets, (MeshRef::Model(model.path), instance), materials.get(row), animation);
            }
        }
    }

    fn add_effects(&mut self, list: &mut LayerList, simulation: &Simulation, layer: Layer, batch: &mut ShapeBatch) {
        let mut colors = ColorCache::default();
        batch.truncate(0);
        self.transforms.clear();
        for draw in simulation.effect_draws(layer).flatten() {
            match draw.drawable() {
                Drawable::Shape(shape) => {
                    batch.push(builtin_shape(shape), colors.linear(draw.color()));
                    self.transforms.push(draw.transform());
                }
                Drawable::Model(path) => {
                    let mut instance = [Instance { color: colors.linear(draw.color()), ..Instance::default() }];
                    matrices::set(&mut instance, &[draw.transform()]);
                    self.batcher.add(list, simulation.assets(), (MeshRef::Model(path), instance[0]), None, None);
                }
                Drawable::Sprite { .. } => {}
            }
        }
        batch.update_transforms(|first, instances| matrices::set(instances, &self.transforms[first..]));
    }
}

impl TableBatch {
    fn update(
        &mut self,
        world: &World,
        id: TableId,
        meshes: &[Mesh],
        interpolator: Interpolator<'_>,
    ) -> &Arc<ShapeBatch> {
        let last = std::mem::replace(&mut self.stamp, interpolator.stamp(id));
        let may_have_changed = was_written(world, id, Builtins::MESH) || last.rows_changed != self.stamp.rows_changed;
        if (may_have_changed && self.sync_meshes(meshes)) || last != self.stamp {
            Arc::make_mut(&mut self.batch)
                .update_transforms(|first, instances| interpolator.write_transforms(id, first, instances));
        }
        &self.batch
    }

    /// Returns whether any shape or color changed. Comparing them costs far less than decoding the colors.
    fn sync_meshes(&mut self, meshes: &[Mesh]) -> bool {
        let (batch, mut colors) = (Arc::make_mut(&mut self.batch), ColorCache::default());
        let mut differs = self.meshes.len() != meshes.len();
        self.meshes.truncate(meshes.len());
        batch.truncate(meshes.len());
        for (row, (known, mesh)) in self.meshes.iter_mut().zip(meshes).enumerate() {
            if known != mesh {
                (*known, differs) = (*mesh, true);
                batch.set(row, builtin_shape(mesh.shape), colors.linear(mesh.color));
            }
        }
        let added = &meshes[self.meshes.len()..];
        added.iter().for_each(|mesh| batch.push(builtin_shape(mesh.shape), colors.linear(mesh.color)));
        self.meshes.extend(added);
        differs
    }
}

fn enabled_column<T: 'static>(world: &World, table: TableId, ty: TypeKey) -> Option<&[T]> {
    world.builtin_column(table, ty).filter(|_| is_shown(world, table, ty))
}

#[inline]
fn builtin_shape(shape: Shape) -> BuiltinShape {
    match shape {
        Shape::Cube => BuiltinShape::Cube,
        Shape::Sphere => BuiltinShape::Sphere,
        Shape::Capsule => BuiltinShape::Capsule,
        Shape::Plane => BuiltinShape::Plane,
    }
}
