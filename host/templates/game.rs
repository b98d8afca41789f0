//! The game's first plugin. Under `kumiki dev`, save a change to this file and watch it take effect.

use kumiki::prelude::*;

kumiki::plugin!();

/// A component is data. Scene files know this one as `game.Spin`.
#[component]
#[derive(Default)]
struct Spin {
    degrees_per_second: f32,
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
#[derive(Default)]
struct Player {
    speed: f32,
}

impl Behavior for Player {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let mut direction = Vec3::ZERO;
        for (key, toward) in [(Key::W, -Vec3::Z), (Key::A, -Vec3::X), (Key::S, Vec3::Z), (Key::D, Vec3::X)] {
            if cx.input().held(key) {
                direction += toward;
            }
        }
        cx.get_mut::<Transform>(me)?.position += direction.normalize_or_zero() * self.speed * cx.delta();
        Ok(())
    }
}
