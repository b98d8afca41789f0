//! Spawns many objects, adds a component to each, removes it, and destroys the objects: one step in each frame.

use kumiki::prelude::*;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Velocity {
    linear: Vec3,
}

#[component]
#[derive(Default)]
struct Health {
    points: i32,
}

#[component]
#[derive(Default)]
struct Shield {
    strength: f32,
}

#[behavior]
#[derive(Default)]
struct Spawner {
    count: usize,
    step: u32,
    crowd: Vec<Object>,
}

impl Behavior for Spawner {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        let parts = || (Transform::IDENTITY, Velocity { linear: Vec3::X }, Health { points: 100 });
        match self.step % 4 {
            0 => self.crowd.extend((0..self.count).map(|_| cx.spawn(layer, "", parts()))),
            1 => self.crowd.iter().for_each(|&object| cx.add(object, Shield { strength: 1.0 })),
            2 => self.crowd.iter().for_each(|&object| cx.remove::<Shield>(object)),
            _ => self.crowd.drain(..).for_each(|object| _ = cx.destroy(object)),
        }
        self.step += 1;
        Ok(())
    }
}
