//! An endless show in which every spark is an effect.

use kumiki::prelude::*;

kumiki::plugin!();

/// The number of frames from a shell's burst to that of the shell that replaces it.
const FRAMES: u32 = 120;

const PALETTE: [u32; 7] = [0xff4d5e, 0xffc233, 0x4dff9a, 0x4dc3ff, 0xff7a2e, 0xc77dff, 0xfff1c9];

#[behavior]
#[derive(Default)]
struct Show {
    shells: u32,
    rays_per_shell: u32,
    sparks_per_ray: u32,
}

impl Behavior for Show {
    fn start(&mut self, cx: &Context, _: Object) -> Result {
        for shell in 0..self.shells {
            // Shells begin at different ages, so the sky is full from the first frame.
            let age = shell * FRAMES / self.shells;
            for _ in 0..self.rays_per_shell {
                let direction = cx.random().direction();
                for _ in 0..self.sparks_per_ray {
                    cx.play(spark(shell, self.shells, direction, cx.random().f32(), age));
                }
            }
        }
        Ok(())
    }
}

/// Flies out, falls and burns down, and then does the same in a later shell. `lag` is 0 at the tip of its ray.
#[effect]
async fn spark(fx: Fx, shell: u32, shells: u32, direction: Vec3, lag: f32, age: u32) {
    // Multiples of irrational numbers spread evenly, and need no shared random state.
    let scatter = |step: f64| (f64::from(shell) * step).fract() as f32;
    let center = vec3(scatter(0.618_034) * 84.0 - 42.0, scatter(0.754_878) * 32.0 + 16.0, scatter(0.414_214) * -24.0);
    let radius = 8.0 + 7.0 * scatter(0.732_051);
    let color = Color::WHITE.lerp(Color::hex(PALETTE[shell as usize % PALETTE.len()]), (lag * 8.0).min(1.0));
    for frame in age..FRAMES {
        let time = frame as f32 / FRAMES as f32;
        let flight = time * (1.0 - 0.8 * lag);
        let position = center + direction * radius * Ease::OutCubic.at(flight) - Vec3::Y * 6.0 * flight * flight;
        let size = 0.17 * (1.0 - 0.7 * lag) * (1.0 - time * time);
        fx.draw(Draw::cube(Transform::at(position).with_scale(Vec3::splat(size)), color)).await;
    }
    fx.restart(spark(shell.wrapping_add(shells), shells, direction, lag, 0)).await;
}
