//! Ray casts, shape casts and overlap tests against the physics world as of the last step.

use kumiki::prelude::*;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude as rapier;

use crate::checks::{check_place, check_position};
use crate::components::{Collider, ColliderShape};
use crate::convert::{ToKumiki, ToRapier, object_of};
use crate::place::Place;
use crate::shapes::build_shape;
use crate::world::Worlds;

/// Selects the colliders that a cast or an overlap test considers.
#[derive(Field)]
pub struct Filter {
    /// Excludes this object, and every collider attached to its body.
    pub ignore: Object,
    /// The collision groups to include. By default, all.
    pub mask: u32,
    /// Whether to include sensors.
    pub sensors: bool,
    /// The layer to search. By default, the caller's current layer, or if it has none, the first layer with physics.
    pub layer: Layer,
}

impl Default for Filter {
    fn default() -> Self {
        Self { ignore: Object::NONE, mask: u32::MAX, sensors: false, layer: Layer::NONE }
    }
}

/// The shape for a cast or an overlap test. By default, a sphere of diameter 1.
#[derive(Field)]
pub struct Probe {
    /// A box, a sphere or a capsule.
    pub shape: ColliderShape,
    /// The side lengths of a box.
    pub size: Vec3,
    /// The radius of a sphere or a capsule.
    pub radius: f32,
    /// The height of a capsule, from tip to tip.
    pub height: f32,
    /// The shape's rotation in world space.
    pub rotation: Quat,
}

impl Default for Probe {
    fn default() -> Self {
        let Collider { size, radius, height, .. } = Collider::default();
        Self { shape: ColliderShape::Sphere, size, radius, height, rotation: Quat::IDENTITY }
    }
}

/// What a cast hit.
#[derive(Default, Field)]
pub struct Hit {
    /// The object that has the collider.
    pub object: Object,
    /// The point on the collider's surface, in world space.
    pub point: Vec3,
    /// Points out of that surface.
    pub normal: Vec3,
    /// The distance that the cast traveled. It is 0 if the cast began inside the collider.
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

/// The first collider that a shape hits as its center moves between two points.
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

/// Runs a query on the colliders that pass the filter. Returns `T::default()` for a layer without physics.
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

/// Validates two points, and returns the direction and distance from one to the other.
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
        let place = Place { position: center, rotation, ..Place::default() };
        check_place(&place)?;
        let collider = Collider { shape, size, radius, height, ..Collider::default() };
        Ok((build_shape(cx, &collider, &[], &Default::default(), &place, true)?, place.to_rapier()))
    }
}
