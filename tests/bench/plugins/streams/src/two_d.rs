//! The other side of the cases for the bundled 2D plugins.

use kumiki::prelude::*;

/// Spreads directions evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// Moves diagonally by this many units in each frame.
#[component]
#[derive(Default)]
struct Pan {
    step: f32,
}

#[processor]
fn pan(mut cameras: Query<(&Pan, &mut Transform)>) {
    cameras.iter_mut().for_each(|(pan, transform)| transform.position += vec3(pan.step, -pan.step, 0.0));
}

#[service(of = "ui.layout_count")]
fn layout_count(cx: &ReadContext) -> Result<u64>;

#[behavior]
#[derive(Default)]
struct Layouts {
    count: u64,
}

impl Behavior for Layouts {
    fn update(&mut self, cx: &Context, _: Object) -> Result {
        self.count = layout_count(cx)?;
        Ok(())
    }
}

/// Particles as a game would write them itself: they fall, shrink and change color.
#[behavior]
#[derive(Default)]
struct Fountain {
    count: u32,
    /// Each one's position, velocity and age.
    #[field(skip)]
    particles: Vec<(Vec3, Vec3, f32)>,
    #[field(skip)]
    instances: Vec<SpriteInstance>,
}

impl Behavior for Fountain {
    fn start(&mut self, _: &Context, _: Object) -> Result {
        let velocity = |index: u32| Vec2::from_angle(index as f32 * GOLDEN_ANGLE).extend(0.0) * index as f32 / 1000.0;
        self.particles = (0..self.count).map(|index| (Vec3::ZERO, velocity(index), 0.0)).collect();
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let delta = cx.delta();
        self.instances.clear();
        self.instances.extend(self.particles.iter_mut().map(|(position, velocity, age)| {
            velocity.y -= delta;
            *position += *velocity * delta;
            *age += delta / 100.0;
            let (size, color) = (Vec2::splat(2.0 - *age), Color::rgb(1.0, 1.0 - *age, 1.0 - *age));
            SpriteInstance { position: *position, size, color, ..SpriteInstance::default() }
        }));
        cx.draw_sprites(me, &Sprite::default(), &self.instances)
    }
}
