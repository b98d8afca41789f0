//! Rapier has no parents, so places are converted to and from the world's space.

use std::iter::successors;

use kumiki::prelude::*;

/// An object with its parent, which is looked up once a frame and not at each use.
#[derive(Clone, Copy, Default, Field)]
pub struct Node {
    pub object: Object,
    pub parent: Option<Object>,
}

impl Node {
    pub fn of(cx: &Context, object: Object) -> Self {
        Self { object, parent: cx.parent(object) }
    }

    /// The object's parent, then that one's, and so on.
    pub fn ancestors(self, cx: &Context) -> impl Iterator<Item = Object> {
        successors(self.parent, |&parent| cx.parent(parent))
    }

    /// Unlike that of `cx.world_transform`, its scale keeps every bit while the object turns under evenly scaled
    /// parents. Each change of scale would build a shape anew.
    pub fn world_transform(self, cx: &Context) -> Transform {
        self.transform_through(cx, self.ancestors(cx))
    }

    /// Where the object is in the space of one of its ancestors.
    pub fn transform_within(self, cx: &Context, ancestor: Object) -> Transform {
        self.transform_through(cx, self.ancestors(cx).take_while(|&parent| parent != ancestor))
    }

    /// Puts the object at a position and rotation in the world, and gives the place that it then has there.
    pub fn set_world_transform(self, cx: &Context, mut place: Transform) -> Transform {
        if let Some(parent) = self.parent {
            let outer = Self::of(cx, parent).world_transform(cx);
            let turn_back = outer.rotation.inverse();
            place.position = turn_back * (place.position - outer.position) / outer.scale;
            place.rotation = turn_back * place.rotation;
        }
        match cx.get_mut::<Transform>(self.object) {
            Ok(mut transform) => {
                place.scale = transform.scale;
                *transform = place;
            }
            Err(_) => cx.add(self.object, place),
        }
        if self.parent.is_some() { self.world_transform(cx) } else { place }
    }

    fn transform_through(self, cx: &Context, parents: impl Iterator<Item = Object>) -> Transform {
        parents.fold(local_transform(cx, self.object), |inner, parent| compose(&local_transform(cx, parent), &inner))
    }
}

/// The place of something that is at `inner` within `outer`. A shape cannot be sheared, so shear is left out.
pub fn compose(outer: &Transform, inner: &Transform) -> Transform {
    let stretch = if outer.scale == Vec3::splat(outer.scale.x) {
        outer.scale
    } else {
        Vec3::AXES.map(|axis| (inner.rotation * axis).powf(2.0).dot(outer.scale)).into()
    };
    Transform {
        position: outer.position + outer.rotation * (outer.scale * inner.position),
        rotation: outer.rotation * inner.rotation,
        scale: stretch * inner.scale,
    }
}

fn local_transform(cx: &Context, object: Object) -> Transform {
    cx.get::<Transform>(object).map_or(Transform::IDENTITY, |transform| *transform)
}
