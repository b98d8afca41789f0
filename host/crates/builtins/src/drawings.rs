//! Drawings: the sprites, meshes and post effects that plugins draw from their own slices.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};
use kumiki::abi::drawing::Drawings as Table;
use kumiki::abi::{RawContext, Slice, Status};
use kumiki::value::Reader;
use kumiki::{
    Asset, Element, MeshInstance, MeshSource, Object, PostEffect, ShaderParams, Sprite, SpriteInstance, Transform,
};
use kumiki_base::{Result, diagnostic};
use kumiki_importers::Image;
use kumiki_importers::font::FontFile;
use kumiki_importers::model::{ModelFile, copy_checked};
use kumiki_importers::shader::Shader;
use kumiki_sim::{AccessError, Core, PluginId, Subsystem, SubsystemRegistry, attempt, enter};

use crate::drawables::check_effect;

/// Both limits are for one drawing.
const INSTANCE_LIMIT: usize = 1 << 20;
const CALL_LIMIT: usize = 65_536;

/// By owner and plugin.
#[derive(Default)]
pub struct Drawings(BTreeMap<(Object, u32), Drawing>);

#[derive(Default)]
pub struct Drawing {
    pub flat: Vec<Flat>,
    pub meshes: Vec<(MeshSource, Vec<MeshInstance>)>,
    pub effects: Vec<(PostEffect, ShaderParams)>,
    call_id: u64,
    calls: usize,
    instances: usize,
}

/// One 2D part of a drawing.
pub enum Flat {
    Sprites { sprite: Sprite, instances: Arc<Vec<SpriteData>>, is_in_world: bool },
    Element(Vec2, Element),
}

/// A [`SpriteInstance`] as the GPU reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SpriteData {
    position_and_rotation: [f32; 4],
    size: [f32; 2],
    frame: u32,
    color: [f32; 4],
}

impl Subsystem for Drawings {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&Table { sprites, element, meshes, post_effect, clear });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        self.0.retain(|&(owner, _), _| core.world.objects.is_alive(owner) || core.removed.contains(owner));
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        for Drawing { flat, meshes, effects, .. } in self.0.values() {
            for part in flat {
                match part {
                    Flat::Sprites { sprite, .. } | Flat::Element(_, Element::Sprite(sprite)) => {
                        core.assets.mark_used::<Image>([sprite.path]);
                    }
                    Flat::Element(_, Element::Text(text)) if text.font != Asset::NONE => {
                        core.assets.mark_used::<FontFile>([text.font]);
                    }
                    Flat::Element(..) => {}
                }
            }
            let models =
                meshes.iter().filter_map(|it| if let MeshSource::Model(path) = it.0 { Some(path) } else { None });
            core.assets.mark_used::<ModelFile>(models);
            core.assets.mark_used::<Shader>(effects.iter().map(|(effect, _)| effect.shader));
            core.assets.mark_used::<Image>(effects.iter().flat_map(|(_, params)| params.images.values().copied()));
        }
    }

    fn types_changed(&mut self, core: &mut Core<'_>) {
        self.0.retain(|&(_, plugin), _| core.is_loaded(PluginId(plugin)));
    }

    fn world_replaced(&mut self, _core: &mut Core<'_>) {
        self.0.clear();
    }
}

impl Drawings {
    /// Each drawing with its owner, which may have been destroyed.
    pub fn all(&self) -> impl Iterator<Item = (Object, &Drawing)> {
        self.0.iter().map(|(&(owner, _), drawing)| (owner, drawing))
    }
}

/// What one call adds to a drawing.
enum Part {
    Flat(Flat),
    Meshes(MeshSource, Vec<MeshInstance>),
    Effect(PostEffect, ShaderParams),
}

extern "C" fn sprites(cx: &RawContext, owner: Object, sprite: Slice<'_, u8>, all: Slice<'_, SpriteInstance>) -> Status {
    let part = || {
        let (sprite, is_in_world) = Reader::new(sprite.get()).read_new();
        let instances = Arc::new(copy_sprites(all.get()).map_err(not_finite)?);
        Ok(Part::Flat(Flat::Sprites { sprite, instances, is_in_world }))
    };
    draw(cx, owner, || all.get().len(), part)
}

extern "C" fn element(cx: &RawContext, owner: Object, element: Slice<'_, u8>) -> Status {
    let part = || match Reader::new(element.get()).read_new::<(Vec2, Element)>() {
        (position, element) if position.is_finite() => Ok(Part::Flat(Flat::Element(position, element))),
        (position, _) => Err(diagnostic!("the position {position} is not finite")),
    };
    draw(cx, owner, || 0, part)
}

#[expect(unsafe_code, reason = "this is the boundary")]
fn copy_sprites(all: &[SpriteInstance]) -> Result<Vec<SpriteData>, usize> {
    const _: () = assert!(size_of::<SpriteData>() == size_of::<SpriteInstance>());
    // SAFETY: both types are the same eleven four-byte numbers.
    let all: &[SpriteData] = unsafe { std::slice::from_raw_parts(all.as_ptr().cast(), all.len()) };
    // Zero times a sum is zero only if all its numbers are finite.
    let zero = |it: &SpriteData| {
        let size = Vec4::new(it.size[0], it.size[1], 0.0, 0.0);
        (Vec4::from(it.position_and_rotation) + Vec4::from(it.color) + size) * 0.0
    };
    copy_checked(all, |chunk| chunk.iter().map(zero).sum::<Vec4>() == Vec4::ZERO)
}

extern "C" fn meshes(cx: &RawContext, owner: Object, mesh: Slice<'_, u8>, all: Slice<'_, MeshInstance>) -> Status {
    let is_finite = |MeshInstance { transform: Transform { position, rotation, scale, .. }, color }: &MeshInstance| {
        position.is_finite() && rotation.is_finite() && scale.is_finite() && Vec4::from(color.to_array()).is_finite()
    };
    let copy = || copy_checked(all.get(), |chunk| chunk.iter().all(is_finite)).map_err(not_finite);
    draw(cx, owner, || all.get().len(), || Ok(Part::Meshes(Reader::new(mesh.get()).read_new(), copy()?)))
}

extern "C" fn post_effect(cx: &RawContext, owner: Object, effect: Slice<'_, u8>) -> Status {
    let part = || {
        let (effect, params): (PostEffect, ShaderParams) = Reader::new(effect.get()).read_new();
        check_effect(&effect).map(|()| Part::Effect(effect, params))
    };
    draw(cx, owner, || 0, part)
}

extern "C" fn clear(cx: &RawContext, owner: Object) {
    enter(cx, |sim| {
        let key = (owner, sim.caller().0);
        sim.split::<Drawings>().0.0.remove(&key);
    });
}

/// A call that fails leaves the drawing as it was.
fn draw(cx: &RawContext, owner: Object, count: impl FnOnce() -> usize, part: impl FnOnce() -> Result<Part>) -> Status {
    attempt(cx, |sim| {
        sim.world().layer_of(owner).ok_or(AccessError::Dead)?;
        let (key, call_id) = ((owner, sim.caller().0), sim.call_id());
        let drawing = sim.split::<Drawings>().0.0.entry(key).or_default();
        let (calls, instances) = if drawing.call_id == call_id { (drawing.calls, drawing.instances) } else { (0, 0) };
        let (calls, instances) = (calls + 1, instances + count());
        let part = match instances <= INSTANCE_LIMIT && calls <= CALL_LIMIT {
            true => part(),
            false => Err(diagnostic!("a drawing has at most {INSTANCE_LIMIT} instances in {CALL_LIMIT} calls")),
        };
        let outcome = part.map(|part| {
            if calls == 1 {
                drawing.flat.clear();
                drawing.meshes.clear();
                drawing.effects.clear();
            }
            (drawing.call_id, drawing.calls, drawing.instances) = (call_id, calls, instances);
            match part {
                Part::Flat(flat) => drawing.flat.push(flat),
                Part::Meshes(mesh, all) => drawing.meshes.push((mesh, all)),
                Part::Effect(effect, params) => drawing.effects.push((effect, params)),
            }
        });
        outcome.map_err(|error| {
            sim.fail_with_message(error.context(format!("cannot draw for {}", sim.world().describe(owner))))
        })
    })
}

fn not_finite(index: usize) -> kumiki_base::Diagnostic {
    diagnostic!("instance {index} has a number that is NaN or infinite")
}
