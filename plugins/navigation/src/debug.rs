//! Draws the meshes and the agents' paths.

use kumiki::prelude::*;

use crate::layers::Meshes;

/// Outlines the meshes in cyan, with their inner edges in blue, and the agents' paths in yellow.
#[resource]
#[derive(Default)]
struct DebugView {
    /// Whether the lines are drawn.
    enabled: bool,
}

#[processor(after = "watch_colliders")]
fn outline(cx: &Context, meshes: &Meshes, view: &DebugView) {
    let line = |from: Vec3, to: Vec3, color: Color| DebugLine::new(from + Vec3::Y * 0.05, to + Vec3::Y * 0.05, color);
    for (&layer, state) in meshes.layers.iter().filter(|_| view.enabled) {
        let Some(mesh) = &state.mesh else { continue };
        let edges = mesh.polygons.iter().flat_map(|polygon| polygon.edges());
        cx.draw_lines_in(
            layer,
            edges.map(|([from, to], neighbor)| {
                line(from, to, Color::hex(if neighbor.is_some() { 0x3060c0 } else { 0x00ffff }))
            }),
        );
        for route in state.routes.values() {
            cx.draw_lines_in(
                layer,
                route.points(mesh).zip(route.points(mesh).skip(1)).map(|(from, to)| line(from, to, Color::YELLOW)),
            );
        }
    }
}
