//! The processors that run physics each frame.

use kumiki::prelude::*;

use crate::components::{Character, Collider, RigidBody};
use crate::joints::Joint;
use crate::world::{World, Worlds};

/// Removes the bodies and colliders that have left their layer, and frees the worlds of removed layers.
///
/// It has no query, so it runs once and also sees paused layers. That lets an object's contacts in one layer end
/// before those in the next begin.
#[processor(before = "step")]
fn tidy(cx: &Context) -> Result {
    if cx
        .resource::<Worlds>()?
        .layers
        .iter()
        .all(|(&layer, world)| world.is_asleep && has_all(cx, layer, world).unwrap_or(false))
    {
        return Ok(());
    }
    let worlds = &mut *cx.resource_mut::<Worlds>()?;
    for (_, mut world) in worlds.layers.extract_if(.., |&layer, _| cx.layers().all(|living| living != layer)) {
        world.contacts.end_where(cx, |_| true);
    }
    for (&layer, world) in &mut worlds.layers {
        let bodies = cx.query_in::<&RigidBody>(layer)?;
        let colliders = cx.query_in::<&Collider>(layer)?;
        let characters = cx.query_in::<&Character>(layer)?;
        let joints = cx.query_in::<&Joint>(layer)?;
        let count = world.link_count();
        world.retain_joints(|object| joints.get(object).is_some());
        world.retain_colliders(cx, |object| colliders.get(object).is_some() || characters.get(object).is_some());
        world.retain_bodies(|object| bodies.get(object).is_some() || characters.get(object).is_some());
        world.is_asleep &= world.link_count() == count;
    }
    Ok(())
}

/// Whether the layer still has everything that is in its world, which has no characters.
fn has_all(cx: &Context, layer: Layer, world: &World) -> Result<bool> {
    let (bodies, colliders) = (cx.query_in::<&RigidBody>(layer)?, cx.query_in::<&Collider>(layer)?);
    let joints = cx.query_in::<&Joint>(layer)?;
    Ok(world.bodies.keys().all(|&object| bodies.get(object).is_some())
        && world.colliders.keys().all(|&object| colliders.get(object).is_some())
        && world.joints.keys().all(|&object| joints.get(object).is_some()))
}

/// Advances the layer's world by one frame. Move platforms and steer bodies before it; read the results after it.
#[processor(apply_patches)]
fn step(
    cx: &Context,
    mut bodies: Query<(Object, &mut RigidBody), Without<Character>>,
    colliders: Query<(Object, &Collider), Without<Character>>,
    mut characters: Query<(Object, &mut Character, Option<&Collider>)>,
    mut joints: Query<(Object, &mut Joint)>,
) -> Result {
    let has_physics = !(bodies.is_empty() && colliders.is_empty() && characters.is_empty() && joints.is_empty());
    let Some(layer) = cx.layer() else { return Ok(()) };
    let is_2d = cx.layer_settings(layer).is_ok_and(|settings| settings.camera == kumiki::Space::TwoD);
    // A checkpoint copies the worlds only if they have been borrowed mutably.
    let is_idle = cx.resource::<Worlds>()?.layers.get(&layer).map_or(!has_physics, |world| {
        (world.is_asleep
            && !world.has_stale_links()
            && world.pushes.is_empty()
            && world.is_2d == is_2d
            && characters.is_empty())
            && bodies.iter().all(|(object, body)| world.has_same_body(cx, object, body))
            && colliders.iter().all(|(object, collider)| world.has_same_collider(cx, object, collider))
            && joints.iter().all(|(object, joint)| world.has_same_joint(cx, object, joint))
    });
    if is_idle {
        return Ok(());
    }
    let mut worlds = cx.resource_mut::<Worlds>()?;
    let world = worlds.layers.entry(layer).or_default();
    world.is_2d = is_2d;
    if !has_physics {
        world.pushes.clear();
        world.is_asleep = true;
        return Ok(());
    }
    world.drop_stale_links();

    // Bodies come first, because colliders attach to them.
    for (object, body) in &bodies {
        world.sync_body(cx, object, body);
    }
    for (object, character, collider) in &characters {
        world.sync_character(cx, object, character, collider);
    }
    for (object, collider) in &colliders {
        world.sync_collider(cx, object, collider);
    }
    for (object, joint) in &joints {
        world.sync_joint(cx, object, joint);
    }
    world.update_masses();
    world.apply_pushes(cx);
    if !bodies.is_empty() {
        world.seams.update(&mut world.rapier);
    }

    world.rapier.integration_parameters.dt = cx.delta();
    world.rapier.step_with_events(&world.seams, &world.contacts.collector);
    world.send_messages(cx);
    world.write_back_bodies(cx, &mut bodies);
    for (object, joint) in &mut joints {
        world.write_back_joint(cx, object, joint);
    }

    // Characters move last, so that they see where their platforms ended up in this frame.
    for (object, character, _) in &mut characters {
        world.move_character(cx, object, character);
    }
    world.is_asleep =
        characters.is_empty() && cx.delta() > 0.0 && world.rapier.islands.active_bodies().next().is_none();
    Ok(())
}
