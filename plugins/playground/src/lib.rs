//! The cube that the player steers: W, A, S and D walk, and Space hits everything that can flash.
//! F fades it, T does the time warp, and E has a ghost do it.

use kumiki::prelude::*;

kumiki::plugin!();

/// A view of the `flash` plugin's message. The engine binds it by name, so this crate does not depend on that one.
#[message(of = "flash.Hit")]
#[derive(Default)]
struct Hit {}

#[behavior]
#[derive(Default)]
struct Walker {
    /// In units a second.
    speed: f32,
    fading: Coroutine,
    warping: Coroutine,
}

impl Behavior for Walker {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let input = cx.input();
        let heading = vec3(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S)).normalize_or_zero();
        cx.get_mut::<Transform>(me)?.position += heading * self.speed * cx.delta();
        if input.pressed(Key::Space) {
            cx.broadcast(Hit {});
        }
        if input.pressed(Key::F) {
            cx.stop(self.fading);
            self.fading = cx.start(me, fade());
        }
        if input.pressed(Key::T) && !cx.is_running(self.warping) {
            self.warping = cx.start(me, time_warp());
        }
        if input.pressed(Key::E) {
            cx.play(ghost_warp(cx.world_transform(me)?));
        }
        Ok(())
    }
}

/// Edit this while it runs: it resumes in the new code from the wait it had reached.
#[kumiki::coroutine]
async fn fade(co: Co) -> Result {
    let set_alpha = |alpha| co.edit(|mesh: &mut Mesh| mesh.color.a = alpha);
    for tenths in (1..=10).rev() {
        set_alpha(tenths as f32 / 10.0)?;
        co.next_frame().await;
    }
    set_alpha(0.0)?;
    co.seconds(1.0).await;
    set_alpha(1.0)
}

/// A jump to the left, four steps to the right, and four turns.
#[kumiki::coroutine]
async fn time_warp(co: Co) -> Result {
    co.edit(|transform: &mut Transform| transform.position.x -= 1.0)?;
    for _ in 0..4 {
        co.next_frame().await;
        co.edit(|transform: &mut Transform| transform.position.x += 0.2)?;
    }
    for degrees in [0.0, 90.0, 180.0, 270.0] {
        co.next_frame().await;
        co.edit(|transform: &mut Transform| transform.rotate_y_degrees(degrees))?;
    }
    Ok(())
}

/// The same moves, made by a transform that belongs to no object.
#[effect]
async fn ghost_warp(fx: Fx, mut ghost: Transform) {
    let show = |ghost| fx.draw(Draw::cube(ghost, Color::rgba(0.55, 0.3, 1.0, 0.55)));
    // Scale up a little, or faces that are coplanar with the player's would z-fight.
    ghost.scale *= 1.05;
    ghost.position.x -= 1.0;
    show(ghost).await;
    for _ in 0..4 {
        ghost.position.x += 0.2;
        show(ghost).await;
    }
    for degrees in [0.0, 90.0, 180.0, 270.0] {
        ghost.rotate_y_degrees(degrees);
        show(ghost).await;
    }
}
