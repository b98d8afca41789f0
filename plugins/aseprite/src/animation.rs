//! Plays a file's frames on the object's `Sprite`.

use kumiki::prelude::*;

use crate::sheet::{Info, Tag, frames};

/// Plays a tag of an Aseprite file on the object's `Sprite`, on the layer's clock.
#[component]
struct Animation {
    /// An .aseprite file or an exported .json sheet. Setting `Sprite.path` to one sets this too.
    file: Asset,
    /// The tag to play, or empty for all frames. Changing it starts that tag from its beginning.
    tag: String,
    /// The layers and groups to show. With none, the visible ones are shown.
    layers: Vec<String>,
    speed: f32,
    /// If false, a tag that would repeat for ever plays once. A tag with a repeat count plays that often.
    looping: bool,
    /// The seconds since the tag began. Set it to 0 to play the tag again.
    time: f64,
    /// Set by the plugin: whether the tag has finished, and holds its last frame.
    ended: bool,
    /// Set by the plugin: the tag that `time` is for.
    playing: String,
    #[field(skip)]
    loaded: Option<Loaded>,
}

impl Default for Animation {
    fn default() -> Self {
        let (file, tag, layers, time, ended, playing, loaded) = Default::default();
        Self { file, tag, layers, speed: 1.0, looping: true, time, ended, playing, loaded }
    }
}

struct Loaded {
    source: (Asset, Vec<String>),
    sheet: Asset,
    version: u64,
    info: Info,
}

/// Sent to the object when its tag ends, and each time that a looping one starts over. A coroutine waits for it with
/// `co.message::<TagEnded>()`.
#[message]
#[derive(Default)]
struct TagEnded {
    tag: String,
}

#[processor(late)]
fn play(cx: &Context, mut all: Query<(Object, &mut Animation, &mut Sprite)>) -> Result {
    let played = all.iter_mut().map(|(object, animation, sprite)| animation.advance(cx, object, sprite, cx.delta()));
    played.fold(Ok(()), Result::and)
}

#[on_add]
fn show_first_frame(cx: &Context, object: Object, animation: &mut Animation) -> Result {
    cx.get_mut::<Sprite>(object).map_or(Ok(()), |mut sprite| animation.advance(cx, object, &mut sprite, 0.0))
}

impl Animation {
    fn advance(&mut self, cx: &Context, object: Object, sprite: &mut Sprite, delta: f32) -> Result {
        if sprite.path.is_file() && sprite.path != Asset::NONE && (self.file == Asset::NONE || is_source(sprite.path)) {
            self.file = sprite.path;
        }
        let is_current = |it: &Loaded| {
            (it.source.0, &it.source.1) == (self.file, &self.layers)
                && cx.asset_version(it.sheet).ok() == Some(it.version)
        };
        let loaded = match self.loaded.take().filter(is_current) {
            None if self.file == Asset::NONE => return Ok(()),
            known => known.map_or_else(|| self.load(cx), Ok)?,
        };
        let Loaded { sheet, info, .. } = &*self.loaded.insert(loaded);
        (sprite.path, sprite.columns, sprite.rows) = (*sheet, info.grid().x, info.grid().y);
        let whole = Tag { last: info.seconds.len().saturating_sub(1) as u32, ..Tag::default() };
        let tag = if self.tag.is_empty() { Some(&whole) } else { info.tags.iter().find(|tag| tag.name == self.tag) };
        let Some(tag) = tag else {
            let names: Vec<&String> = info.tags.iter().map(|tag| &tag.name).collect();
            return Err(Error::new(format!("{} has no tag {:?}; its tags are {names:?}", self.file, self.tag)));
        };
        let before = if self.playing == self.tag { self.time } else { 0.0 };
        self.time = if self.playing == self.tag { before + f64::from(delta * self.speed.max(0.0)) } else { 0.0 };
        self.playing.clone_from(&self.tag);
        let [(_, laps_before), (frame, laps)] =
            [before, self.time].map(|time| position(tag, &info.seconds, self.looping, time));
        (sprite.frame, self.ended) = (frame, laps > 0 && (tag.repeats > 0 || !self.looping));
        if laps > laps_before {
            cx.send(object, TagEnded { tag: self.tag.clone() });
        }
        Ok(())
    }

    fn load(&self, cx: &ReadContext) -> Result<Loaded> {
        let sheet = frames(self.file, self.layers.clone());
        let (version, info) = (cx.asset_version(sheet)?, cx.data(format!("{sheet}#info")));
        Ok(Loaded { source: (self.file, self.layers.clone()), sheet, version, info })
    }
}

fn is_source(asset: Asset) -> bool {
    let path = asset.name().to_lowercase();
    [".aseprite", ".ase", ".json"].iter().any(|ending| path.ends_with(ending))
}

/// The frame at a time, and how often the tag has ended by then. As in Aseprite, each way of a ping-pong is one pass.
fn position(tag: &Tag, seconds: &[f32], looping: bool, time: f64) -> (u32, u64) {
    let (span, bounces) = (u64::from(tag.last - tag.first), tag.is_ping_pong && tag.last > tag.first);
    let cycle = if bounces { 2 * span } else { span + 1 };
    let frame = |step: u64| {
        let along = (step % cycle).min(if bounces { cycle - step % cycle } else { span }) as u32;
        if tag.is_reversed { tag.last - along } else { tag.first + along }
    };
    let duration = |step: u64| f64::from(seconds.get(frame(step) as usize).copied().unwrap_or_default()).max(0.001);
    // A frame's last instant counts as the next one's, despite rounding.
    let (time, period) = (time.max(0.0) + 1e-6, (0..cycle).map(duration).sum::<f64>());
    let (mut step, mut left) = (((time / period) as u64).saturating_mul(cycle).min(u64::MAX / 2), time % period);
    while left >= duration(step) {
        (left, step) = (left - duration(step), step + 1);
    }
    let passes = if tag.repeats == 0 && !looping { 1 + u64::from(bounces) } else { tag.repeats.into() };
    let last = if bounces { passes * span } else { (passes * cycle).saturating_sub(1) };
    if passes == 0 { (frame(step), step / cycle) } else { (frame(step.min(last)), u64::from(step > last)) }
}

/// A slice in the current frame, in the sprite's pixels from its object, with Y up. It is mirrored with the sprite.
#[derive(Default, Field)]
struct Slice {
    center: Vec2,
    size: Vec2,
    /// The center, if the slice has no pivot.
    pivot: Vec2,
    /// For `Sprite.border`, if it is a nine-slice.
    border: [u32; 4],
}

/// Finds a slice, such as a hitbox, of an object that has an `Animation`. Gives `None` in a frame that lacks it.
#[service]
fn slice(cx: &ReadContext, object: Object, name: String) -> Result<Option<Slice>> {
    let (animation, sprite) = (cx.get::<Animation>(object)?, cx.get::<Sprite>(object)?);
    let Loaded { info, .. } = animation.load(cx)?;
    let Some((_, keys)) = info.slices.iter().find(|slice| slice.0 == name) else {
        let names: Vec<&String> = info.slices.iter().map(|slice| &slice.0).collect();
        return Err(Error::new(format!("{} has no slice {name:?}; its slices are {names:?}", animation.file)));
    };
    let (whole, flip) = (info.size.as_vec2(), 1.0 - 2.0 * vec2(sprite.flip_x.into(), sprite.flip_y.into()));
    let place = |point: Vec2| (vec2(point.x, whole.y - point.y) - sprite.pivot * whole) * flip;
    Ok(keys.iter().rfind(|key| key.frame <= sprite.frame).filter(|key| key.size != UVec2::ZERO).map(|key| {
        let (corner, size) = (key.corner.as_vec2(), key.size.as_vec2());
        Slice {
            center: place(corner + size / 2.0),
            size,
            pivot: place(corner + key.pivot.map_or(size / 2.0, |it| it.as_vec2())),
            border: key.border,
        }
    }))
}
