//! Rapier has no parents, so places are converted to and from the world's space.

use std::iter::successors;

use kumiki::prelude::*;

/// The object's parent, then that one's, and so on.
pub fn ancestors(cx: &Context, object: Object) -> impl Iterator<Item = Object> {
    successors(cx.parent(object), |&parent| cx.parent(parent))
}

/// Where the object is within one of its ancestors, or with `None` within the world.
///
/// Unlike that of `cx.world_transform`, its scale keeps every bit while the object turns under evenly scaled
/// parents. Each change of scale would build a shape anew.
pub fn place_within(cx: &Context, object: Object, ancestor: Option<Object>) -> Transform {
    let parents = ancestors(cx, object).take_while(|&parent| Some(parent) != ancestor);
    parents.fold(local_place(cx, object), |inner, parent| compose(&local_place(cx, parent), &inner))
}

/// Puts the object at a position and rotation in the world, and gives the place that it then has there.
pub fn set_world_place(cx: &Context, object: Object, mut place: Transform) -> Transform {
    let parent = cx.parent(object).map(|parent| place_within(cx, parent, None));
    if let Some(parent) = parent {
        let turn_back = parent.rotation.inverse();
        place.position = turn_back * (place.position - parent.position) / parent.scale;
        place.rotation = turn_back * place.rotation;
    }
    match cx.get_mut::<Transform>(object) {
        Ok(mut transform) => {
            place.scale = transform.scale;
            *transform = place;
        }
        Err(_) => cx.add(object, place),
    }
    if parent.is_some() { place_within(cx, object, None) } else { place }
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

fn local_place(cx: &Context, object: Object) -> Transform {
    cx.get::<Transform>(object).map_or(Transform::IDENTITY, |transform| *transform)
}
