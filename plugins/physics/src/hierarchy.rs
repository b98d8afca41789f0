//! Converts transforms to and from world space, because rapier has no hierarchy.

use std::iter::successors;

use kumiki::prelude::*;

use crate::place::Place;

/// An object with its parent, which is looked up once per frame instead of at each use.
#[derive(Clone, Copy, Default, Field)]
pub struct Node {
    pub object: Object,
    pub parent: Option<Object>,
}

impl Node {
    pub fn of(cx: &Context, object: Object) -> Self {
        Self { object, parent: cx.parent(object) }
    }

    /// The object's ancestors, nearest first.
    pub fn ancestors(self, cx: &Context) -> impl Iterator<Item = Object> {
        successors(self.parent, |&parent| cx.parent(parent))
    }

    pub fn world_place(self, cx: &Context) -> Place {
        self.place_through(cx, self.ancestors(cx))
    }

    /// The object's place relative to one of its ancestors.
    pub fn place_within(self, cx: &Context, ancestor: Object) -> Place {
        self.place_through(cx, self.ancestors(cx).take_while(|&parent| parent != ancestor))
    }

    /// Sets the object's world position and rotation, and returns its resulting place.
    pub fn set_world_place(self, cx: &Context, place: Place) -> Place {
        let mut local = Transform::at(place.position).with_rotation(place.rotation);
        if let Some(parent) = self.parent {
            let outer = Self::of(cx, parent).world_place(cx);
            local.position = outer.inverse_transform_point(place.position);
            local.rotation = outer.inverse_transform_rotation(place.rotation);
        }
        match cx.get_mut::<Transform>(self.object) {
            Ok(mut transform) => {
                local.scale = transform.scale;
                *transform = local;
            }
            Err(_) => cx.add(self.object, local),
        }
        if self.parent.is_some() { self.world_place(cx) } else { local.into() }
    }

    fn place_through(self, cx: &Context, parents: impl Iterator<Item = Object>) -> Place {
        parents.fold(local_place(cx, self.object), |inner, parent| local_place(cx, parent).then(&inner))
    }
}

fn local_place(cx: &Context, object: Object) -> Place {
    cx.get::<Transform>(object).map_or(Place::default(), |transform| (*transform).into())
}
