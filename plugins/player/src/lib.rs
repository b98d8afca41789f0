//! The cube that the player steers: W, A, S and D walk, and Space hits everything that can flash.

use kumiki::prelude::*;

kumiki::plugin!();

/// A view of the `flash` plugin's message. The engine binds it by name, so this crate does not depend on that one.
#[message(of = "flash.Hit")]
#[derive(Default)]
struct Hit {}

#[behavior]
#[derive(Default)]
struct Player {
    /// In units a second.
    speed: f32,
}

impl Behavior for Player {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let input = cx.input();
        let heading = vec3(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S)).normalize_or_zero();
        cx.get_mut::<Transform>(me)?.position += heading * self.speed * cx.delta();
        if input.pressed(Key::Space) {
            cx.broadcast(Hit {});
        }
        Ok(())
    }
}
