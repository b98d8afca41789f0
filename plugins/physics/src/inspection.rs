//! Statistics and debug drawing.

use kumiki::prelude::*;
use rapier3d::prelude::{
    DebugColor, DebugRenderBackend, DebugRenderMode, DebugRenderObject, DebugRenderPipeline, DebugRenderStyle,
    RigidBodySet, Vector,
};

use crate::convert::ToKumiki;
use crate::world::{World, Worlds};

/// Physics statistics, summed over all layers.
#[resource]
#[derive(Default)]
struct Counts {
    /// One for each layer that has had physics in it.
    worlds: usize,
    /// Rigid bodies and characters.
    bodies: usize,
    /// Colliders, with or without a body.
    colliders: usize,
    /// The pairs that touch or overlap.
    contacts: usize,
}

#[processor(after = "step")]
fn count(worlds: &Worlds, counts: &mut Counts) {
    let total = |count: fn(&World) -> usize| worlds.layers.values().map(count).sum();
    *counts = Counts {
        worlds: worlds.layers.len(),
        bodies: total(|world| world.rapier.bodies.len() - usize::from(world.ground.is_some())),
        colliders: total(|world| world.rapier.colliders.len()),
        contacts: total(|world| world.contacts.count()),
    };
}

/// Outlines the colliders: sensors in yellow, moving bodies in green, sleeping ones in blue, and fixed ones in white.
#[resource]
#[derive(Default)]
struct DebugView {
    /// Whether the outlines are drawn.
    enabled: bool,
}

#[processor(after = "step")]
fn outline(cx: &Context, worlds: &Worlds, view: &DebugView) {
    if !view.enabled {
        return;
    }
    let mut pipeline = DebugRenderPipeline::new(DebugRenderStyle::default(), DebugRenderMode::COLLIDER_SHAPES);
    for (&layer, world) in &worlds.layers {
        let mut collector = LineCollector { bodies: &world.rapier.bodies, lines: Vec::new() };
        world.rapier.debug_render(&mut pipeline, &mut collector);
        cx.draw_lines_in(layer, collector.lines);
    }
}

struct LineCollector<'a> {
    bodies: &'a RigidBodySet,
    lines: Vec<DebugLine>,
}

impl DebugRenderBackend for LineCollector<'_> {
    fn draw_line(&mut self, object: DebugRenderObject, from: Vector, to: Vector, _: DebugColor) {
        let DebugRenderObject::Collider(_, collider) = object else { return };
        let color = match collider.parent().and_then(|body| self.bodies.get(body)).filter(|body| !body.is_fixed()) {
            _ if collider.is_sensor() => Color::YELLOW,
            Some(body) if body.is_sleeping() => Color::BLUE,
            Some(_) => Color::GREEN,
            None => Color::WHITE,
        };
        self.lines.push(DebugLine::new(from.to_kumiki(), to.to_kumiki(), color));
    }
}
