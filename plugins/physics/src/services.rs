//! Questions about the world as the last step left it.

use kumiki::prelude::*;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rapier;

use crate::checks::{check_position, check_transform};
use crate::components::{Collider, ColliderShape};
use crate::convert::{ToKumiki, ToRapier, object_of};
use crate::shapes::build_shape;
use crate::world::Worlds;

/// Which colliders a question is about.
#[derive(Field)]
pub struct Filter {
    /// Leaves out this object and all that are part of its body.
    pub ignore: Object,
    /// The groups that count. By default, all.
    pub mask: u32,
    /// Whether sensors count.
    pub sensors: bool,
    /// By default the caller's running layer, or if it has none, the first layer with physics.
    pub layer: Layer,
}

impl Default for Filter {
    fn default() -> Self {
        Self { ignore: Object::NONE, mask: u32::MAX, sensors: false, layer: Layer::NONE }
    }
}

/// A shape to ask with. By default it is a sphere 1 across.
#[derive(Field)]
pub struct Probe {
    /// A box, a sphere or a capsule.
    pub shape: ColliderShape,
    /// The sides of a box.
    pub size: Vec3,
    /// Of a sphere or a capsule.
    pub radius: f32,
    /// Of a capsule, from tip to tip.
    pub height: f32,
    /// How it is turned.
    pub rotation: Quat,
}

impl Default for Probe {
    fn default() -> Self {
        let Collider { size, radius, height, .. } = Collider::default();
        Self { shape: ColliderShape::Sphere, size, radius, height, rotation: Quat::IDENTITY }
    }
}

/// What a cast met.
#[derive(Default, Field)]
pub struct Hit {
    /// The object that has the collider.
    pub object: Object,
    /// The place on its surface, in the world.
    pub point: Vec3,
    /// Points out of that surface.
    pub normal: Vec3,
    /// How far the cast got. It is 0 for one that began inside.
    pub distance: f32,
}

/// The first collider on the line between two points.
#[service]
fn cast_ray(cx: &ReadContext, from: Vec3, to: Vec3, filter: Filter) -> Result<Option<Hit>> {
    let (direction, length) = direction_and_length(from, to)?;
    let ray = rapier::Ray::new(from.to_rapier(), direction.to_rapier());
    with_query_pipeline(cx, &filter, |colliders| {
        let (handle, hit) = colliders.cast_ray_and_get_normal(&ray, length, true)?;
        Some(Hit {
            object: object_of(&colliders.colliders[handle]),
            point: from + direction * hit.time_of_impact,
            normal: hit.normal.to_kumiki(),
            distance: hit.time_of_impact,
        })
    })
}

/// The first collider that a shape meets as its center moves between two points.
#[service]
fn cast_shape(cx: &ReadContext, probe: Probe, from: Vec3, to: Vec3, filter: Filter) -> Result<Option<Hit>> {
    let (direction, length) = direction_and_length(from, to)?;
    let (shape, pose) = probe.placed_at(cx, from)?;
    with_query_pipeline(cx, &filter, |colliders| {
        let options = ShapeCastOptions::with_max_time_of_impact(length);
        let (handle, hit) = colliders.cast_shape(&pose, direction.to_rapier(), &*shape, options)?;
        Some(Hit {
            object: object_of(&colliders.colliders[handle]),
            point: hit.witness1.to_kumiki(),
            normal: hit.normal1.to_kumiki(),
            distance: hit.time_of_impact,
        })
    })
}

/// The objects whose colliders overlap a shape, in the order of their handles.
#[service]
fn overlap(cx: &ReadContext, probe: Probe, at: Vec3, filter: Filter) -> Result<Vec<Object>> {
    let (shape, pose) = probe.placed_at(cx, at)?;
    with_query_pipeline(cx, &filter, |colliders| {
        let mut found: Vec<Object> = colliders.intersect_shape(pose, &*shape).map(|(_, it)| object_of(it)).collect();
        found.sort_unstable();
        found
    })
}

/// Puts a question to the colliders that pass the filter. A layer without physics gives the empty answer.
fn with_query_pipeline<T: Default>(
    cx: &ReadContext,
    filter: &Filter,
    run: impl FnOnce(rapier::QueryPipeline) -> T,
) -> Result<T> {
    let worlds = cx.resource::<Worlds>()?;
    let world = match Some(filter.layer).filter(|&layer| layer != Layer::NONE).or(cx.layer()) {
        Some(layer) => worlds.layers.get(&layer),
        None => cx.layers().find_map(|layer| worlds.layers.get(&layer)),
    };
    let Some(world) = world else { return Ok(T::default()) };
    let counts = |_, collider: &rapier::Collider| {
        let object = object_of(collider);
        object != filter.ignore
            && (filter.sensors || !collider.is_sensor())
            && collider.collision_groups().memberships.bits() & filter.mask != 0
            && cx.is_alive(object)
    };
    let exclude_rigid_body = world.bodies.get(&filter.ignore).and_then(|body| body.handle);
    let filter = rapier::QueryFilter { exclude_rigid_body, predicate: Some(&counts), ..Default::default() };
    Ok(run(world.rapier.query_pipeline_with_filter(filter)))
}

/// The direction and the length of the way between two points.
fn direction_and_length(from: Vec3, to: Vec3) -> Result<(Vec3, f32)> {
    check_position("`from`", from)?;
    check_position("`to`", to)?;
    Ok((to - from).normalize_and_length())
}

impl Probe {
    fn placed_at(&self, cx: &ReadContext, center: Vec3) -> Result<(rapier::SharedShape, rapier::Pose)> {
        let Self { shape, size, radius, height, rotation } = *self;
        if shape == ColliderShape::Mesh {
            return Err(Error::new("a probe cannot be a mesh; make its `shape` a box, a sphere or a capsule"));
        }
        let transform = Transform::at(center).with_rotation(rotation);
        check_transform(&transform)?;
        let collider = Collider { shape, size, radius, height, ..Collider::default() };
        Ok((build_shape(cx, &collider, Vec3::ONE, true)?, transform.to_rapier()))
    }
}
