//! Extracts the built-in shapes and models of a layer's objects, drawings and effects.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec4;
use kumiki::{Animation, Drawable, Mesh, MeshSource, Model, ModelNode, Shape, Transform};
use kumiki_world::{Builtins, TableId, World};

use super::batcher::{MeshBatcher, MeshRef, Posing};
use super::interpolation::{ChangeStamp, Interpolator};
use super::scope::Scope;
use super::{ColorCache, enabled_column, is_shown, matrices, shown_in, was_written};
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
        scope: &Scope<'_>,
        seconds_back: f32,
        interpolator: Interpolator<'_>,
    ) {
        // The last batch is for effects, and only the list owns it. Release the others so that they can be modified
        // without a copy.
        let mut effects_batch = list.shape_batches.pop().unwrap_or_default();
        list.shape_batches.clear();
        self.batcher.begin(list);
        self.add_shapes(list, scope, interpolator);
        self.add_models(list, scope, seconds_back, interpolator);
        self.add_drawings(list, scope, interpolator);
        self.add_effects(list, scope, Arc::make_mut(&mut effects_batch));
        list.shape_batches.push(effects_batch);
    }

    /// Called after the last layer of a rendered frame.
    pub fn finish(&mut self, world: &World) {
        self.shapes.retain(|&id, _| is_shown(world, id, Builtins::MESH));
    }

    fn add_shapes(&mut self, list: &mut LayerList, scope: &Scope<'_>, interpolator: Interpolator<'_>) {
        let world = scope.world();
        for (id, meshes) in shown_in::<Mesh>(world, scope.layer, Builtins::MESH) {
            let batch = self.shapes.entry(id).or_default().update(world, id, meshes, interpolator);
            let columns = scope.columns(id);
            if columns.materials.is_empty() && columns.groups.is_empty() {
                list.shape_batches.extend(columns.is_seen(0).then(|| Arc::clone(batch)));
                continue;
            }
            for row in (0..meshes.len()).filter(|&row| columns.is_seen(row)) {
                let shape = (MeshRef::Shape(batch.shapes()[row]), batch.instances()[row]);
                self.batcher.add(list, scope, shape, columns.surface(row), Posing::Rest);
            }
        }
    }

    fn add_drawings(&mut self, list: &mut LayerList, scope: &Scope<'_>, interpolator: Interpolator<'_>) {
        let mut colors = ColorCache::default();
        for (owner, drawing) in scope.drawings().filter(|(_, drawing)| !drawing.meshes.is_empty()) {
            let (outer, surface) = (interpolator.pose(owner).to_matrix().transpose(), scope.surface_of(owner));
            for (source, instances) in &drawing.meshes {
                let mesh = match *source {
                    MeshSource::Shape(shape) => MeshRef::Shape(builtin_shape(shape)),
                    MeshSource::Model(path) => MeshRef::Model(path),
                };
                for drawn in instances {
                    let mut local = [Instance::default()];
                    matrices::set(&mut local, &[drawn.transform]);
                    let [x, y, z] = local[0].vectors();
                    let row = |row: Vec4| (x * row.x + y * row.y + z * row.z + Vec4::W * row.w).to_array();
                    let rows = [outer.x_axis, outer.y_axis, outer.z_axis].map(row);
                    self.batcher.add(
                        list,
                        scope,
                        (mesh, Instance { rows, color: colors.linear(drawn.color) }),
                        surface,
                        Posing::Rest,
                    );
                }
            }
        }
    }

    fn add_models(
        &mut self,
        list: &mut LayerList,
        scope: &Scope<'_>,
        seconds_back: f32,
        interpolator: Interpolator<'_>,
    ) {
        let (world, mut colors) = (scope.world(), ColorCache::default());
        for (id, models) in shown_in::<Model>(world, scope.layer, Builtins::MODEL) {
            self.instances.resize(models.len(), Instance::default());
            interpolator.write_transforms(id, 0, &mut self.instances);
            let columns = scope.columns(id);
            let animations =
                enabled_column::<Animation>(world, id, world.types.key_of::<Animation>()).unwrap_or_default();
            let nodes = world.builtin_column::<ModelNode>(id, Builtins::MODEL_NODE).unwrap_or_default();
            for (row, (model, &instance)) in
                models.iter().zip(&self.instances).enumerate().filter(|it| columns.is_seen(it.0))
            {
                let instance = Instance { color: colors.linear(model.color), ..instance };
                let posing = match (nodes.get(row), animations.get(row)) {
                    (Some(node), _) => Posing::Node(world.tables[id].objects()[row], node, interpolator),
                    (_, Some(animation)) => Posing::Animation(animation, seconds_back),
                    _ => Posing::Rest,
                };
                self.batcher.add(list, scope, (MeshRef::Model(model.path), instance), columns.surface(row), posing);
            }
        }
    }

    fn add_effects(&mut self, list: &mut LayerList, scope: &Scope<'_>, batch: &mut ShapeBatch) {
        let mut colors = ColorCache::default();
        batch.truncate(0);
        self.transforms.clear();
        for draw in scope.simulation.effect_draws(scope.layer).filter(|_| scope.sees_ungrouped()).flatten() {
            match draw.drawable() {
                Drawable::Shape(shape) => {
                    batch.push(builtin_shape(shape), colors.linear(draw.color()));
                    self.transforms.push(draw.transform());
                }
                Drawable::Model(path) => {
                    let mut instance = [Instance { color: colors.linear(draw.color()), ..Instance::default() }];
                    matrices::set(&mut instance, &[draw.transform()]);
                    self.batcher.add(list, scope, (MeshRef::Model(path), instance[0]), None, Posing::Rest);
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

#[inline]
fn builtin_shape(shape: Shape) -> BuiltinShape {
    match shape {
        Shape::Cube => BuiltinShape::Cube,
        Shape::Sphere => BuiltinShape::Sphere,
        Shape::Capsule => BuiltinShape::Capsule,
        Shape::Plane => BuiltinShape::Plane,
    }
}
