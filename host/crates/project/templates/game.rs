//! The game's first plugin. Under `kumiki dev`, save a change to this file and watch it take effect.

use kumiki::prelude::*;

kumiki::plugin!();

/// A component is data. Scene files know this one as `game.Spin`.
#[component]
struct Spin {
    degrees_per_second: f32,
}

/// A field that a scene leaves out, or that a reload adds, takes its value from here. Try another number.
impl Default for Spin {
    fn default() -> Self {
        Self { degrees_per_second: 60.0 }
    }
}

/// A processor runs every frame, over all objects that have the components it asks for.
#[processor]
fn spin(cx: &Context, mut spinning: Query<(&mut Transform, &Spin)>) -> Result {
    for (transform, spin) in &mut spinning {
        transform.rotate_y_degrees(spin.degrees_per_second * cx.delta());
    }
    Ok(())
}

/// A behavior is a component with callbacks. This one walks when W, A, S or D is held.
#[behavior]
struct Player {
    speed: f32,
}

impl Default for Player {
    fn default() -> Self {
        Self { speed: 3.0 }
    }
}

impl Behavior for Player {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let input = cx.input();
        let heading = vec3(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S)).normalize_or_zero();
        cx.get_mut::<Transform>(me)?.position += heading * self.speed * cx.delta();
        Ok(())
    }
}
