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

/// A behavior that has nothing to do in a frame.
#[behavior]
#[derive(Default)]
struct Idler {
    has_started: bool,
}

impl Behavior for Idler {
    fn start(&mut self, _cx: &Context, _me: Object) -> Result {
        self.has_started = true;
        Ok(())
    }
}

/// Writes one field of its object's `Text`, or else of its `Rectangle`, a thousand times a frame.
#[behavior]
#[derive(Default)]
struct Writer {
    writes_text: bool,
}

impl Behavior for Writer {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        for _ in 0..1000 {
            match self.writes_text {
                true => cx.get_mut::<Text>(me)?.size += 0.25,
                false => cx.get_mut::<Rectangle>(me)?.size.x += 0.25,
            }
        }
        Ok(())
    }
}

macro_rules! tags {
    ($($tag:ident)*) => {
        $(
            #[component]
            #[derive(Default)]
            struct $tag {}
        )*

        /// Adds a tag for each bit.
        fn tag(cx: &Context, object: Object, bits: u32) {
            let mut bits = (0..).map(|bit| bits >> bit & 1 == 1);
            $(if bits.next() == Some(true) {
                cx.add(object, $tag {});
            })*
        }
    };
}

tags!(A B C D E F);

#[behavior]
#[derive(Default)]
struct Spawner {
    drifters: u32,
    /// The drifters are spread over this many archetypes, up to 64.
    archetypes: u32,
    movers: u32,
    /// Every other one has a behavior.
    idlers: u32,
    velocity: Vec3,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let (layer, velocity) = (cx.layer_of(me)?, self.velocity);
        for index in 0..self.drifters {
            let drifter = cx.spawn(layer, "", (Transform::IDENTITY, Velocity { linear: velocity }));
            tag(cx, drifter, index % self.archetypes.max(1));
        }
        for _ in 0..self.movers {
            cx.spawn(layer, "", (Transform::IDENTITY, Mover { velocity }));
        }
        for _ in 0..self.idlers / 2 {
            cx.spawn(layer, "", (Transform::IDENTITY, Mesh::default()));
            cx.spawn(layer, "", (Transform::IDENTITY, Idler::default()));
        }
        Ok(())
    }
}
