//! Gives each layer one collider: the outline of all its tiles' shapes, which has no seams.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use kumiki::prelude::*;

use crate::data::{LayerData, NUMBER, Outline};
use crate::drawing::Refresh;
use crate::grid::Orientation;
use crate::tiles::{Tiles, load};

/// Half the walls' extent along Z, in cells.
const DEPTH: f32 = 8.0;
/// Points are rounded to this many steps in a pixel, so that neighbors agree on them.
const STEPS: f32 = 16.0;
/// The weight of an open line, which no polygon's edge cancels.
const LINE: i64 = -1 << 32;

/// On a child of a layer, keeps a `physics.Collider` in the shape of its tiles, if that plugin is loaded.
#[component]
#[derive(Clone, Default)]
pub struct Walls {
    /// Whether these are the one-way platforms.
    pub one_way: bool,
    /// A hash of what the collider was made from.
    pub made_from: u64,
}

#[handler]
fn update_walls(cx: &Context, _: &Refresh) -> Result {
    for (object, walls) in &mut cx.query::<(Object, &mut Walls)>()? {
        let Some(tiles) = cx.parent(object).and_then(|layer| cx.get::<Tiles>(layer).ok()) else { continue };
        let ((version, data), mut hasher) = (load(cx, tiles.data)?, DefaultHasher::new());
        let shapes = |tile: u32| data.tileset.details.get(&(tile & NUMBER)).is_some_and(|it| !it.outlines.is_empty());
        let matters =
            |&(at, tile): &(IVec2, u32)| shapes(tile) || data.stacks.iter().any(|cells| shapes(cells.get(at)));
        let changed = || tiles.changed.iter().map(|(&at, &tile)| (IVec2::from(at), tile));
        (version, &tiles.changed, &tiles.passable, &tiles.one_way).hash(&mut hasher);
        if walls.made_from == hasher.finish() || !cx.has::<Collider>(object) && cx.schema("physics.Collider").is_err() {
            continue;
        }
        walls.made_from = hasher.finish();
        let (passable, one_way) = (tiles.passable.clone(), tiles.one_way.clone());
        let model = outline(tiles.data, changed().filter(matters).collect(), passable, one_way, walls.one_way);
        let fields =
            Value::record([("shape", "mesh".into()), ("model", Value::of(&model)), ("one_way", walls.one_way.into())]);
        match cx.has::<Collider>(object) {
            true => cx.patch_value(object, "physics.Collider", &fields)?,
            false => cx.add_value(object, "physics.Collider", &fields)?,
        }
    }
    Ok(())
}

#[component(of = "physics.Collider")]
#[derive(Default)]
struct Collider {}

/// The edges of a layer's solid tiles, or of its platforms, as walls along Z.
#[generator]
fn outline(
    file: &Import,
    layer: Asset,
    changed: Vec<(IVec2, u32)>,
    passable: Vec<u32>,
    one_way: Vec<u32>,
    platforms: bool,
) -> Result<MeshData> {
    let mut data: LayerData = file.read_data(layer)?;
    for (height, cells) in data.stacks.iter_mut().enumerate() {
        changed.iter().try_for_each(|&(at, tile)| cells.set(at, if height == 0 { tile } else { 0 }))?;
    }
    let shapes = data.tileset.details.iter().filter(|(tile, _)| !passable.contains(tile)).map(|(tile, details)| {
        let wanted = details.outlines.iter().filter(|it| (it.is_one_way || one_way.contains(tile)) == platforms);
        (*tile, wanted.collect::<Vec<_>>())
    });
    let shapes: HashMap<u32, Vec<&Outline>> = shapes.filter(|it| !it.1.is_empty()).collect();
    let fills_cell = |&tile: &u32| {
        let fits =
            data.tileset.find(tile).is_some_and(|(it, _)| it.sprite.size == data.grid.cell && it.offset == Vec2::ZERO);
        fits && data.grid.orientation == Orientation::Orthogonal
            && matches!(shapes[&tile][..], [only] if only.points == Outline::WHOLE)
    };
    let mut full: Vec<u32> = shapes.keys().copied().filter(fills_cell).collect();
    full.sort_unstable();
    let mut edges = Edges::default();
    for cells in &data.stacks {
        let is_full = |at: IVec2| full.binary_search(&cells.get(at)).is_ok();
        for (at, tile) in cells.filled(|_| true) {
            let Some((outlines, (_, placed))) = shapes.get(&(tile & NUMBER)).zip(data.place(at, tile)) else {
                continue;
            };
            let turn = Vec2::from_angle(placed.rotation);
            for outline in outlines {
                let points =
                    outline.points.iter().map(|&it| placed.position.truncate() + turn.rotate(it * placed.size));
                // Between two full cells both edges would cancel, and most edges of a level are such.
                let is_inner = |side: usize| {
                    full.binary_search(&tile).is_ok()
                        && is_full(at + [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X][side])
                };
                edges.add(&points.collect::<Vec<_>>(), outline.is_closed, is_inner);
            }
        }
    }
    let (mut mesh, depth) = (MeshData::default(), data.grid.cell.max_element() * DEPTH);
    for ends in edges.merged(platforms) {
        mesh.indices.extend([0, 2, 1, 1, 2, 3].map(|corner| mesh.positions.len() as u32 + corner));
        mesh.positions.extend(ends.iter().flat_map(|end| [end.extend(-depth), end.extend(depth)]));
    }
    Ok(mesh)
}

/// For each line that edges lie on, and each point along it, how the edges' weight changes there. An edge's weight is 1
/// or −1 by its direction, so two polygons that share an edge cancel there.
#[derive(Default)]
struct Edges(BTreeMap<(i64, i64), BTreeMap<i64, (Vec2, i64)>>);

impl Edges {
    fn add(&mut self, points: &[Vec2], is_closed: bool, is_inner: impl Fn(usize) -> bool) {
        let point = |index: usize| (points[index % points.len()] * STEPS).round() / STEPS;
        let area: f32 = (0..points.len()).map(|at| (point(at) - point(0)).perp_dot(point(at + 1) - point(0))).sum();
        for side in (0..points.len().saturating_sub(usize::from(!is_closed))).filter(|&side| !is_inner(side)) {
            let (from, to) = (point(side), point(side + 1));
            let is_backward = (to.x, to.y) < (from.x, from.y);
            let (from, to) = if is_backward { (to, from) } else { (from, to) };
            if from == to {
                continue;
            }
            let angle = f64::from(to.y - from.y).atan2(f64::from(to.x - from.x));
            let (sin, cos) = angle.sin_cos();
            let project = |point: Vec2, x: f64, y: f64| {
                ((f64::from(point.x) * x + f64::from(point.y) * y) * f64::from(STEPS)).round() as i64
            };
            let weight = if !is_closed {
                LINE
            } else if is_backward == (area > 0.0) {
                -1
            } else {
                1
            };
            let line = self.0.entry(((angle * 1e6).round() as i64, project(from, -sin, cos))).or_default();
            for (end, change) in [(from, weight), (to, -weight)] {
                line.entry(project(end, cos, sin)).or_insert((end, 0)).1 += change;
            }
        }
    }

    /// The longest runs of what is left. With `only_tops`, that leaves out what does not face up.
    fn merged(&self, only_tops: bool) -> Vec<[Vec2; 2]> {
        let mut runs = Vec::new();
        for line in self.0.values() {
            let (mut weight, mut start) = (0, None);
            for &(point, change) in line.values() {
                weight += change;
                if weight < 0 || weight > 0 && !only_tops {
                    start.get_or_insert(point);
                } else {
                    runs.extend(start.take().map(|start| [start, point]).filter(|it| !only_tops || it[0].x != it[1].x));
                }
            }
        }
        runs
    }
}
