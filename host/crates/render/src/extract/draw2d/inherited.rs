//! What an object's 2D elements get from the object and its ancestors.

use glam::{Vec2, Vec3};
use kumiki::{ClipRect, Object, Opacity, Parallax, Place, SortByY};
use kumiki_world::{Builtins, Pose, TypeKey, World};

use super::{ListBuilder, Placement};
use crate::draw2d::Plane;

/// Clip rectangles that are nested deeper than this lose the outermost ones.
const CLIP_DEPTH_LIMIT: u32 = 64;

/// Each object is the nearest that has the component.
#[derive(Clone, Copy)]
pub struct Inherited {
    pub anchor: Option<Place>,
    opacity: f32,
    clip: Option<Object>,
    sorter: Option<(Object, SortByY)>,
    parallax: Option<(Object, Parallax)>,
}

impl Default for Inherited {
    fn default() -> Self {
        Self { anchor: None, opacity: 1.0, clip: None, sorter: None, parallax: None }
    }
}

/// The keys of `Anchor`, `Opacity`, `ClipRect`, `SortByY` and `Parallax`, or `None` if no object has any of them.
pub fn inherited_types(world: &World) -> Option<[TypeKey; 5]> {
    let types = &world.types;
    let keys = [
        Builtins::ANCHOR,
        types.key_of::<Opacity>(),
        types.key_of::<ClipRect>(),
        types.key_of::<SortByY>(),
        types.key_of::<Parallax>(),
    ];
    keys.iter().any(|&ty| !types[ty].tables().is_empty()).then_some(keys)
}

#[inline]
pub fn own<T: Copy + 'static>(world: &World, object: Object, ty: TypeKey) -> Option<T> {
    let is_enabled = !world.types[ty].tables().is_empty() && world.enabled(object, ty) == Some(true);
    is_enabled.then(|| world.builtin_ref(object, ty).copied())?
}

impl ListBuilder<'_> {
    #[inline]
    pub(super) fn inherited(&mut self, object: Object) -> Inherited {
        let (world, Some([_, opacity, clip, sorter, parallax])) = (self.scope.world(), self.inherited_types) else {
            return Inherited::default();
        };
        self.extractor.inherited.descend(world, object, |above, object| Inherited {
            anchor: world.own_anchor(object).or(above.anchor),
            opacity: above.opacity * own(world, object, opacity).map_or(1.0, |it: Opacity| it.alpha.clamp(0.0, 1.0)),
            clip: own::<ClipRect>(world, object, clip).map(|_| object).or(above.clip),
            sorter: own(world, object, sorter).map(|it| (object, it)).or(above.sorter),
            parallax: own(world, object, parallax).map(|it| (object, it)).or(above.parallax),
        })
    }

    #[inline]
    pub(super) fn place(&mut self, object: Object, inherited: Inherited, pose: &impl Fn(Object) -> Pose) -> Placement {
        let mut placement = self.place_unclipped(object, inherited, pose);
        placement.clip = inherited.clip.and_then(|owner| self.clip_of(owner, pose, CLIP_DEPTH_LIMIT));
        placement
    }

    #[inline]
    fn place_unclipped(&self, object: Object, inherited: Inherited, pose: &impl Fn(Object) -> Pose) -> Placement {
        let (Inherited { anchor, opacity, sorter, parallax, .. }, mut own) = (inherited, pose(object));
        if let Some((owner, Parallax { factor, origin })) = parallax.filter(|_| anchor.is_none()) {
            let origin = pose(owner).to_matrix().transform_point3(origin.extend(0.0));
            own.position += (self.view.position - origin) * (Vec2::ONE - factor).extend(0.0);
        }
        Placement {
            object,
            pose: own,
            anchor,
            opacity,
            clip: None,
            height: self.view.height_of(own.position, self.space, anchor),
            depth: sorter.map_or(f32::NEG_INFINITY, |(owner, it)| 0.0 - (pose(owner).position.y + it.offset)),
            sequence: self.scope.world().objects.sequence(object),
        }
    }

    fn clip_of(&mut self, owner: Object, pose: &impl Fn(Object) -> Pose, depth: u32) -> Option<u32> {
        if let Some(&known) = self.extractor.clips.get(&owner) {
            return Some(known);
        }
        let world = self.scope.world();
        let rect = own::<ClipRect>(world, owner, world.types.key_of::<ClipRect>()).filter(|_| depth > 0)?;
        let outer = world.parent(owner).and_then(|parent| self.inherited(parent).clip);
        let (clip, inherited) = (outer.and_then(|outer| self.clip_of(outer, pose, depth - 1)), self.inherited(owner));
        let index = self.add_clip(&Placement { clip, ..self.place_unclipped(owner, inherited, pose) }, rect);
        self.extractor.clips.insert(owner, index);
        Some(index)
    }

    pub(super) fn add_clip(&mut self, placement: &Placement, rect: ClipRect) -> u32 {
        let plane: Plane = self.plane(placement, false).scaled(rect.size / 2.0);
        self.list.clips.push((plane, placement.clip));
        self.list.clips.len() as u32 - 1
    }
}

impl Placement {
    pub(super) fn moved(&self, by: Vec2) -> Self {
        Self {
            pose: Pose { position: self.pose.position + self.pose.linear() * Vec3::from((by, 0.0)), ..self.pose },
            ..*self
        }
    }
}
