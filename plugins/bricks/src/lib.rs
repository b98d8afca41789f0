//! A whole 2D game in one plugin: keep the ball up, and break every brick.

use kumiki::prelude::*;

kumiki::plugin!();

/// The distance from the center of the field to its walls.
const FIELD: Vec2 = vec2(440.0, 320.0);
const BRICK: Vec2 = vec2(72.0, 28.0);
const PADDLE: Vec2 = vec2(130.0, 18.0);
const BALL_RADIUS: f32 = 9.0;
const ROW_COLORS: [Color; 5] =
    [Color::hex(0xff4d6d), Color::hex(0xff9f43), Color::hex(0xffd23f), Color::hex(0x6fd08c), Color::hex(0x5aa9ff)];

/// Each character of a row is a gap, or the number of hits that a brick takes.
#[derive(Field, Default)]
struct Wall {
    rows: Vec<String>,
}

#[component]
#[derive(Default)]
struct Brick {
    hits_left: u32,
}

/// Follows the axis `move`, and the mouse when that moves.
#[component]
#[derive(Default)]
struct Paddle {
    speed: f32,
}

#[processor]
fn steer(cx: &Context, mut paddles: Query<(&mut Transform, &Paddle)>) {
    for (transform, paddle) in &mut paddles {
        let input = cx.input();
        let x = match input.cursor_motion() {
            Vec2::ZERO => transform.position.x + input.axis_2d("move").x * paddle.speed * cx.delta(),
            _ => cx.cursor_on_screen().x,
        };
        let limit = FIELD.x - PADDLE.x / 2.0;
        transform.position.x = x.clamp(-limit, limit);
    }
}

#[derive(Field, Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Serving,
    Flying,
    Won,
    Lost,
}

/// The ball, which also runs the game's rules.
#[behavior]
#[derive(Default)]
struct Ball {
    wall: Asset,
    paddle: Object,
    scoreboard: Object,
    notice: Object,
    speed: f32,
    lives: u32,
    score: u32,
    phase: Phase,
    heading: Vec2,
}

impl Behavior for Ball {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let Wall { rows } = cx.data(self.wall);
        for (row, (cells, &color)) in rows.iter().zip(ROW_COLORS.iter().cycle()).enumerate() {
            for (column, cell) in cells.chars().enumerate() {
                let Some(hits_left) = cell.to_digit(10) else { continue };
                let place = vec2(column as f32 - (cells.len() - 1) as f32 / 2.0, 7.0 - row as f32) * (BRICK + 4.0);
                let look = Sprite::sheet("images/bricks.png", 2, 1).with_color(color);
                cx.spawn(cx.layer_of(me)?, "brick", (Transform::at(place.extend(0.0)), look, Brick { hits_left }));
            }
        }
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let paddle = cx.get::<Transform>(self.paddle)?.position.truncate();
        let mut place = cx.get::<Transform>(me)?.position.truncate();
        let goes_on = cx.input().pressed("jump") || cx.input().pressed("swing") || cx.input().pressed(Key::Enter);
        match self.phase {
            Phase::Serving => {
                place = paddle + Vec2::Y * (PADDLE.y / 2.0 + BALL_RADIUS);
                if goes_on {
                    (self.phase, self.heading) = (Phase::Flying, vec2(cx.random().range(-0.5..0.5), 1.0).normalize());
                }
            }
            Phase::Flying => {
                place += self.heading * self.speed * cx.delta();
                self.bounce(cx, place, paddle);
                self.break_bricks(cx, place)?;
            }
            Phase::Won | Phase::Lost if goes_on => cx.change_scene("title"),
            Phase::Won | Phase::Lost => {}
        }
        cx.get_mut::<Transform>(me)?.position = place.extend(1.0);
        self.show_state(cx)
    }
}

impl Ball {
    fn bounce(&mut self, cx: &Context, place: Vec2, paddle: Vec2) {
        let before = self.heading;
        if place.x.abs() > FIELD.x - BALL_RADIUS {
            self.heading.x = self.heading.x.copysign(-place.x);
        }
        if place.y > FIELD.y - BALL_RADIUS {
            self.heading.y = -self.heading.y.abs();
        }
        if self.heading.y < 0.0 && overlap(place, paddle, PADDLE).is_some() {
            // The nearer the hit is to the paddle's end, the shallower the bounce.
            self.heading = vec2((place.x - paddle.x) / PADDLE.x * 2.5, 1.0).normalize();
        }
        if self.heading != before {
            cx.play_sound(Sound::new("sounds/tick.wav").with_pitch(0.5).with_pan(place.x / FIELD.x * 0.7));
        }
        if place.y < -FIELD.y - 60.0 {
            self.lives = self.lives.saturating_sub(1);
            self.phase = if self.lives == 0 { Phase::Lost } else { Phase::Serving };
            cx.play_sound(if self.lives == 0 { "sounds/lost.wav" } else { "sounds/hurt.wav" });
        }
    }

    fn break_bricks(&mut self, cx: &Context, place: Vec2) -> Result {
        let mut bricks = cx.query::<(Object, &Transform, &mut Brick, &mut Sprite)>()?;
        if bricks.is_empty() {
            self.phase = Phase::Won;
            cx.play_sound("sounds/won.wav");
        }
        for (object, transform, brick, sprite) in &mut bricks {
            let push = overlap(place, transform.position.truncate(), BRICK);
            let Some(normal) = push.filter(|normal| normal.dot(self.heading) < 0.0) else { continue };
            self.heading = self.heading.reflect(normal);
            (self.score, self.speed) = (self.score + 10, self.speed + 3.0);
            (brick.hits_left, sprite.frame) = (brick.hits_left.saturating_sub(1), 1);
            cx.play_sound(Sound::new("sounds/tick.wav").with_pitch(1.0 + transform.position.y / FIELD.y));
            if brick.hits_left == 0 {
                cx.play(crumble(transform.position, sprite.color));
                cx.destroy(object);
            }
            break;
        }
        Ok(())
    }

    fn show_state(&self, cx: &Context) -> Result {
        cx.get_mut::<Text>(self.scoreboard)?.text = format!("{}   {}", self.score, "●".repeat(self.lives as usize));
        let notice = match self.phase {
            Phase::Serving => "Space serves",
            Phase::Flying => "",
            Phase::Won => "Every brick is down!\nEnter goes back",
            Phase::Lost => "Out of balls\nEnter goes back",
        };
        cx.get_mut::<Text>(self.notice)?.text = notice.to_owned();
        Ok(())
    }
}

/// If the ball overlaps the box, returns the direction of the shortest way out.
fn overlap(ball: Vec2, center: Vec2, size: Vec2) -> Option<Vec2> {
    let offset = ball - center;
    let depth = size / 2.0 + BALL_RADIUS - offset.abs();
    let axis = if depth.x < depth.y { Vec2::X } else { Vec2::Y };
    (depth.min_element() > 0.0).then(|| axis * offset.signum())
}

#[effect]
async fn crumble(fx: Fx, center: Vec3, color: Color) {
    for frame in 0..30 {
        let age = frame as f32 / 30.0;
        let crumbs = (0..6).map(|crumb| {
            let side = crumb as f32 - 2.5;
            let place = center + vec3(side * (12.0 + 25.0 * age), (90.0 - 20.0 * side.abs() - 200.0 * age) * age, 2.0);
            let turn = Quat::from_rotation_z(side * age * 3.0);
            let transform = Transform::at(place).with_rotation(turn).with_scale(vec3(0.2, 0.5, 1.0) * (1.0 - age));
            Draw::sprite("images/bricks.png", transform, color).with_cell(0, 2, 1)
        });
        fx.draw(crumbs).await;
    }
}
