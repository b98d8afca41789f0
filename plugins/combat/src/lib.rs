//! Health and damage for players and enemies, with the flash, sparks and knockback of a hit.

use kumiki::prelude::*;

kumiki::plugin!();

#[component(of = "physics.Character")]
#[derive(Default)]
struct Character {
    velocity: Vec3,
    vertical_speed: f32,
}

/// Lets the object be hurt and healed.
#[component]
#[derive(Default)]
struct Health {
    points: i32,
    /// The maximum that healing can restore.
    most: i32,
    /// How long the object is invulnerable after a hit.
    guard_seconds: f32,
    /// The speed of the knockback from a hit.
    knock: f32,
    sparks: Color,
    cry: Asset,
    /// Runs while the object is invulnerable.
    flashing: Coroutine,
}

/// Hurts the object, if it has `Health`.
#[message]
#[derive(Default)]
struct Damage {
    points: i32,
    /// The victim is knocked away from this position.
    from: Vec3,
}

/// Restores points of the object's `Health`.
#[message]
#[derive(Default)]
struct Heal {
    points: i32,
}

/// Sent once, when the object's health reaches zero. Other plugins decide what happens to the object.
#[message]
#[derive(Default)]
struct Defeated {}

#[handler]
fn hurt(cx: &Context, me: Object, health: &mut Health, transform: &Transform, damage: &Damage) {
    if health.points <= 0 || cx.is_running(health.flashing) {
        return;
    }
    health.points = (health.points - damage.points).max(0);
    health.flashing = cx.start(me, flash(health.guard_seconds));
    let knock = (transform.position - damage.from).with_y(0.0).normalize_or_zero() * health.knock;
    cx.patch(me, move |body: &mut Character| (body.velocity, body.vertical_speed) = (knock, 6.0));
    cx.play_sound(Sound::new(health.cry).with_pitch(cx.random().range(0.9..1.1)));
    for _ in 0..14 {
        cx.play(spark(transform.position + Vec3::Y * 0.7, cx.random().direction() * 5.0, health.sparks));
    }
    if health.points == 0 {
        cx.send(me, Defeated {});
    }
}

#[handler]
fn heal(health: &mut Health, heal: &Heal) {
    if health.points > 0 {
        health.points = (health.points + heal.points).min(health.most);
    }
}

#[kumiki::coroutine]
async fn flash(co: Co, seconds: f32) -> Result {
    const BLINK_SECONDS: f32 = 0.25;
    for _ in 0..(seconds / BLINK_SECONDS).ceil() as u32 {
        co.edit(|material: &mut Material| material.emission = Color::WHITE)?;
        co.tween(|material: &mut Material| &mut material.emission, Color::BLACK, BLINK_SECONDS, Ease::OutQuad).await?;
    }
    Ok(())
}

#[effect]
async fn spark(fx: Fx, mut place: Vec3, mut velocity: Vec3, color: Color) {
    for frames_left in (1..=24).rev() {
        velocity.y -= 0.25;
        place += (velocity + Vec3::Y * 2.0) / 60.0;
        fx.draw(Draw::cube(Transform::at(place).with_scale(Vec3::splat(frames_left as f32 / 120.0)), color)).await;
    }
}
