//! The particles that were born in one frame.

use std::f32::consts::TAU;

use kumiki::prelude::*;

use crate::curves::Curves;
use crate::emitter::{Area, Emitter};

#[derive(Default, Field)]
pub struct Batch {
    pub count: u32,
    pub age: f32,
    seed: u64,
    /// The seconds over which they were born.
    span: f32,
    origin: Transform,
    /// Derived from the rest, when the batch is first drawn.
    #[field(skip)]
    particles: Vec<Particle>,
}

/// As it is when its batch's age is 0.
struct Particle {
    position: Vec3,
    velocity: Vec3,
    lives_per_second: f32,
    size: f32,
    rotation: f32,
    spin: f32,
}

impl Batch {
    pub fn new(seed: u64, count: u32, span: f32, origin: Transform) -> Self {
        Self { count, seed, span, origin, ..Self::default() }
    }

    pub fn draw(
        &mut self,
        emitter: &Emitter,
        curves: &Curves,
        aspect: f32,
        is_flat: bool,
        out: &mut Vec<SpriteInstance>,
    ) {
        if self.particles.is_empty() {
            let mut random = Random(self.seed);
            self.particles =
                (0..self.count.min(1 << 20)).map(|_| self.particle(emitter, is_flat, &mut random)).collect();
        }
        // The integrals of the velocity's decay, once and twice.
        let (age, drag) = (f64::from(self.age), f64::from(emitter.drag).max(1e-5));
        let reach = -(-drag * age).exp_m1() / drag;
        let (age, reach, fall) =
            (self.age, reach as f32, emitter.gravity * self.origin.scale.abs() * ((age - reach) / drag) as f32);
        out.extend(self.particles.iter().filter_map(|it| {
            let sample = curves.at(age * it.lives_per_second)?;
            let (position, size) = (it.position + it.velocity * reach + fall, it.size * sample.size);
            Some(SpriteInstance {
                position,
                rotation: it.rotation + it.spin * age,
                size: vec2(size, size * aspect),
                frame: sample.frame,
                color: sample.color,
            })
        }));
    }

    fn particle(&self, emitter: &Emitter, is_flat: bool, random: &mut Random) -> Particle {
        let plane = if is_flat { vec3(1.0, 1.0, 0.0) } else { Vec3::ONE };
        let offset = match emitter.shape {
            Area::Point => Vec3::ZERO,
            Area::Sphere { radius } => {
                random.direction(Vec3::Y, 180.0, is_flat)
                    * random.next().powf(if is_flat { 0.5 } else { 1.0 / 3.0 })
                    * radius
            }
            Area::Ring { radius } => {
                let point = Vec2::from_angle(random.next() * TAU) * radius;
                if is_flat { point.extend(0.0) } else { vec3(point.x, 0.0, point.y) }
            }
            Area::Box { size } => (vec3(random.next(), random.next(), random.next()) - 0.5) * size * plane,
        };
        let Transform { position, rotation, scale, .. } = self.origin;
        let velocity = rotation
            * (scale * random.direction(emitter.direction, emitter.spread, is_flat) * random.within(emitter.speed));
        Particle {
            // Without this head start, a steady stream would come in rows, a frame apart.
            position: position + rotation * (scale * offset) + velocity * self.span * random.next(),
            velocity,
            lives_per_second: random.within(emitter.lifetime).max(1e-3).recip(),
            size: (random.within(emitter.size) * scale.x.abs()).max(1e-6),
            rotation: random.within(emitter.rotation).to_radians(),
            spin: random.within(emitter.spin).to_radians(),
        }
    }
}

/// SplitMix64. The engine's own stream cannot be run again from a seed.
struct Random(u64);

impl Random {
    /// From 0 to 1.
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / (1 << 24) as f32
    }

    fn within(&mut self, [least, most]: [f32; 2]) -> f32 {
        least + (most - least) * self.next()
    }

    /// Evenly within a fan or a cone.
    fn direction(&mut self, around: Vec3, degrees: f32, is_flat: bool) -> Vec3 {
        let spread = degrees.clamp(0.0, 180.0).to_radians();
        if is_flat {
            return Vec2::from_angle(self.within([-spread, spread]))
                .rotate(around.truncate().normalize_or(Vec2::Y))
                .extend(0.0);
        }
        let (axis, ahead) = (around.normalize_or(Vec3::Y), self.within([spread.cos(), 1.0]));
        let ((x, y), aside) =
            (axis.any_orthonormal_pair(), Vec2::from_angle(self.next() * TAU) * (1.0 - ahead * ahead).max(0.0).sqrt());
        axis * ahead + x * aside.x + y * aside.y
    }
}
