//! The arena's hero, who runs, jumps, stomps and swings a mallet, and the camera that follows.

mod camera;
mod views;

use kumiki::prelude::*;
use views::{Character, Damage, Defeated, Health, Probe, RoundEnded, overlap};

kumiki::plugin!();

/// Coyote time and jump buffering: a jump may be pressed this long after leaving a ledge, or before landing.
const GRACE_SECONDS: f32 = 0.12;
const SEA_LEVEL: f32 = -5.0;

#[behavior]
#[derive(Default)]
struct Player {
    /// In units a second.
    speed: f32,
    /// In units per second squared. It also decides how soon knockback wears off.
    acceleration: f32,
    /// Upward, in units a second.
    jump_speed: f32,
    /// How far the mallet reaches.
    reach: f32,
    /// Where the player respawns after falling into the sea.
    home: Vec3,
    ground_grace: f32,
    jump_grace: f32,
    swing: Coroutine,
    is_down: bool,
}

impl Behavior for Player {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        // Without the physics plugin there is no body to steer.
        let Ok(body) = cx.get::<Character>(me).map(|body| *body) else { return Ok(()) };
        let heading = if self.is_down { Vec3::ZERO } else { camera::on_the_ground(cx, cx.input().axis_2d("move"))? };
        self.run(cx, me, heading)?;
        if self.is_down {
            return Ok(());
        }
        self.jump(cx, me, body)?;
        if cx.input().pressed("swing") && !cx.is_running(self.swing) {
            self.swing = cx.start(me, swing(self.reach));
        }
        if cx.get::<Transform>(me)?.position.y < SEA_LEVEL {
            cx.teleport(me, self.home)?;
            cx.send(me, Damage { points: 1, from: self.home });
        }
        if cx.is_running(self.swing) {
            return Ok(());
        }
        let clip = match body.grounded {
            false => Clip::looped("jump"),
            true if heading == Vec3::ZERO => Clip::looped("idle"),
            true => Clip::looped("run").with_speed(heading.length()),
        };
        cx.animate(me, clip.with_fade(0.12))
    }
}

impl Player {
    fn run(&self, cx: &Context, me: Object, heading: Vec3) -> Result {
        let (wanted, change) = (heading * self.speed, self.acceleration * cx.delta());
        cx.patch(me, move |body: &mut Character| body.velocity = body.velocity.move_towards(wanted, change));
        if heading != Vec3::ZERO {
            let mut transform = cx.get_mut::<Transform>(me)?;
            let facing = Transform::IDENTITY.looking_at(heading).rotation;
            transform.rotation = transform.rotation.rotate_towards(facing, 14.0 * cx.delta());
        }
        Ok(())
    }

    fn jump(&mut self, cx: &Context, me: Object, body: Character) -> Result {
        let grace = |is_now: bool, left: f32| if is_now { GRACE_SECONDS } else { left - cx.delta() };
        self.ground_grace = grace(body.grounded, self.ground_grace);
        self.jump_grace = grace(cx.input().pressed("jump"), self.jump_grace);
        let is_stomping = cx.has::<Health>(body.ground);
        if is_stomping {
            cx.send(body.ground, Damage { points: 2, from: cx.get::<Transform>(me)?.position });
        }
        if is_stomping || (self.ground_grace > 0.0 && self.jump_grace > 0.0) {
            (self.ground_grace, self.jump_grace) = (0.0, 0.0);
            let speed = self.jump_speed;
            cx.patch(me, move |body: &mut Character| body.vertical_speed = speed);
            cx.play_sound("sounds/jump.wav");
        }
        Ok(())
    }
}

#[kumiki::coroutine]
async fn swing(co: Co, reach: f32) -> Result {
    co.run(|cx, me| {
        let center = cx.get::<Transform>(me)?.position + Vec3::Y * 0.7;
        let nearby = overlap(cx, Probe { radius: reach }, center).unwrap_or_default();
        for victim in nearby.into_iter().filter(|&other| other != me) {
            cx.send(victim, Damage { points: 1, from: center });
        }
        cx.play(whirl(center, reach));
        cx.play_sound("sounds/swing.wav");
        Ok(())
    })?;
    co.animate(Clip::once("spin")).await
}

#[effect]
async fn whirl(fx: Fx, center: Vec3, reach: f32) {
    for frame in 0..16 {
        let age = frame as f32 / 16.0;
        let streaks = (0..18).map(|streak| {
            let turn = Quat::from_rotation_y((streak as f32 * 20.0 + age * 120.0).to_radians());
            let place = center + turn * Vec3::X * reach * (0.5 + 0.5 * Ease::OutCubic.at(age));
            let transform = Transform::at(place).with_rotation(turn).with_scale(vec3(0.12, 0.04, 0.55));
            Draw::cube(transform, Color::WHITE.with_alpha(1.0 - age))
        });
        fx.draw(streaks).await;
    }
}

#[handler]
fn fall_down(cx: &Context, me: Object, player: &mut Player, _: &Defeated) -> Result {
    player.is_down = true;
    cx.stop(player.swing);
    cx.broadcast(RoundEnded { won: false });
    cx.animate(me, Clip::once("fall").with_fade(0.1))
}
