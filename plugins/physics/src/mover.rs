//! Moves a character's shape through the colliders: collide and slide.
//!
//! The shape advances until it is a little way into its skin, and is then pushed out of whatever is deepest. The seam
//! between flush colliders is never deeper than the surface around it, so it never deflects the shape.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{ColliderHandle, Pose, QueryPipeline, Ray, RigidBody, Shape, Vector};

use crate::one_way::{LEAST_NORMAL_Y, is_one_way};
use crate::planes::{Plane, nearest_allowed};
use crate::surfaces::{Surface, surfaces_near};

/// The gap that a character keeps around itself. Rapier still counts this distance as a contact.
const SKIN: f32 = 0.01;
/// How far one advance may go into the skin.
const OVERSHOOT: f32 = 0.008;
/// Distances below this are rounding errors.
pub const TOLERANCE: f32 = 1e-4;
/// Each advance ends at a surface, or passes a seam. Movement that needs more than this many is dropped.
const ADVANCE_LIMIT: usize = 64;
const PLANE_LIMIT: usize = 8;

/// How surfaces deflect a movement.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// It slides along all of them.
    Free,
    /// A steep slope is a vertical wall, so that it cannot be climbed.
    Walk,
    /// A walkable slope is a level floor, so that nothing slides off it.
    Fall,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub collider: ColliderHandle,
    /// Its distance is measured from the outside of the skin.
    pub surface: Surface,
}

#[derive(Clone)]
pub struct Mover<'a> {
    pub pose: Pose,
    shape: &'a dyn Shape,
    obstacles: QueryPipeline<'a>,
    is_2d: bool,
    /// Whether it falls through one-way platforms.
    drops: bool,
    /// The least `normal.y` of a walkable surface.
    min_flatness: f32,
    step_height: f32,
    /// Less than [`SKIN`] in a gap that has no room for it.
    skin: f32,
    /// The colliders that it could not get out of, and how deep it is in each. It never goes deeper.
    overlaps: Vec<(ColliderHandle, f32)>,
}

impl<'a> Mover<'a> {
    pub fn new(shape: &'a dyn Shape, pose: Pose, obstacles: QueryPipeline<'a>, is_2d: bool) -> Self {
        Self {
            pose,
            shape,
            obstacles,
            is_2d,
            drops: false,
            min_flatness: 1.0,
            step_height: 0.0,
            skin: SKIN,
            overlaps: Vec::new(),
        }
    }

    /// `max_slope` is in degrees, and a slope of just that much is walkable despite rounding.
    pub fn walking(self, max_slope: f32, step_height: f32, drops: bool) -> Self {
        Self { drops, min_flatness: (max_slope + 0.2).to_radians().cos().max(0.02), step_height, ..self }
    }

    pub fn feet(&self) -> Vector {
        self.pose.translation.with_y(self.shape.compute_aabb(&self.pose).mins.y)
    }

    /// Moves as far as it can, and returns the surfaces that deflected it.
    pub fn slide(&mut self, mut motion: Vector, mode: Mode) -> Vec<Hit> {
        let mut all = Vec::new();
        for _ in 0..ADVANCE_LIMIT {
            if motion.length() < TOLERANCE / 100.0 {
                break;
            }
            let room = |Hit { surface, .. }: Hit| {
                let approach = -surface.normal.dot(motion);
                if approach > 0.0 { (surface.distance.max(0.0) + OVERSHOOT) / approach } else { 1.0 }
            };
            let (start, part) = (self.pose, self.hits(motion.length()).into_iter().map(room).fold(1.0, f32::min));
            self.pose.translation += motion * part;
            let Some(mut planes) = self.push_out(mode, &mut all) else {
                self.pose = start;
                break;
            };
            planes.iter_mut().for_each(|plane| plane.offset = 0.0);
            motion = nearest_allowed(motion * (1.0 - part), &planes).unwrap_or_default();
        }
        all
    }

    /// Moves down by at most `distance`. If it then stands, returns the flattest surface that it stands on.
    pub fn fall(&mut self, distance: f32) -> Option<Hit> {
        let hits = self.slide(Vector::NEG_Y * distance, Mode::Fall);
        let planes: Vec<Plane> = hits.iter().map(|hit| Plane { offset: 0.0, ..self.plane(hit, Mode::Fall) }).collect();
        // Steep slopes hold it up too, if they form a groove that is flat enough.
        let support = nearest_allowed(Vector::NEG_Y, &planes).unwrap_or_default() + Vector::Y;
        let flattest = hits.into_iter().max_by(|a, b| a.surface.normal.y.total_cmp(&b.surface.normal.y));
        flattest.filter(|_| support.length() >= self.min_flatness)
    }

    /// Like [`Self::fall`], but stays where it is if there is no ground within `distance`.
    pub fn snap(&mut self, distance: f32) -> Option<Hit> {
        let (start, ground) = (self.pose, self.fall(distance));
        if ground.is_none() {
            self.pose = start;
        }
        ground
    }

    pub fn is_walkable(&self, hit: &Hit) -> bool {
        hit.surface.normal.y >= self.min_flatness
    }

    /// Gets out of the colliders that have moved into it, as far as the others leave room. Dynamic bodies move away
    /// by themselves.
    pub fn depenetrate(&mut self) {
        for _ in 0..4 {
            let Some(Surface { normal, distance, .. }) = self.note_overlaps() else { return };
            self.slide(normal * -distance, Mode::Free);
        }
        self.note_overlaps();
        self.surface_from_level();
    }

    /// Accepts what it overlaps now, and returns the deepest of that.
    pub fn note_overlaps(&mut self) -> Option<Surface> {
        (self.skin, self.overlaps) = (SKIN, Vec::new());
        let hits: Vec<Hit> = self.hits(0.0).into_iter().filter(|hit| hit.surface.distance < -TOLERANCE).collect();
        let solid = hits.iter().filter(|hit| !self.body_of(hit.collider).is_some_and(|body| body.is_dynamic()));
        let deepest = solid.map(|hit| hit.surface).min_by(|a, b| a.distance.total_cmp(&b.distance));
        // One skin for all, so that it does not catch on the next block of a tight tunnel.
        let lost = deepest.map_or(0.0, |surface| (-surface.distance).min(SKIN));
        self.skin -= lost;
        self.overlaps = hits.iter().map(|hit| (hit.collider, -hit.surface.distance - lost)).collect();
        self.overlaps.retain(|&(_, depth)| depth > 0.0);
        deepest
    }

    /// Deep inside a floor of blocks, the nearest way out of each block may lead into the next. Up leads out of all.
    fn surface_from_level(&mut self) {
        let is_fixed = |collider| self.body_of(collider).is_none_or(|body| body.is_fixed());
        if !self.overlaps.iter().any(|&(collider, depth)| depth > SKIN && is_fixed(collider)) {
            return;
        }
        let lift = self.shape.compute_aabb(&self.pose).half_extents().y + 2.0 * SKIN;
        let mut lifted = self.clone();
        lifted.pose.translation.y += lift;
        if lifted.note_overlaps().is_none() {
            lifted.fall(lift);
            *self = lifted;
        }
    }

    /// Returns the planes that it was pushed out of, or `None` if they leave no room.
    fn push_out(&mut self, mode: Mode, all: &mut Vec<Hit>) -> Option<Vec<Plane>> {
        let (start, mut planes) = (self.pose.translation, Vec::new());
        while let Some(hit) = self.deepest().filter(|_| planes.len() < PLANE_LIMIT) {
            let Plane { normal, offset } = self.plane(&hit, mode);
            planes.push(Plane { normal, offset: offset + normal.dot(self.pose.translation - start) });
            all.push(hit);
            self.pose.translation = start + nearest_allowed(Vector::ZERO, &planes)?;
        }
        Some(planes)
    }

    fn deepest(&self) -> Option<Hit> {
        let hits = self.hits(0.0).into_iter().filter(|hit| hit.surface.distance < -TOLERANCE);
        hits.min_by(|a, b| a.surface.distance.total_cmp(&b.surface.distance))
    }

    /// The movements that get it out of a surface.
    fn plane(&self, hit: &Hit, mode: Mode) -> Plane {
        let Surface { normal, distance, .. } = hit.surface;
        let direction = match mode {
            Mode::Walk if normal.y > 0.0 && !self.is_walkable(hit) => normal.with_y(0.0).normalize(),
            Mode::Fall if self.is_walkable(hit) || self.is_edge_of_step(&hit.surface) => Vector::Y,
            _ => normal,
        };
        Plane { normal: direction, offset: -distance / direction.dot(normal) }
    }

    /// A rounded shape touches the edge of a step at an angle, so this samples the surface just behind the edge.
    fn is_edge_of_step(&self, &Surface { point, normal, .. }: &Surface) -> bool {
        const HEIGHT: f32 = 0.05;
        let ray = Ray::new(point + (Vector::Y - normal.with_y(0.0) / 4.0) * HEIGHT, Vector::NEG_Y);
        let top = || self.obstacles.cast_ray_and_get_normal(&ray, 2.0 * HEIGHT, true);
        normal.y > 0.1
            && point.y - self.feet().y <= self.step_height
            && top().is_some_and(|(_, top)| top.time_of_impact > 0.0 && top.normal.y >= self.min_flatness)
    }

    /// The surfaces within `reach` of the skin.
    fn hits(&self, reach: f32) -> Vec<Hit> {
        let (reach, mut hits) = (reach + SKIN, Vec::new());
        let bounds = self.shape.compute_aabb(&self.pose).loosened(reach);
        for (collider, obstacle) in self.obstacles.intersect_aabb_conservative(bounds) {
            let allowed = self.overlaps.iter().filter(|it| it.0 == collider).fold(0.0, |most, it| it.1.max(most));
            for mut surface in surfaces_near(self.shape, &self.pose, obstacle, reach) {
                // It never sinks into what it stands on, so a platform that it overlaps is one that it is passing.
                let is_above = surface.normal.y >= LEAST_NORMAL_Y && surface.distance > -SKIN;
                if is_one_way(obstacle) && (self.drops || !is_above) {
                    continue;
                }
                surface.distance += allowed - self.skin;
                if self.is_2d {
                    let (normal, length) = surface.normal.with_z(0.0).normalize_and_length();
                    // What lies in front of the plane or behind it is no obstacle.
                    if length < 0.1 {
                        continue;
                    }
                    (surface.normal, surface.distance) = (normal, surface.distance / length);
                }
                hits.push(Hit { collider, surface });
            }
        }
        hits
    }

    fn body_of(&self, collider: ColliderHandle) -> Option<&RigidBody> {
        self.obstacles.bodies.get(self.obstacles.colliders[collider].parent()?)
    }
}
