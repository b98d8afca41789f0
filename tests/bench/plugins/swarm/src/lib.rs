//! Arithmetic on components of the plugin's own: in vectorized slices, and on several threads.

use kumiki::prelude::*;
use kumiki::{Floats, floats, floats_mut};

kumiki::plugin!();

#[component]
#[derive(Default, Floats)]
struct Position {
    at: Vec3,
}

#[component]
#[derive(Default, Floats)]
struct Velocity {
    linear: Vec3,
}

#[processor]
fn drift(cx: &Context, mut moving: Query<(&mut Position, &Velocity)>) {
    let delta = cx.delta();
    for (positions, velocities) in moving.slices() {
        for (position, velocity) in floats_mut(positions).iter_mut().zip(floats(velocities)) {
            *position += velocity * delta;
        }
    }
}

#[component]
#[derive(Default)]
struct Pendulum {
    angle: f32,
    speed: f32,
}

#[processor]
fn swing(cx: &Context, mut pendulums: Query<&mut Pendulum>) {
    const SUBSTEPS: u8 = 8;
    let delta = cx.delta() / f32::from(SUBSTEPS);
    pendulums.par_for_each(|pendulum| {
        for _ in 0..SUBSTEPS {
            pendulum.speed -= pendulum.angle.sin() * delta;
            pendulum.angle += pendulum.speed * delta;
        }
    });
}

#[behavior]
#[derive(Default)]
struct Spawner {
    drifters: u32,
    pendulums: u32,
    velocity: Vec3,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        for _ in 0..self.drifters {
            cx.spawn(layer, "", (Position::default(), Velocity { linear: self.velocity }));
        }
        for _ in 0..self.pendulums {
            cx.spawn(layer, "", Pendulum { angle: 1.0, speed: 0.0 });
        }
        Ok(())
    }
}
