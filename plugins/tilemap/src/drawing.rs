//! Draws the part of each layer that the cameras see, and again only when that changes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use kumiki::prelude::*;

use crate::data::{CHUNK, LayerData, frame_at};
use crate::grid::flip_y;
use crate::tiles::{Cache, Tiles, load, to_local};

/// A layer of up to this many cells is drawn whole, so that the editor's free camera sees it too.
const WHOLE_LIMIT: u64 = 16_384;
const WHOLE_LIMIT_IN_EDITOR: u64 = 1 << 20;
/// The most that a drawing takes.
const TILE_LIMIT: usize = 1 << 20;

/// Cycles the `Sprite` of a tile object through its tile's animation.
#[component]
#[derive(Clone, Default)]
pub struct AnimatedTile {
    /// The image, the region and the seconds of each frame.
    pub frames: Vec<((Asset, [u32; 4]), f32)>,
    pub time: f64,
}

#[processor]
fn animate(cx: &Context, mut layers: Query<&mut Tiles>, mut objects: Query<(&mut AnimatedTile, &mut Sprite)>) {
    layers.iter_mut().for_each(|tiles| tiles.time += f64::from(cx.delta()));
    for (tile, sprite) in &mut objects {
        tile.time += f64::from(cx.delta());
        (sprite.path, sprite.region) = frame_at(&tile.frames, tile.time).unwrap_or((sprite.path, sprite.region));
    }
}

/// A hash of what was last drawn for each layer.
#[resource]
#[derive(Default)]
struct Drawn {
    #[field(skip)]
    hashes: HashMap<Object, u64>,
    #[field(skip)]
    is_queued: bool,
}

/// The plugin sends this to itself, to act at the commit, when the cameras have moved and the tiles have been set.
#[message]
#[derive(Default)]
pub struct Refresh;

#[processor(late)]
fn queue_refresh(cx: &Context, drawn: &mut Drawn) {
    drawn.is_queued = true;
    cx.broadcast(Refresh);
}

#[on_add]
fn show_new(cx: &Context, _: &Tiles, drawn: &mut Drawn) {
    if !drawn.is_queued {
        queue_refresh(cx, drawn);
    }
}

#[handler]
fn refresh(cx: &Context, _: &Refresh, drawn: &mut Drawn) -> Result {
    draw_all(cx, drawn)
}

#[on_restore]
fn draw_all(cx: &Context, drawn: &mut Drawn) -> Result {
    let (layers, mut outcome) = (cx.query::<(Object, &Tiles)>()?, Ok(()));
    drawn.is_queued = false;
    let count = drawn.hashes.len();
    drawn.hashes.extract_if(|&object, _| layers.get(object).is_none()).for_each(|(object, _)| cx.clear_drawing(object));
    if drawn.hashes.len() < count {
        cx.resource::<Cache>()?.retain(|asset| layers.iter().any(|(_, tiles)| tiles.data == asset));
    }
    for (object, tiles) in layers.iter().filter(|(_, tiles)| tiles.data != Asset::NONE) {
        outcome = outcome.and(draw(cx, object, tiles, drawn.hashes.entry(object).or_default()));
    }
    outcome
}

fn draw(cx: &Context, object: Object, tiles: &Tiles, drawn: &mut u64) -> Result {
    let (version, data) = load(cx, tiles.data)?;
    let (windows, mut hasher) = (visible_chunks(cx, object, &data)?, DefaultHasher::new());
    (version, &windows, &tiles.changed, tiles.color.to_array().map(f32::to_bits)).hash(&mut hasher);
    data.tileset.details.values().for_each(|tile| frame_at(&tile.animation, tiles.time).hash(&mut hasher));
    if std::mem::replace(drawn, hasher.finish()) == hasher.finish() {
        return Ok(());
    }
    let is_seen = |chunk: IVec2| windows.iter().any(|&[low, high]| chunk.cmpge(low).all() && chunk.cmple(high).all());
    let stored =
        data.stacks.iter().enumerate().flat_map(|(height, cells)| cells.filled(is_seen).map(move |it| (height, it)));
    let changed = tiles.changed.iter().map(|(&at, &tile)| (0, (IVec2::from(at), tile)));
    let changed = changed.filter(|(_, (at, _))| is_seen(at.div_euclid(IVec2::splat(CHUNK))));
    let mut cells: Vec<_> = stored
        .filter(|(_, (at, _))| !tiles.changed.contains_key(&(*at).into()))
        .chain(changed)
        .take(TILE_LIMIT)
        .collect();
    cells.sort_by_cached_key(|&(height, (at, _))| (height, data.grid.rank(at)));
    let mut placed: Vec<_> = cells
        .into_iter()
        .filter_map(|(height, (at, tile))| Some((height, data.place(at, data.tileset.animated(tile, tiles.time))?)))
        .collect();
    if data
        .tileset
        .sheets
        .values()
        .all(|sheet| sheet.sprite.size.cmple(data.grid.cell).all() && sheet.offset == Vec2::ZERO)
    {
        // No tile overlaps another, so each sheet needs only one draw call.
        placed.sort_by_key(|&(height, (sheet, _))| (height, std::ptr::from_ref(sheet)));
    }
    cx.clear_drawing(object);
    placed.retain(|_| tiles.color.a > 0.0);
    for run in placed.chunk_by(|(_, (a, _)), (_, (b, _))| std::ptr::eq(*a, *b)) {
        let (sprite, instances) = (run[0].1.0.sprite, run.iter().map(|(_, (_, instance))| *instance));
        let instances: Vec<_> = instances.map(|it| SpriteInstance { color: tiles.color, ..it }).collect();
        cx.draw_sprites(object, &sprite, &instances)?;
    }
    Ok(())
}

/// For each camera, the first and the last chunk that it can see a tile of.
fn visible_chunks(cx: &Context, object: Object, data: &LayerData) -> Result<Vec<[IVec2; 2]>> {
    let layer = cx.layer_of(object)?;
    let limit = if cx.is_editing() { WHOLE_LIMIT_IN_EDITOR } else { WHOLE_LIMIT };
    let is_small = data.stacks.iter().all(|cells| cells.count() <= limit);
    if is_small || cx.layer_settings(layer)?.camera != Space::TwoD {
        return Ok(vec![[IVec2::MIN, IVec2::MAX]]);
    }
    let cameras = cx.query_in::<(Object, &Camera)>(layer)?;
    let mut cameras =
        cameras.iter().map(|(eye, &camera)| Ok((cx.world_transform(eye)?, camera))).collect::<Result<Vec<_>>>()?;
    if cameras.iter().all(|(_, camera)| camera.target != Asset::NONE) {
        cameras.push(Default::default());
    }
    let (parallax, to_local) = (cx.get::<Parallax>(object).map(|it| *it).unwrap_or_default(), to_local(cx, object)?);
    let origin = to_local.inverse().transform_point2(parallax.origin);
    let reach =
        data.tileset.sheets.values().map(|it| it.sprite.size.max_element() + it.offset.length()).fold(0.0, f32::max);
    // The picture lags by up to a frame, so it needs a few cells more.
    let margin = (reach / data.grid.cell.min_element() * 2.0) as i32 + 2;
    let window = |(eye, camera): (Transform, Camera)| {
        let picture = if camera.target == Asset::NONE { cx.screen_size() } else { camera.target_size.as_vec2() };
        let picture = picture * Vec2::from_slice(&camera.viewport[2..]);
        let half = picture * if camera.height == 0.0 { 0.5 } else { camera.height / picture.y / 2.0 };
        let center = origin + (eye.position.truncate() - origin) * parallax.factor;
        let corners =
            [half, -half, flip_y(half), -flip_y(half)].map(|it| center + (eye.rotation * it.extend(0.0)).truncate());
        let cells = corners.map(|it| data.grid.cell_at(flip_y(to_local.transform_point2(it))));
        let [low, high] =
            [cells.into_iter().fold(IVec2::MAX, IVec2::min), cells.into_iter().fold(IVec2::MIN, IVec2::max)];
        [low.saturating_sub(IVec2::splat(margin)), high.saturating_add(IVec2::splat(margin))]
            .map(|it| it.div_euclid(IVec2::splat(CHUNK)))
    };
    Ok(cameras.into_iter().map(window).collect())
}
