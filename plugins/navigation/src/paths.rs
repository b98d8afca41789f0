//! Finds paths: A* over the polygons, and then the shortest line through them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use kumiki::prelude::*;

use crate::layers::Meshes;
use crate::mesh::{Location, PolygonMesh, flat, nearest_on, side};

/// A way over the ground.
#[derive(Default, Field)]
pub struct Path {
    /// The start, each corner and the end, all on the mesh.
    pub points: Vec<Vec3>,
    /// The sum of the distances between the points.
    pub length: f32,
    /// If false, the goal cannot be reached, and the path ends as near to it as it can.
    pub complete: bool,
}

/// The way between the points of the mesh that are nearest to `from` and `to`. `None` until there is a mesh. By
/// default, `layer` is the caller's current layer, or else the first that has a mesh.
#[service]
fn find_path(cx: &ReadContext, from: Vec3, to: Vec3, layer: Layer) -> Result<Option<Path>> {
    with_mesh(cx, layer, &[from, to], |mesh| {
        let (start, goal) = (mesh.locate(from)?, mesh.locate(to)?);
        let (corridor, end) = mesh.corridor(start, goal);
        let points: Vec<Vec3> =
            [start.point].into_iter().chain(mesh.corners(&corridor, start.point, end.point)).collect();
        let length = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        Some(Path { points, length, complete: end.polygon == goal.polygon })
    })
}

/// The nearest point where an agent can stand. `None` until there is a mesh.
#[service]
fn nearest_point(cx: &ReadContext, point: Vec3, layer: Layer) -> Result<Option<Vec3>> {
    with_mesh(cx, layer, &[point], |mesh| Some(mesh.locate(point)?.point))
}

fn with_mesh<T>(
    cx: &ReadContext,
    layer: Layer,
    points: &[Vec3],
    ask: impl FnOnce(&PolygonMesh) -> Option<T>,
) -> Result<Option<T>> {
    if let Some(point) = points.iter().find(|point| !point.is_finite()) {
        return Err(Error::new(format!("the point {point} is not finite")));
    }
    let meshes = cx.resource::<Meshes>()?;
    let state = match Some(layer).filter(|&layer| layer != Layer::NONE).or(cx.layer()) {
        Some(layer) => meshes.layers.get(&layer),
        None => cx.layers().find_map(|layer| meshes.layers.get(&layer)),
    };
    Ok(state.and_then(|state| ask(state.mesh.as_ref()?)))
}

impl PolygonMesh {
    /// The polygons on the way, and where it ends: at the goal, or as near as possible.
    pub fn corridor(&self, start: Location, goal: Location) -> (Vec<usize>, Location) {
        // For each polygon that has been reached: the distance, the point of entry, and the polygon before it.
        let mut reached = BTreeMap::from([(start.polygon, (0.0, start.point, None))]);
        let (mut open, mut nearest) = (BinaryHeap::from([Reverse((0, start.polygon))]), (f32::INFINITY, start));
        let mut is_closed = vec![false; self.polygons.len()];
        while let Some(Reverse((_, index))) = open.pop() {
            if index == goal.polygon {
                nearest.1 = goal;
                break;
            }
            if std::mem::replace(&mut is_closed[index], true) {
                continue;
            }
            let ((cost, at, _), point) = (reached[&index], self.polygons[index].nearest(goal.point));
            if point.distance(goal.point) < nearest.0 {
                nearest = (point.distance(goal.point), Location { polygon: index, point });
            }
            for (edge, neighbor) in
                self.polygons[index].edges().filter_map(|(edge, it)| Some((edge, it.filter(|&it| !is_closed[it])?)))
            {
                let entry = crossing(edge, at, goal.point);
                let cost = cost + at.distance(entry);
                let estimate = |cost: f32, entry: Vec3| cost + entry.distance(goal.point);
                if reached.get(&neighbor).is_none_or(|&(known, at, _)| estimate(cost, entry) < estimate(known, at)) {
                    reached.insert(neighbor, (cost, entry, Some(index)));
                    // The bits of positive floats have their order.
                    open.push(Reverse((estimate(cost, entry).to_bits(), neighbor)));
                }
            }
        }
        let mut corridor: Vec<usize> =
            std::iter::successors(Some(nearest.1.polygon), |index| reached[index].2).collect();
        corridor.reverse();
        (corridor, nearest.1)
    }

    /// Pulls a string through a corridor: each corner that it bends at, and then `end`.
    pub fn corners(&self, corridor: &[usize], start: Vec3, end: Vec3) -> impl Iterator<Item = Vec3> {
        let portal = move |index: usize| {
            let next = corridor.get(index + 1).copied();
            let mut edges = self.polygons[corridor[index]].edges();
            edges.find(|&(_, neighbor)| next.is_some() && neighbor == next).map_or([end; 2], |(edge, _)| edge)
        };
        let next_corner = move |&(first, apex): &(usize, Vec3)| {
            // The right and the left side of the funnel, each with the portal after it.
            let mut sides: Option<[(usize, Vec3); 2]> = None;
            for index in first..corridor.len() {
                let [right, left] = portal(index);
                let Some([on_right, on_left]) = &mut sides else {
                    let is_passed = flat(nearest_on([right, left], apex) - apex).length() < 1e-3;
                    sides = (!is_passed).then_some([(index + 1, right), (index + 1, left)]);
                    continue;
                };
                if side(apex, on_left.1, right) > 0.0 {
                    return Some(*on_left);
                } else if side(apex, on_right.1, left) < 0.0 {
                    return Some(*on_right);
                }
                *on_right = if side(apex, on_right.1, right) >= 0.0 { (index + 1, right) } else { *on_right };
                *on_left = if side(apex, on_left.1, left) <= 0.0 { (index + 1, left) } else { *on_left };
            }
            (first < corridor.len()).then_some((corridor.len(), end))
        };
        std::iter::successors(Some((0, start)), next_corner).skip(1).map(|(_, corner)| corner)
    }
}

/// The point of an edge on the shortest way from `from` to `to` that touches it.
fn crossing([a, b]: [Vec3; 2], from: Vec3, to: Vec3) -> Vec3 {
    let (near, far) = (side(a, b, from).abs(), side(a, b, to).abs());
    nearest_on([a, b], from.lerp(to, near / (near + far).max(1e-12)))
}
