//! What both builds have in common.

use kumiki::prelude::*;

use crate::Health;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Velocity {
    linear: Vec3,
}

#[component]
#[derive(Default)]
struct Inventory {
    owner: String,
    items: Vec<u32>,
}

#[behavior]
#[derive(Default)]
struct Wanderer {
    leader: Option<Object>,
    seconds: f32,
}

impl Behavior for Wanderer {
    fn update(&mut self, cx: &Context, _me: Object) -> Result {
        self.seconds += cx.delta();
        Ok(())
    }
}

#[processor]
fn drift(cx: &Context, mut moving: Query<(&mut Transform, &Velocity)>) {
    for (transform, velocity) in &mut moving {
        transform.position += velocity.linear * cx.delta();
    }
}

#[behavior]
#[derive(Default)]
struct Spawner {
    people: u32,
    /// They have everything but `Health`.
    extras: u32,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        for index in 0..self.people {
            let person = (
                Transform::IDENTITY,
                Mesh::default(),
                Velocity { linear: Vec3::X },
                Health { points: index, ..Health::default() },
                Inventory { owner: format!("person {index}"), items: vec![index; 4] },
                Wanderer { leader: Some(me), seconds: 0.0 },
            );
            cx.spawn(layer, "person", person);
        }
        for _ in 0..self.extras {
            let inventory = Inventory { owner: "extra".to_owned(), items: vec![0; 4] };
            cx.spawn(
                layer,
                "extra",
                (Transform::IDENTITY, Mesh::default(), Velocity::default(), inventory, Wanderer::default()),
            );
        }
        Ok(())
    }
}
