//! Moves objects in a straight line, by a processor or by a behavior.

use kumiki::prelude::*;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Velocity {
    linear: Vec3,
}

#[processor]
fn drift(cx: &Context, mut moving: Query<(&mut Transform, &Velocity)>) {
    let delta = cx.delta();
    for (transform, velocity) in &mut moving {
        transform.position += velocity.linear * delta;
    }
}

#[behavior]
#[derive(Default)]
struct Mover {
    velocity: Vec3,
}

impl Behavior for Mover {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        cx.get_mut::<Transform>(me)?.position += self.velocity * cx.delta();
        Ok(())
    }
}

#[behavior]
#[derive(Default)]
struct Spawner {
    drifters: u32,
    movers: u32,
    velocity: Vec3,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let (layer, velocity) = (cx.layer_of(me)?, self.velocity);
        for _ in 0..self.drifters {
            cx.spawn(layer, "", (Transform::IDENTITY, Velocity { linear: velocity }));
        }
        for _ in 0..self.movers {
            cx.spawn(layer, "", (Transform::IDENTITY, Mover { velocity }));
        }
        Ok(())
    }
}
