//! The capability for objects, their names and their hierarchy.

use kumiki::abi::access::{BY_GUARD, READ};
use kumiki::abi::data::Item;
use kumiki::abi::objects::{ACTIVE, ACTIVE_ITSELF, ALIVE, DYING, FIRST_CHILD, NEXT_SIBLING, Objects, PARENT};
use kumiki::abi::{InvalidArgument, Pointer, RawContext, Sink, Slice, Status, Text};
use kumiki::{Layer, Object, Transform};
use kumiki_world::{Builtins, Flag, Pose};

use super::{command, enter};
use crate::Simulation;
use crate::boundary::access_error::AccessError;
use crate::commands::command::Command;

pub static TABLE: Objects = Objects {
    spawn,
    destroy,
    is,
    name,
    set_name,
    find,
    relative,
    set_parent,
    set_active,
    layer_of,
    set_layer,
    world_transform,
    skip_interpolation,
};

unsafe extern "C" fn spawn(cx: &RawContext, layer: Layer, name: Text<'_>, items: Slice<'_, Item>) -> Object {
    enter(cx, |sim| {
        let (plugin, items) = (sim.caller(), sim.checked_components(&items));
        let object = sim.world.spawn(layer, name.get(), plugin.0);
        for &item in items {
            // SAFETY: the plugin transfers ownership of the item.
            if let Some(staged) = unsafe { sim.receive(item) } {
                sim.world.add_to_newest(staged);
            }
        }
        if sim.world.layers.get(layer).is_none() {
            sim.drop_command(plugin, Command::Spawn(object));
            return Object::NONE;
        }
        if sim.enqueue_in_place(plugin, || Command::Spawn(object)) { object } else { Object::NONE }
    })
}

extern "C" fn destroy(cx: &RawContext, object: Object) -> bool {
    enter(cx, |sim| {
        let plugin = sim.caller();
        if !sim.world.objects.is_alive(object) {
            sim.count_dropped(plugin);
            return false;
        }
        let made_dying = sim.world.objects.set(object, Flag::Dying, true);
        let made_muted = sim.queue.is_committing && sim.world.objects.set(object, Flag::Muted, true);
        sim.queue.any_muted |= made_muted;
        let is_queued = (made_dying || made_muted)
            && sim.enqueue_in_place(plugin, || Command::Destroy { object, made_dying, made_muted });
        is_queued && made_dying
    })
}

extern "C" fn is(cx: &RawContext, object: Object, state: u32) -> bool {
    enter(cx, |Simulation { world, .. }| match state {
        ALIVE => world.objects.is_alive(object),
        DYING => world.inherits(object, Flag::Dying),
        ACTIVE => world.is_active(object),
        ACTIVE_ITSELF => world.objects.is_alive(object) && !world.objects.has(object, Flag::Inactive),
        _ => InvalidArgument("it asks about an unknown state of an object").raise(),
    })
}

extern "C" fn name(cx: &RawContext, object: Object, mut out: Sink<'_>) -> Status {
    enter(cx, |sim| {
        let outcome = sim.world.name(object).map(|name| out.append(name.as_bytes())).ok_or(AccessError::Dead);
        sim.status_of(outcome)
    })
}

extern "C" fn set_name(cx: &RawContext, object: Object, name: Text<'_>) {
    command(cx, |_| Command::SetName(object, name.get().into()));
}

extern "C" fn find(cx: &RawContext, name: Text<'_>) -> Object {
    enter(cx, |sim| sim.world.find(name.get()).unwrap_or_default())
}

extern "C" fn relative(cx: &RawContext, object: Object, relation: u32) -> Object {
    let found = enter(cx, |Simulation { world, .. }| match relation {
        PARENT => world.parent(object),
        FIRST_CHILD => world.first_child(object),
        NEXT_SIBLING => world.next_sibling(object),
        _ => InvalidArgument("it asks for an unknown relative of an object").raise(),
    });
    found.unwrap_or_default()
}

extern "C" fn set_parent(cx: &RawContext, object: Object, parent: Object) {
    enter(cx, |sim| match parent {
        Object::NONE => _ = sim.enqueue(sim.caller(), Command::SetParent(object, None)),
        _ if sim.world.objects.is_alive(parent) => {
            _ = sim.enqueue(sim.caller(), Command::SetParent(object, Some(parent)))
        }
        _ => sim.count_dropped(sim.caller()),
    });
}

extern "C" fn set_active(cx: &RawContext, object: Object, active: bool) {
    command(cx, |_| Command::SetActive(object, active));
}

extern "C" fn layer_of(cx: &RawContext, object: Object, mut out: Pointer<&mut Layer>) -> Status {
    enter(cx, |sim| sim.status_of(sim.world.layer_of(object).map(|layer| *out = layer).ok_or(AccessError::Dead)))
}

extern "C" fn set_layer(cx: &RawContext, object: Object, layer: Layer) {
    command(cx, |_| Command::SetLayer(object, layer));
}

extern "C" fn world_transform(
    cx: &RawContext,
    object: Object,
    mut transform: Pointer<&mut Transform>,
    mut matrix: Pointer<&mut [f32; 16]>,
) -> Status {
    enter(cx, |sim| {
        let outcome = world_pose(sim, object).map(|pose| {
            *transform = pose.to_transform();
            *matrix = pose.to_matrix().to_cols_array();
        });
        sim.status_of(outcome)
    })
}

fn world_pose(sim: &Simulation, object: Object) -> Result<Pose, AccessError> {
    if !sim.world.objects.is_alive(object) {
        return Err(AccessError::Dead);
    }
    sim.world.checked_pose(object, |object| sim.check_borrow(Builtins::TRANSFORM, object, (READ, BY_GUARD)))
}

extern "C" fn skip_interpolation(cx: &RawContext, object: Object) {
    enter(cx, |sim| sim.world.teleported.push(object));
}
