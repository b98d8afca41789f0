//! An endless show in which every spark is an effect.

use kumiki::prelude::*;

kumiki::plugin!();

/// From a shell's burst to that of the shell that takes its place.
const FRAMES: u32 = 120;

const PALETTE: [u32; 7] = [0xff4d5e, 0xffc233, 0x4dff9a, 0x4dc3ff, 0xff7a2e, 0xc77dff, 0xfff1c9];

#[behavior]
#[derive(Default)]
struct Show {
    shells: u32,
    sparks_per_shell: u32,
}

impl Behavior for Show {
    fn start(&mut self, cx: &Context, _: Object) -> Result {
        for shell in 0..self.shells {
            // They begin at different ages, so the sky is full from the first frame.
            let age = FRAMES - 1 - shell * FRAMES / self.shells;
            for _ in 0..self.sparks_per_shell {
                let reach = cx.random().direction() * cx.random().range(0.5..1.0_f32).powf(0.3);
                cx.play(spark(shell, self.shells, reach, age));
            }
        }
        Ok(())
    }
}

/// Flies out, falls and burns down, and then does the same in a later shell.
#[effect]
async fn spark(fx: Fx, shell: u32, shells: u32, reach: Vec3, age: u32) {
    // Multiples of irrational numbers spread evenly, and need no shared random state.
    let scatter = |step: f64| (f64::from(shell) * step).fract() as f32;
    let center = vec3(scatter(0.7549) * 84.0 - 42.0, scatter(0.5698) * 30.0 + 14.0, scatter(0.4142) * -24.0);
    let radius = 6.0 + 6.0 * scatter(0.7321);
    let color = Color::hex(PALETTE[shell as usize % PALETTE.len()]);
    for frame in age..FRAMES {
        let time = frame as f32 / FRAMES as f32;
        let position = center + reach * radius * Ease::OutCubic.at(time) - Vec3::Y * 5.0 * time * time;
        let transform = Transform::at(position).with_scale(Vec3::splat(0.13 * (1.0 - time * time)));
        fx.draw(Draw::cube(transform, Color::WHITE.lerp(color, (time * 10.0).min(1.0)))).await;
    }
    fx.restart(spark(shell.wrapping_add(shells), shells, reach, 0)).await;
}
