//! Gems and hearts: spawning and collecting them.

use kumiki::prelude::*;

kumiki::plugin!();

#[message(of = "physics.SensorEntered")]
#[derive(Default)]
struct SensorEntered {
    other: Object,
}

#[message(of = "combat.Heal")]
#[derive(Default)]
struct Heal {
    points: i32,
}

#[message(of = "combat.Defeated")]
#[derive(Default)]
struct Defeated {}

#[message(of = "flow.Scored")]
#[derive(Default)]
struct Scored {
    points: u32,
}

/// Collected by the first `Collector` that enters the object's sensor.
#[component]
#[derive(Default)]
struct Pickup {
    /// The points that it scores.
    worth: u32,
    /// The points of health that it gives.
    heals: i32,
    sound: Asset,
}

/// Lets the object collect pickups.
#[component]
#[derive(Default)]
struct Collector {}

#[handler]
fn collect(cx: &Context, me: Object, pickup: &Pickup, transform: &Transform, entered: &SensorEntered) {
    if cx.has::<Collector>(entered.other) {
        cx.broadcast(Scored { points: pickup.worth });
        cx.send(entered.other, Heal { points: pickup.heals });
        cx.play_sound(pickup.sound);
        cx.play(twinkle(transform.position));
        cx.destroy(me);
    }
}

#[effect]
async fn twinkle(fx: Fx, center: Vec3) {
    for frame in 0..20 {
        let age = Ease::OutCubic.at(frame as f32 / 20.0);
        let motes = (0..8).map(|mote| {
            let outward = Quat::from_rotation_y((mote as f32 * 45.0).to_radians()) * vec3(0.8, 0.9, 0.0);
            let transform = Transform::at(center + outward * age).with_scale(Vec3::splat(0.25 * (1.0 - age)));
            Draw::sphere(transform, Color::hex(0xfff1a8))
        });
        fx.draw(motes).await;
    }
}

/// What the object leaves behind when it is defeated.
#[component]
#[derive(Default)]
struct Loot {
    /// The names of prefabs, each with its chance from 0 to 1.
    drops: Vec<(Asset, f32)>,
}

#[handler]
fn drop_loot(cx: &Context, me: Object, loot: &Loot, transform: &Transform, _: &Defeated) -> Result {
    // An object that has fallen off the edge drops no loot.
    let is_within_reach = transform.position.y > -1.0;
    for &(prefab, _) in loot.drops.iter().filter(|(_, chance)| is_within_reach && cx.random().chance(*chance)) {
        let place = (transform.position + cx.random().direction() * 0.7).with_y(0.7);
        cx.spawn_prefab(cx.layer_of(me)?, prefab, At(place));
    }
    Ok(())
}

/// Spawns a pickup at the object's position, and respawns it after it is collected.
#[behavior]
#[derive(Default)]
struct Spring {
    prefab: Asset,
    /// The delay before the pickup respawns.
    seconds: f32,
}

impl Behavior for Spring {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, refill());
        Ok(())
    }
}

#[kumiki::coroutine]
async fn refill(co: Co) -> Result {
    let (prefab, seconds) = co.read(|spring: &Spring| (spring.prefab, spring.seconds))?;
    let pickup =
        co.run(|cx, me| Ok(cx.spawn_prefab(cx.layer_of(me)?, prefab, At(cx.world_transform(me)?.position))))?;
    co.gone([pickup]).await;
    co.seconds(seconds).await;
    co.restart(refill()).await
}
