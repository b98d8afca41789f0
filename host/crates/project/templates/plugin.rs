//! The `{{name}}` plugin.

use kumiki::prelude::*;

kumiki::plugin!();

/// Lifts its object. To try it, give an object in a scene the line `{{name}}.Rise.speed = 0.5`.
#[behavior]
#[derive(Default)]
struct Rise {
    speed: f32,
}

impl Behavior for Rise {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        cx.get_mut::<Transform>(me)?.position.y += self.speed * cx.delta();
        Ok(())
    }
}
