//! Running and jumping, and the camera that follows. A tile is one unit of the world.

use kumiki::prelude::*;

use crate::{aseprite, physics, tilemap};

/// A jump still works this many seconds after leaving a ledge, or when pressed this long before landing.
const GRACE: f32 = 0.1;

#[behavior]
pub struct Hero {
    speed: f32,
    jump_speed: f32,
    /// While this is set, the player has no control.
    pub is_frozen: bool,
    time_to_jump: f32,
    jump_wanted_for: f32,
}

impl Default for Hero {
    fn default() -> Self {
        Self { speed: 7.0, jump_speed: 16.5, is_frozen: false, time_to_jump: 0.0, jump_wanted_for: 0.0 }
    }
}

impl Behavior for Hero {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let (input, body) = (cx.input(), cx.get::<physics::Character>(me)?.clone());
        if self.is_frozen {
            cx.patch(me, |body: &mut physics::Character| body.velocity = Vec3::ZERO);
            return Ok(());
        }
        self.time_to_jump = if body.grounded { GRACE } else { self.time_to_jump - cx.delta() };
        self.jump_wanted_for = if input.pressed("jump") { GRACE } else { self.jump_wanted_for - cx.delta() };
        let mut rise = body.vertical_speed;
        if self.time_to_jump > 0.0 && self.jump_wanted_for > 0.0 {
            (rise, self.time_to_jump, self.jump_wanted_for) = (self.jump_speed, 0.0, 0.0);
            cx.play_sound("sounds/jump.wav");
        } else if input.released("jump") {
            rise = rise.min(rise / 2.0);
        }
        let way = input.axis_2d("move");
        let velocity = Vec3::X * way.x * self.speed;
        cx.patch(me, move |body: &mut physics::Character| {
            (body.velocity, body.vertical_speed, body.drops) = (velocity, rise, way.y < -0.7)
        });

        if way.x != 0.0 {
            cx.get_mut::<Sprite>(me)?.flip_x = way.x < 0.0;
        }
        let tag = match body.grounded {
            true if way.x == 0.0 => "idle",
            true => "run",
            false if rise > 0.0 => "jump",
            false => "fall",
        };
        cx.patch(me, move |animation: &mut aseprite::Animation| animation.tag = tag.into());
        Ok(())
    }
}

/// Keeps the camera on the hero, and within the map.
#[behavior]
#[derive(Default)]
struct Follow {
    map: Object,
}

impl Behavior for Follow {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.teleport(me, self.goal(cx, me)?)
    }

    fn late_update(&mut self, cx: &Context, me: Object) -> Result {
        let goal = self.goal(cx, me)?;
        let position = &mut cx.get_mut::<Transform>(me)?.position;
        *position = position.lerp(goal, 1.0 - (-8.0 * cx.delta()).exp());
        Ok(())
    }
}

impl Follow {
    fn goal(&self, cx: &Context, me: Object) -> Result<Vec3> {
        let hero = cx.query::<(Object, &Hero)>()?.iter().next().map_or(me, |(hero, _)| hero);
        let (map, screen) = (cx.world_transform(self.map)?, cx.screen_size());
        let size = cx.get::<tilemap::Properties>(self.map)?.size * map.scale.truncate();
        let half = (screen / screen.y * cx.get::<Camera>(me)?.height).min(size) / 2.0;
        let inside = (cx.world_transform(hero)?.position - map.position).truncate().min(vec2(size.x - half.x, -half.y));
        Ok(map.position + inside.max(vec2(half.x, half.y - size.y)).extend(0.0))
    }
}
