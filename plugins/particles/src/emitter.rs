//! The emitter, and when it emits.

use kumiki::prelude::*;

use crate::batch::Batch;
use crate::curves::Curves;

/// The most that a drawing takes.
const PARTICLE_LIMIT: u32 = 1 << 20;

/// Emits sprites. Lengths are in the object's own units. A `Material` on the object gives them a blend mode or a shader.
#[behavior]
pub struct Emitter {
    /// Whether it emits by `rate` and `bursts`. Particles live on when it stops.
    pub emitting: bool,
    /// Particles per second.
    #[field(unit = "/s")]
    pub rate: f32,
    /// The seconds into each cycle at which a number of particles are emitted at once.
    pub bursts: Vec<(f32, u32)>,
    /// The seconds of one cycle.
    #[field(unit = "s")]
    pub duration: f32,
    /// If false, it emits for one cycle.
    pub looping: bool,
    /// Destroys the object once that cycle and its last particle are over.
    pub destroy_when_done: bool,
    /// Where particles are born.
    pub shape: Area,
    pub direction: Vec3,
    /// How far a particle's direction can differ from `direction`, in degrees. At 180 it can be any.
    #[field(range = 0.0..=180.0, unit = "°")]
    pub spread: f32,
    /// The least and the most, as are `lifetime`, `size`, `rotation` and `spin`.
    pub speed: [f32; 2],
    pub lifetime: [f32; 2],
    /// The width. The height follows the image.
    pub size: [f32; 2],
    /// In degrees.
    pub rotation: [f32; 2],
    /// In degrees per second.
    pub spin: [f32; 2],
    pub gravity: Vec3,
    /// At 1, a particle loses about two thirds of its speed in a second.
    pub drag: f32,
    /// Multiplies the size. The values are spread evenly over a particle's life.
    pub size_over_life: Vec<f32>,
    /// Multiplies the color, in the same way.
    pub color_over_life: Vec<Color>,
    /// The image, or without one a square. The cells of a sheet play over a particle's life.
    pub sprite: Sprite,
    /// Whether particles move with the object, instead of staying where they were emitted.
    pub local: bool,
    /// No more than this many are alive at once.
    pub limit: u32,
    /// The seconds since it began. Set it to 0 to begin again.
    #[field(runtime)]
    pub time: f64,
    /// Set by the plugin: the living particles, from the oldest on.
    #[field(runtime)]
    pub batches: Vec<Batch>,
    #[field(skip)]
    instances: Vec<SpriteInstance>,
}

/// In a 2D layer, each is flat.
#[derive(Clone, Copy, Default, Field)]
pub enum Area {
    #[default]
    Point,
    Sphere {
        radius: f32,
    },
    /// The edge of a circle: in the XY plane in a 2D layer, and in the XZ plane in a 3D one.
    Ring {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            emitting: true,
            rate: 20.0,
            bursts: Vec::new(),
            duration: 1.0,
            looping: true,
            destroy_when_done: false,
            shape: Area::Point,
            direction: Vec3::Y,
            spread: 30.0,
            speed: [1.0; 2],
            lifetime: [1.0; 2],
            size: [0.1; 2],
            rotation: [0.0; 2],
            spin: [0.0; 2],
            gravity: Vec3::ZERO,
            drag: 0.0,
            size_over_life: Vec::new(),
            color_over_life: Vec::new(),
            sprite: Sprite::default(),
            local: false,
            limit: 100_000,
            time: 0.0,
            batches: Vec::new(),
            instances: Vec::new(),
        }
    }
}

/// Send this to an emitter's object to emit particles at once, also while it is not `emitting`.
#[message]
#[derive(Default)]
struct Burst {
    count: u32,
}

#[handler]
fn burst(cx: &Context, me: Object, emitter: &mut Emitter, burst: &Burst) -> Result {
    emitter.emit(cx, me, burst.count, 0.0)
}

/// How many particles an emitter has, counting those that will have died within its longest lifetime.
#[service]
fn count(cx: &ReadContext, emitter: Object) -> Result<u32> {
    Ok(cx.get::<Emitter>(emitter)?.count())
}

/// Plays a selected emitter over and over, and shows where its particles are born.
#[gizmo]
fn preview(gizmo: &Gizmo, emitter: &Emitter) {
    gizmo.animate();
    match emitter.shape {
        Area::Point => {}
        Area::Sphere { radius } | Area::Ring { radius } => {
            gizmo.sphere(Vec3::ZERO, radius, Color::YELLOW);
            gizmo.distance_handle(Vec3::ZERO, Vec3::X, "shape.radius");
        }
        Area::Box { size } => {
            gizmo.lines(DebugLine::of_box(Transform { scale: size, ..Transform::default() }, Color::YELLOW));
            for (axis, field) in Vec3::AXES.into_iter().zip(["shape.size.x", "shape.size.y", "shape.size.z"]) {
                gizmo.distance_handle(Vec3::ZERO, axis * -0.5, field);
            }
        }
    }
}

impl Behavior for Emitter {
    fn late_update(&mut self, cx: &Context, me: Object) -> Result {
        if cx.is_editing() && !cx.is_selected(me) {
            (self.batches, self.time) = (Vec::new(), 0.0);
            return self.stop(cx, me);
        }
        let (delta, longest) = (cx.delta(), self.lifetime[0].max(self.lifetime[1]));
        let was_idle = self.batches.is_empty();
        self.batches.iter_mut().for_each(|batch| batch.age += delta);
        self.batches.retain(|batch| batch.age < longest);
        if self.emitting {
            let (before, duration) = (self.time, f64::from(self.duration).max(1e-3));
            self.time += f64::from(delta);
            let cycles = if self.looping { f64::INFINITY } else { 1.0 };
            let steady = |time: f64| (time.min(cycles * duration) * f64::from(self.rate) + 1e-6).floor();
            let passes = |time: f64, at: f32| ((time - f64::from(at)) / duration).ceil().clamp(0.0, cycles);
            let bursts: f64 = self
                .bursts
                .iter()
                .map(|&(at, count)| (passes(self.time, at) - passes(before, at)) * f64::from(count))
                .sum();
            self.emit(cx, me, (steady(self.time) - steady(before)) as u32, delta)?;
            self.emit(cx, me, bursts as u32, 0.0)?;
        }
        if !self.looping && self.time >= self.duration.into() && self.batches.is_empty() {
            if cx.is_editing() {
                self.time = 0.0;
            } else if self.destroy_when_done {
                cx.destroy(me);
            }
        }
        if was_idle && self.batches.is_empty() { Ok(()) } else { self.restored(cx, me) }
    }

    fn restored(&mut self, cx: &Context, me: Object) -> Result {
        let (mut batches, mut instances) = (std::mem::take(&mut self.batches), std::mem::take(&mut self.instances));
        let (curves, is_flat) = (Curves::of(self), cx.layer_settings(cx.layer_of(me)?)?.camera == Space::TwoD);
        let aspect = aspect(cx, &self.sprite);
        instances.clear();
        batches.iter_mut().for_each(|batch| batch.draw(self, &curves, aspect, is_flat, &mut instances));
        (self.batches, self.instances) = (batches, instances);
        let sprite = Sprite { billboard: !is_flat, ..self.sprite };
        match self.local {
            true => cx.draw_sprites(me, &sprite, &self.instances),
            false => cx.draw_sprites_in_world(me, &sprite, &self.instances),
        }
    }

    fn disabled(&mut self, cx: &Context, me: Object) -> Result {
        self.stop(cx, me)
    }

    fn stop(&mut self, cx: &Context, me: Object) -> Result {
        cx.clear_drawing(me);
        Ok(())
    }
}

impl Emitter {
    fn count(&self) -> u32 {
        self.batches.iter().map(|batch| batch.count).fold(0, u32::saturating_add)
    }

    /// The births are spread over the last `seconds`.
    fn emit(&mut self, cx: &Context, me: Object, count: u32, seconds: f32) -> Result {
        let count = if count == 0 { 0 } else { count.min(self.limit.min(PARTICLE_LIMIT).saturating_sub(self.count())) };
        if count > 0 {
            let origin = if self.local { Transform::IDENTITY } else { cx.world_transform(me)? };
            self.batches.push(Batch::new(cx.random().u64(), count, seconds, origin));
        }
        Ok(())
    }
}

/// The height of a particle that is 1 wide.
fn aspect(cx: &Context, sprite: &Sprite) -> f32 {
    let size = match sprite.region {
        _ if sprite.path == Asset::NONE => return 1.0,
        [_, _, 0, _] | [_, _, _, 0] => cx.image_size(sprite.path).unwrap_or(UVec2::ONE),
        [_, _, width, height] => UVec2::new(width, height),
    };
    let cell = size.as_vec2() / UVec2::new(sprite.columns, sprite.rows).max(UVec2::ONE).as_vec2();
    cell.y / cell.x
}
