//! The cellar's doors, torches and treasure. Its model puts these components on its own parts.

use kumiki::prelude::*;

kumiki::plugin!();

#[message(of = "physics.SensorEntered")]
#[derive(Default)]
struct SensorEntered {
    other: Object,
}

#[message(of = "flow.RoundEnded")]
#[derive(Default)]
struct RoundEnded {
    won: bool,
}

/// Swings open about its origin once `opener` comes near. `navigation` then finds the way through it.
#[behavior]
#[derive(Default)]
struct Door {
    opener: Object,
}

impl Behavior for Door {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, open());
        Ok(())
    }
}

#[kumiki::coroutine]
async fn open(co: Co) -> Result {
    co.until(|cx, me| {
        let middle = cx.world_matrix(me)?.transform_point3(Vec3::X);
        Ok(cx.world_transform(cx.get::<Door>(me)?.opener).is_ok_and(|opener| opener.position.distance(middle) < 1.8))
    })
    .await?;
    let shut = co.run(|cx, me| {
        cx.play_sound_at("sounds/creak.wav", cx.world_transform(me)?.position);
        Ok(cx.get::<Transform>(me)?.rotation)
    })?;
    let wide = shut * Quat::from_rotation_y(90_f32.to_radians());
    co.tween(|transform: &mut Transform| &mut transform.rotation, wide, 0.7, Ease::InOutSine).await
}

/// Makes the object's light waver. The light stays in place, so its shadows are not drawn again.
#[component]
#[derive(Default)]
struct Flicker {
    /// On average.
    intensity: f32,
}

#[processor]
fn flicker(cx: &Context, mut flames: Query<(&Flicker, &mut PointLight)>) {
    for (index, (flicker, light)) in flames.iter_mut().enumerate() {
        let phase = cx.time() + index as f64;
        light.intensity = flicker.intensity * (1.0 + 0.12 * ((phase * 11.0).sin() * (phase * 4.3).sin()) as f32);
    }
}

/// Wins the round when `finder` enters the object's sensor.
#[component]
#[derive(Default)]
struct Treasure {
    finder: Object,
}

#[handler]
fn find(cx: &Context, treasure: &Treasure, entered: &SensorEntered) {
    if entered.other == treasure.finder {
        cx.broadcast(RoundEnded { won: true });
    }
}
