//! Makes an object flash when any plugin sends it `flash.Hit`.

use kumiki::prelude::*;

kumiki::plugin!();

#[message]
#[derive(Default)]
struct Hit {}

/// Sets the object's mesh to `color` on a hit, and fades it back to its own color. Leaves the alpha unchanged.
#[behavior]
struct HitFlash {
    color: Color,
    seconds: f32,
    /// 1 at a hit, and 0 once it has faded.
    strength: f32,
    own_color: Color,
}

impl Default for HitFlash {
    fn default() -> Self {
        Self { color: Color::RED, seconds: 0.4, strength: 0.0, own_color: Color::WHITE }
    }
}

#[handler]
fn light_up(flash: &mut HitFlash, mesh: &mut Mesh, _: &Hit) {
    // During a flash the mesh does not show its own color.
    if flash.strength == 0.0 {
        flash.own_color = mesh.color;
    }
    flash.strength = 1.0;
    mesh.color = flash.color.with_alpha(mesh.color.a);
}

impl Behavior for HitFlash {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        if self.strength > 0.0 {
            self.strength = (self.strength - cx.delta() / self.seconds).max(0.0);
            let mut mesh = cx.get_mut::<Mesh>(me)?;
            mesh.color = self.own_color.lerp(self.color, self.strength).with_alpha(mesh.color.a);
        }
        Ok(())
    }
}
