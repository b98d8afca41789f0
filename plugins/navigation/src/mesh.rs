//! The navigation mesh, and finding points on it.

use kumiki::prelude::*;

#[derive(Clone, Default, Field)]
pub struct PolygonMesh {
    pub polygons: Vec<Polygon>,
}

#[derive(Clone, Default, Field)]
pub struct Polygon {
    /// Convex, and counterclockwise as seen from above.
    pub corners: Vec<Vec3>,
    /// The polygon across the edge from each corner to the next.
    pub neighbors: Vec<Option<usize>>,
    /// Triangles that follow its height more closely.
    pub ground: Vec<[Vec3; 3]>,
}

/// A point on the mesh.
#[derive(Clone, Copy, Default, Field)]
pub struct Location {
    pub polygon: usize,
    pub point: Vec3,
}

/// As seen from above, with the winding kept.
pub fn flat(point: Vec3) -> Vec2 {
    vec2(point.x, -point.z)
}

/// Positive if `point` is to the left of the line from `from` to `to`.
pub fn side(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    flat(to - from).perp_dot(flat(point - from))
}

/// The point of a segment that is nearest as seen from above.
pub fn nearest_on([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    from.lerp(
        to,
        (flat(point - from).dot(flat(to - from)) / flat(to - from).length_squared().max(1e-12)).clamp(0.0, 1.0),
    )
}

impl Polygon {
    pub fn edge(&self, index: usize) -> [Vec3; 2] {
        [self.corners[index], self.corners[(index + 1) % self.corners.len()]]
    }

    pub fn edges(&self) -> impl Iterator<Item = ([Vec3; 2], Option<usize>)> {
        self.neighbors.iter().enumerate().map(|(index, &neighbor)| (self.edge(index), neighbor))
    }

    /// As seen from above. A point inside keeps its height.
    fn clamp(&self, point: Vec3) -> Vec3 {
        let outside = self.edges().filter(|&([from, to], _)| side(from, to, point) < 0.0);
        let distance = |it: &Vec3| flat(*it - point).length_squared();
        outside
            .map(|(edge, _)| nearest_on(edge, point))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(point)
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let point = self.clamp(point);
        let weights = |&[a, b, c]: &[Vec3; 3]| {
            let weights = vec3(side(b, c, point), side(c, a, point), side(a, b, point)) / side(a, b, c);
            weights.is_finite().then(|| (weights.min_element(), weights.dot(vec3(a.y, b.y, c.y))))
        };
        let within = self.ground.iter().filter_map(weights).max_by(|a, b| a.0.total_cmp(&b.0));
        point.with_y(within.map_or(self.corners[0].y, |(_, height)| height))
    }
}

impl PolygonMesh {
    pub fn retain(&mut self, keep: impl Fn(&Polygon) -> bool) {
        let (mut new_indices, mut count) = (Vec::new(), 0..);
        self.polygons.retain(|polygon| new_indices.push_mut(keep(polygon).then(|| count.next()).flatten()).is_some());
        self.polygons
            .iter_mut()
            .flat_map(|it| &mut it.neighbors)
            .for_each(|it| *it = it.and_then(|old| new_indices[old]));
    }

    /// The nearest point. Ground below counts as nearer than ground above, since an origin may be a body's middle.
    pub fn locate(&self, point: Vec3) -> Option<Location> {
        let mut best: Option<(f32, Location)> = None;
        for (index, polygon) in self.polygons.iter().enumerate() {
            if best.is_none_or(|(least, _)| flat(polygon.clamp(point) - point).length_squared() < least) {
                let found = polygon.nearest(point);
                let distance = (found - point)
                    .with_y((found.y - point.y) * if found.y < point.y { 0.25 } else { 1.0 })
                    .length_squared();
                best = best
                    .filter(|&(least, _)| least <= distance)
                    .or(Some((distance, Location { polygon: index, point: found })));
            }
        }
        best.map(|(_, location)| location).filter(|it| it.point.is_finite())
    }

    /// Takes a short step toward a point, sliding along the mesh's border.
    pub fn slide(&self, from: Location, to: Vec3) -> Location {
        let (reach, mut open) = (flat(to - from.point).length() + 1e-3, vec![from.polygon]);
        let (mut best, mut next) = ((f32::INFINITY, from.polygon), 0);
        while let Some(&index) = open.get(next).filter(|_| best.0 > 0.0) {
            let distance = flat(self.polygons[index].clamp(to) - to).length_squared();
            (best, next) = (if distance < best.0 { (distance, index) } else { best }, next + 1);
            for (edge, neighbor) in self.polygons[index].edges() {
                let is_near = flat(nearest_on(edge, from.point) - from.point).length() <= reach;
                open.extend(neighbor.filter(|it| is_near && !open.contains(it)));
            }
        }
        Location { polygon: best.1, point: self.polygons[best.1].nearest(to) }
    }
}
