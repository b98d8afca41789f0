//! Platforms that move back and forth. With a kinematic body, physics carries any character that stands on one.

use std::f64::consts::TAU;

use kumiki::prelude::*;

kumiki::plugin!();

/// Moves the object between two positions, slowing down at each.
#[component]
#[derive(Default)]
struct Ferry {
    from: Vec3,
    to: Vec3,
    /// The duration of a round trip.
    seconds: f64,
    /// The completed fraction of the round trip.
    progress: f64,
}

#[processor(before = "physics.step")]
fn ferry(cx: &Context, mut ferries: Query<(&mut Transform, &mut Ferry)>) {
    for (transform, ferry) in &mut ferries {
        ferry.progress = (ferry.progress + f64::from(cx.delta()) / ferry.seconds.max(0.1)).fract();
        transform.position = ferry.from.lerp(ferry.to, (0.5 - 0.5 * (ferry.progress * TAU).cos()) as f32);
    }
}
