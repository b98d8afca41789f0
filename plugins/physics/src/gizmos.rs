//! What the editor shows of a selected collider or joint, and their handles.

use kumiki::prelude::*;

use crate::components::{Collider, ColliderShape, Outline};
use crate::joints::{Joint, JointKind};

/// The handles are on the negative sides, away from the editor's own.
#[gizmo]
fn collider(gizmo: &Gizmo, &Collider { shape, size, radius, height, offset, sensor, .. }: &Collider) {
    let color = if sensor { Color::YELLOW } else { Color::GREEN };
    // A sphere and a capsule stay round under any scale, so their outlines undo the object's.
    let scale = gizmo.world_transform(gizmo.object()).unwrap_or_default().scale.abs().max(Vec3::splat(1e-6));
    let round = if shape == ColliderShape::Sphere { scale.max_element() } else { scale.x.max(scale.z) } / scale;
    let sphere = |center: Vec3| {
        let lines = DebugLine::of_sphere(Vec3::ZERO, radius, color);
        gizmo.lines(lines.map(|line| DebugLine::new(center + line.from * round, center + line.to * round, color)));
    };
    match shape {
        ColliderShape::Box | ColliderShape::HeightField => {
            gizmo.lines(DebugLine::of_box(Transform { scale: size, ..Transform::at(offset) }, color));
            for (axis, field) in Vec3::AXES.into_iter().zip(["size.x", "size.y", "size.z"]) {
                gizmo.distance_handle(offset, axis * -0.5, field);
            }
        }
        ColliderShape::Sphere => {
            sphere(offset);
            gizmo.distance_handle(offset, Vec3::NEG_X * round, "radius");
        }
        ColliderShape::Capsule => {
            let ends = [1.0, -1.0].map(|side| offset + Vec3::Y * side * (height / 2.0 - radius * round.y).max(0.0));
            ends.into_iter().for_each(sphere);
            for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| side * radius * round) {
                gizmo.line(ends[0] + side, ends[1] + side, color);
            }
            gizmo.distance_handle(offset, Vec3::NEG_X * round, "radius");
            gizmo.distance_handle(offset, Vec3::Y * -0.5, "height");
        }
        ColliderShape::Mesh | ColliderShape::Polygon | ColliderShape::Chain => {}
    }
}

#[gizmo]
fn points(gizmo: &Gizmo, outline: &Outline) {
    outline.points.windows(2).for_each(|ends| gizmo.line(ends[0].extend(0.0), ends[1].extend(0.0), Color::GREEN));
    (0..outline.points.len()).for_each(|index| gizmo.point_handle(&format!("points.{index}")));
}

#[gizmo]
fn joint(gizmo: &Gizmo, joint: &Joint) -> Result {
    gizmo.point_handle("anchor");
    match joint.kind {
        JointKind::Hinge | JointKind::Slider => {
            let axis = joint.axis.unwrap_or(Vec3::Y).normalize_or_zero();
            let [from, to] = joint.limits.filter(|_| joint.kind == JointKind::Slider).unwrap_or([-1.0, 1.0]);
            gizmo.line(joint.anchor + axis * from, joint.anchor + axis * to, Color::BLUE);
        }
        JointKind::Spring | JointKind::Rope => {
            let other = gizmo.world_transform(joint.other).unwrap_or_default().to_matrix();
            let own = gizmo.world_transform(gizmo.object())?.to_matrix();
            gizmo.line(joint.anchor, (own.inverse() * other).transform_point3(joint.other_anchor), Color::BLUE);
        }
        JointKind::Fixed | JointKind::Ball => {}
    }
    Ok(())
}
