//! The component of a tile layer, and how other plugins read and set its tiles.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use kumiki::prelude::*;

use crate::data::{LayerData, NUMBER, TileInfo};
use crate::grid::flip_y;

/// A layer of tiles. Cells are counted from the map's top left, with Y down.
#[component]
#[derive(Clone)]
pub struct Tiles {
    /// The imported cells and tilesets.
    pub data: Asset,
    /// Multiplies the tiles' colors.
    pub color: Color,
    /// The cells that differ from `data`. Send `SetTile` to change one.
    pub changed: BTreeMap<(i32, i32), u32>,
    /// These tiles, or values of an int grid, are not solid.
    pub passable: Vec<u32>,
    /// These are one-way platforms.
    pub one_way: Vec<u32>,
    /// The clock of the animated tiles.
    #[field(runtime)]
    pub time: f64,
}

impl Default for Tiles {
    fn default() -> Self {
        let (data, changed, passable, one_way) = Default::default();
        Self { data, color: Color::WHITE, changed, passable, one_way, time: 0.0 }
    }
}

/// Send this to a layer's object to put a tile in a cell. Tile 0 empties it.
#[message]
#[derive(Default)]
struct SetTile {
    cell: IVec2,
    tile: u32,
}

#[handler]
fn set_tile(cx: &Context, tiles: &mut Tiles, &SetTile { cell, tile }: &SetTile) -> Result {
    let (_, data) = load(cx, tiles.data)?;
    if tile != 0 && data.tileset.find(tile).is_none() {
        return Err(Error::new(format!("{} has no tile {}", tiles.data, tile & NUMBER)));
    }
    tiles.changed.insert(cell.into(), tile);
    if data.stacks.iter().enumerate().all(|(height, cells)| cells.get(cell) == if height == 0 { tile } else { 0 }) {
        tiles.changed.remove(&cell.into());
    }
    Ok(())
}

/// The topmost tile in a cell, or 0. Its four highest bits say how it is flipped, as in Tiled.
#[service]
fn tile(cx: &ReadContext, layer: Object, cell: IVec2) -> Result<u32> {
    let tiles = cx.get::<Tiles>(layer)?;
    let (_, data) = load(cx, tiles.data)?;
    let stored = || data.stacks.iter().map(|cells| cells.get(cell)).rfind(|&tile| tile != 0);
    Ok(tiles.changed.get(&cell.into()).copied().or_else(stored).unwrap_or(0))
}

/// The class and the properties of a tile.
#[service]
fn tile_info(cx: &ReadContext, layer: Object, tile: u32) -> Result<TileInfo> {
    let (_, data) = load(cx, cx.get::<Tiles>(layer)?.data)?;
    Ok(data.tileset.details.get(&(tile & NUMBER)).map(|it| it.info.clone()).unwrap_or_default())
}

/// The cell at a point in world space.
#[service]
fn cell_at(cx: &ReadContext, layer: Object, point: Vec2) -> Result<IVec2> {
    let (_, data) = load(cx, cx.get::<Tiles>(layer)?.data)?;
    Ok(data.grid.cell_at(flip_y(to_local(cx, layer)?.transform_point2(point))))
}

/// The center of a cell in world space.
#[service]
fn center_of(cx: &ReadContext, layer: Object, cell: IVec2) -> Result<Vec2> {
    let (_, data) = load(cx, cx.get::<Tiles>(layer)?.data)?;
    Ok(cx.world_matrix(layer)?.transform_point3(flip_y(data.grid.center(cell)).extend(0.0)).truncate())
}

/// From the world's XY plane to an object's.
pub fn to_local(cx: &ReadContext, object: Object) -> Result<Mat3> {
    let Mat4 { x_axis, y_axis, w_axis, .. } = cx.world_matrix(object)?;
    Ok(Mat3::from_cols(x_axis.truncate().with_z(0.0), y_axis.truncate().with_z(0.0), w_axis.truncate().with_z(1.0))
        .inverse())
}

/// `cx.data` copies its value, so each version of a layer is read once.
#[resource]
#[derive(Default)]
pub struct Cache {
    #[field(skip)]
    layers: Mutex<HashMap<Asset, (u64, Arc<LayerData>)>>,
}

impl Cache {
    pub fn retain(&self, is_used: impl Fn(Asset) -> bool) {
        self.layers.lock().unwrap_or_else(PoisonError::into_inner).retain(|&asset, _| is_used(asset));
    }
}

/// Returns the data with its version.
pub fn load(cx: &ReadContext, asset: Asset) -> Result<(u64, Arc<LayerData>)> {
    let (version, cache) = (cx.asset_version(asset)?, cx.resource::<Cache>()?);
    let mut layers = cache.layers.lock().unwrap_or_else(PoisonError::into_inner);
    if layers.get(&asset).is_none_or(|known| known.0 != version) {
        layers.insert(asset, (version, Arc::new(cx.data(asset))));
    }
    Ok(layers[&asset].clone())
}
