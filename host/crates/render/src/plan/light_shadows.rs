//! The shadows of point and spot lights. Each has the six faces of a cube, and a face is drawn again only when what it
//! shows has changed.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use bytemuck::{bytes_of, cast_slice};
use foldhash::quality::FixedState;
use glam::{Mat4, Vec3};

use super::bounds::{Frustum, OrientedBox};
use super::culling::{BatchAllocation, indices};
use super::queue::QueueEntry;
use super::{DrawKind, DrawSource, LayerPlan, Plan, Viewer};
use crate::camera::Camera;
use crate::pipelines::Features;
use crate::{BatchMesh, ExtractedLight, LayerList, MeshBatch};

const SHADOWED_LIGHTS: usize = 16;
pub const FACE_COUNT: usize = 6 * SHADOWED_LIGHTS;
pub const FACE_TEXELS: u32 = 384;
/// A face shows a little more than its 90 degrees, so that the filter never reaches over its edge.
const FACE_ZOOM: f32 = 0.98;
/// The distance of the near plane, as a share of the range.
const NEAR_SHARE: f32 = 0.004;

#[derive(Default)]
pub(super) struct LightShadows {
    slots: [Slot; SHADOWED_LIGHTS],
    /// Counts the views.
    clock: u64,
    /// For each light of the view being planned, its first layer in the texture.
    pub first_faces: Vec<Option<u32>>,
    /// The casters near one light, each with a hash of all that its shadow depends on. An unbounded one has no box.
    casters: Vec<(Option<OrientedBox>, u64)>,
}

#[derive(Default)]
struct Slot {
    /// A hash of the light's layer, position and range.
    light: u64,
    last_used: u64,
    /// A hash of what each face holds.
    faces: [Option<u64>; 6],
}

impl LightShadows {
    /// A light keeps the slot that it had, and the others take those that have been idle longest.
    fn assign(&mut self, layer: &LayerList, lights: &[ExtractedLight]) {
        self.clock += 1;
        self.first_faces.clear();
        self.first_faces.resize(lights.len(), None);
        for is_keeping in [true, false] {
            let shadowed = lights.iter().zip(&mut self.first_faces).filter(|it| it.0.shadows).take(SHADOWED_LIGHTS);
            for (light, first_face) in shadowed.filter(|it| it.1.is_none()) {
                let place = light.position.extend(light.range).to_array().map(f32::to_bits);
                let key = FixedState::default().hash_one((layer.layer, place));
                let free = (0..).zip(&mut self.slots).filter(|(_, slot)| slot.last_used < self.clock);
                let fitting = free.filter(|(_, slot)| !is_keeping || slot.light == key);
                if let Some((index, slot)) = fitting.min_by_key(|(_, slot)| slot.last_used) {
                    let faces = if is_keeping { slot.faces } else { [None; 6] };
                    (*slot, *first_face) = (Slot { light: key, last_used: self.clock, faces }, Some(6 * index));
                }
            }
        }
    }
}

impl Plan {
    /// Adds a view for each face that is out of date.
    pub(super) fn add_light_shadows(
        &mut self,
        plan: &mut LayerPlan,
        layer: &LayerList,
        shape_batches: &[BatchAllocation<'_>],
        camera: &Camera,
    ) {
        self.light_shadows.assign(layer, &self.lights);
        for index in 0..self.lights.len() {
            let (light, Some(first_face)) = (self.lights[index], self.light_shadows.first_faces[index]) else {
                continue;
            };
            let position = light.position - camera.position;
            self.find_casters(layer, shape_batches, camera, position, light.range);
            for face in (0..6).filter(|&face| cone_touches(&light, face)) {
                let clip_from_scene = clip_from_scene(position, light.range, face);
                let (frustum, LightShadows { slots, casters, .. }) =
                    (Frustum::of(clip_from_scene), &mut self.light_shadows);
                let seen = casters.iter().filter(|(obb, _)| obb.is_none_or(|obb| obb.intersects(&frustum)));
                let contents = seen.fold(0, |sum: u64, (_, hash)| sum.wrapping_add(*hash));
                if slots[first_face as usize / 6].faces[face].replace(contents) != Some(contents) {
                    let uniforms = self.uniforms[plan.main_view.uniforms];
                    let view = self.add_view(shape_batches, camera, clip_from_scene, uniforms, Viewer::Light(position));
                    plan.faces.push((first_face + face as u32, view));
                }
            }
        }
    }

    fn find_casters(
        &mut self,
        layer: &LayerList,
        shape_batches: &[BatchAllocation<'_>],
        camera: &Camera,
        position: Vec3,
        range: f32,
    ) {
        let (reach, LightShadows { casters, clock, .. }) = (Frustum::around(position, range), &mut self.light_shadows);
        casters.clear();
        for &allocation in shape_batches {
            for (first, cluster) in allocation.clusters() {
                let mask = allocation.visible_mask(first, cluster, camera, &reach, None) | cluster.transparent;
                casters.extend(indices(first, mask).map(|index| {
                    let (shape, instance) = (allocation.batch.shapes()[index], &allocation.batch.instances()[index]);
                    (Some(allocation.obb(index, camera)), FixedState::default().hash_one((shape, bytes_of(instance))))
                }));
            }
        }
        let entries = self.queue.opaque.iter().chain(&self.queue.transparent).filter(|entry| entry.casts_shadow);
        casters.extend(entries.filter(|entry| entry.is_unbounded || entry.obb.intersects(&reach)).filter_map(
            |entry| {
                Some((
                    (!entry.is_unbounded).then_some(entry.obb),
                    hash_of(entry, self.kinds[entry.kind as usize], layer, *clock)?,
                ))
            },
        ));
    }
}

/// Returns `None` for an entry of a shape batch. The hash does not depend on the camera.
fn hash_of(entry: &QueueEntry, DrawKind { source, features }: DrawKind, layer: &LayerList, clock: u64) -> Option<u64> {
    let DrawSource::Submesh { batch, submesh } = source else { return None };
    let (MeshBatch { key, items }, mut hasher) = (&layer.mesh_batches[batch], FixedState::default().build_hasher());
    let item = &items[entry.item as usize];
    let rows = |start: u32, end: u32| cast_slice::<_, u8>(&layer.data.0[start as usize..end as usize]);
    (submesh, features, bytes_of(&item.instance)).hash(&mut hasher);
    match &key.mesh {
        BatchMesh::Shape(shape) => shape.hash(&mut hasher),
        // The GPU store keeps a drawn file's address from being used again.
        BatchMesh::Model(file) => (Arc::as_ptr(file), rows(item.pose.nodes, item.pose.end)).hash(&mut hasher),
    }
    if key.has_material {
        let image = key.material.images[0].as_ref().map(Arc::as_ptr);
        (image, rows(item.material_offset, item.material_offset + 3)).hash(&mut hasher);
    }
    // A shader that shapes the shadow may do so by the time.
    if features.has(Features::MOVES_VERTICES | Features::DISCARDS | Features::SHADER_ALPHA)
        && key.material.shader.is_some()
    {
        clock.hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// The right, up and forward directions of a face. The order is +X, −X, +Y, −Y, +Z, −Z.
fn axes(face: usize) -> [Vec3; 3] {
    let (axis, sign) = (face / 2, if face.is_multiple_of(2) { 1.0 } else { -1.0 });
    [Vec3::AXES[(axis + 1) % 3] * -sign, Vec3::AXES[(axis + 2) % 3], Vec3::AXES[axis] * sign]
}

fn clip_from_scene(position: Vec3, range: f32, face: usize) -> Mat4 {
    let [x, y, w] = axes(face).map(|axis| axis.extend(-axis.dot(position)));
    let z = (-w).with_w(range - w.w) * (NEAR_SHARE / (1.0 - NEAR_SHARE));
    Mat4::from_cols(x * FACE_ZOOM, y * FACE_ZOOM, z, w).transpose()
}

/// Whether the light's cone may reach into a face, which it does unless it lies behind one of the face's four sides.
fn cone_touches(light: &ExtractedLight, face: usize) -> bool {
    let (Some(axis), [right, up, forward]) = (light.cone.truncate().try_normalize(), axes(face)) else { return true };
    let sine = (1.0 - (light.cone.w / light.cone.truncate().length()).powi(2)).max(0.0).sqrt();
    [right, -right, up, -up].iter().all(|&side| axis.dot((forward + side).normalize()) > -sine - 0.05)
}
