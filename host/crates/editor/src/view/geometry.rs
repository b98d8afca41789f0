//! The bounds of drawn objects, and ray intersection tests.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use kumiki::{Animation, Mesh, Model, Object, Ray, Shape};
use kumiki_assets::LoadState;
use kumiki_importers::model::{Bounds, ModelFile, PoseEvaluator};
use kumiki_render::DrawList;
use kumiki_render::draw2d::{DrawList2d, Item, ItemKind, Label, Plane};
use kumiki_sim::Simulation;
use kumiki_world::{Builtins, Pose, TypeKey, World};

/// The average glyph width, as a fraction of the font size. Only the renderer knows the true widths.
const LETTER_WIDTH: f32 = 0.6;

pub const MESH_TYPES: [TypeKey; 2] = [Builtins::MESH, Builtins::MODEL];

/// The shape of a mesh or a model, in its object's local space.
pub struct PickShape {
    pub bounds: Bounds,
    surface: Surface,
}

enum Surface {
    Box,
    /// Spheres of diameter 1, centered at these heights.
    Spheres(&'static [f32]),
    Triangles(Arc<ModelFile>),
}

impl PickShape {
    /// `ty` is one of [`MESH_TYPES`].
    pub fn of(simulation: &Simulation, object: Object, ty: TypeKey) -> Option<Self> {
        let world = simulation.world();
        world.enabled(object, ty).filter(|&is_enabled| is_enabled && world.is_active(object))?;
        let around = |half: Vec3, surface| Self { bounds: Bounds { min: -half, max: half }, surface };
        if ty == Builtins::MESH {
            return Some(match world.builtin::<Mesh>(object, ty)?.shape {
                Shape::Cube => around(Vec3::splat(0.5), Surface::Box),
                Shape::Plane => around(Vec3::new(0.5, 0.0, 0.5), Surface::Box),
                Shape::Sphere => around(Vec3::splat(0.5), Surface::Spheres(&[0.0])),
                Shape::Capsule => around(Vec3::new(0.5, 1.0, 0.5), Surface::Spheres(&[-0.5, -0.25, 0.0, 0.25, 0.5])),
            });
        }
        let path = Some(world.builtin::<Model>(object, ty)?.path).filter(|&path| path != kumiki::Asset::NONE)?;
        let animation = world.builtin_ref::<Animation>(object, world.types.key_of::<Animation>());
        let animation = animation.filter(|_| world.enabled(object, world.types.key_of::<Animation>()) == Some(true));
        match (simulation.assets().get::<ModelFile>(path), animation) {
            (LoadState::Loading, _) => None,
            (LoadState::Failed, _) => Some(around(Vec3::splat(0.5), Surface::Box)),
            (LoadState::Ready(file), None) => {
                Some(Self { bounds: file.rest.bounds, surface: Surface::Triangles(file) })
            }
            (LoadState::Ready(file), Some(animation)) => Some(Self {
                bounds: PoseEvaluator::default().pose(&file, animation, 0.0).bounds,
                surface: Surface::Box,
            }),
        }
    }

    /// The distance along the ray to the hit, if that is less than `limit`.
    pub fn hit(&self, pose: &Pose, ray: Ray, limit: f32) -> Option<f32> {
        let inverse = Some(pose.linear().inverse()).filter(Mat3::is_finite)?;
        let (origin, dir) = (inverse * (ray.origin - pose.position), inverse * ray.direction);
        let (low, high) = ((self.bounds.min - origin) / dir, (self.bounds.max - origin) / dir);
        let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
        if self.bounds.is_empty() || entry > exit || exit < 0.0 || entry > limit {
            return None;
        }
        let distance = match &self.surface {
            Surface::Box => entry,
            Surface::Spheres(heights) => nearest(heights.iter().map(|&y| hit_sphere(origin - Vec3::Y * y, dir))),
            Surface::Triangles(file) => {
                let (points, triangles) = file.triangles();
                nearest(triangles.iter().map(|triangle| {
                    let [a, b, c] = triangle.map(|index| Vec3::from(points[index as usize]));
                    let Vec3 { x, y, z } = intersect_plane(a, b - a, c - a, Ray { origin, direction: dir });
                    if x >= 0.0 && y >= 0.0 && x + y <= 1.0 { z } else { f32::NAN }
                }))
            }
        };
        (0.0..limit).contains(&distance).then_some(distance)
    }

    pub fn edges(&self, pose: &Pose) -> impl Iterator<Item = [Vec3; 2]> {
        let (Bounds { min, max }, matrix) = (self.bounds, pose.to_matrix());
        let corner = move |bits: u8| {
            matrix.transform_point3(Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min))
        };
        let pairs = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| [bits, bits | axis]));
        pairs.filter(|[from, to]| from != to).map(move |ends| ends.map(corner))
    }
}

/// The objects with all their descendants.
pub fn subtrees(world: &World, roots: &[Object]) -> impl Iterator<Item = Object> {
    roots
        .iter()
        .flat_map(move |&root| std::iter::successors(Some(root), move |&object| world.next_in_tree(root, object)))
}

/// The least and the greatest corner of a box around what the objects and their descendants draw. Flat things count
/// only if `list` has them.
pub fn bounds_of(simulation: &Simulation, list: Option<&DrawList>, roots: &[Object]) -> Option<[Vec3; 2]> {
    let world = simulation.world();
    let sequences: foldhash::HashSet<u64> = subtrees(world, roots).map(|object| world.update_rank(object).1).collect();
    let shapes = subtrees(world, roots)
        .flat_map(|it| MESH_TYPES.into_iter().filter_map(move |ty| Some((it, PickShape::of(simulation, it, ty)?))));
    let solid = shapes
        .filter(|it| !it.1.bounds.is_empty())
        .flat_map(|(it, shape)| shape.edges(&world.current_pose(it)).flatten().collect::<Vec<_>>());
    // Anchored things are in a space of their own.
    let anchor = roots.last().and_then(|&root| world.anchor_of(root));
    let flat = list.into_iter().flat_map(|list| &list.layers).flat_map(|layer| {
        let items =
            layer.draw2d.items.iter().filter(|item| item.plane.anchor == anchor && sequences.contains(&item.order.1));
        items.flat_map(|item| corners(item_quad(item, &layer.draw2d)))
    });
    around(solid.chain(flat))
}

pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points
        .into_iter()
        .filter(|it| it.is_finite())
        .map(|it| [it, it])
        .reduce(|[min, max], [it, _]| [min.min(it), max.max(it)])
}

pub fn corners(plane: Plane) -> [Vec3; 4] {
    [plane.x + plane.y, plane.x - plane.y, -plane.x - plane.y, plane.y - plane.x].map(|corner| plane.origin + corner)
}

fn nearest(distances: impl Iterator<Item = f32>) -> f32 {
    distances.filter(|&distance| distance >= 0.0).fold(f32::INFINITY, f32::min)
}

/// Returns NaN for a miss.
fn hit_sphere(origin: Vec3, dir: Vec3) -> f32 {
    let middle = -origin.dot(dir) / dir.length_squared();
    middle - ((0.25 - (origin + dir * middle).length_squared()) / dir.length_squared()).sqrt()
}

/// Returns the hit's coordinates along `x` and `y`, and its distance along the ray. Not finite if the ray is parallel.
pub fn intersect_plane(origin: Vec3, x: Vec3, y: Vec3, ray: Ray) -> Vec3 {
    let axes = Mat3::from_cols(x, y, -ray.direction);
    if axes.determinant() == 0.0 { Vec3::NAN } else { axes.inverse() * (ray.origin - origin) }
}

/// The plane in which a 2D item spans −1 to 1 on both axes.
pub fn item_quad(item: &Item, list: &DrawList2d) -> Plane {
    match item.kind {
        ItemKind::Shape { half_size, .. } => item.plane.scaled(half_size),
        ItemKind::Image { .. } | ItemKind::Slice(_) => item.plane,
        ItemKind::Label(index) => {
            let label = &list.labels[index as usize];
            let half = label_size(label, &list.characters[label.characters.clone()]) / 2.0;
            item.plane.moved(-label.style.alignment * half).scaled(half)
        }
    }
}

fn label_size(label: &Label, text: &str) -> Vec2 {
    text.lines().fold(Vec2::ZERO, |size, line| {
        let length = line.chars().count().max(1) as f32 * LETTER_WIDTH;
        let width = label.style.width.map_or(length, |width| width.min(length));
        Vec2::new(size.x.max(width), size.y + (length / width).ceil() * label.style.line_height)
    })
}
