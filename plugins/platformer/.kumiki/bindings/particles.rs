// Views of the plugin `particles` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// Emits sprites. Lengths are in the object's own units. A `Material` on the object gives them a blend mode or a shader.
#[kumiki::component(of = "particles.Emitter")]
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// Whether it emits by `rate` and `bursts`. Particles live on when it stops.
    pub emitting: bool,
    /// Particles per second.
    pub rate: f32,
    /// The seconds into each cycle at which a number of particles are emitted at once.
    pub bursts: Vec<(f32, u32)>,
    /// The seconds of one cycle.
    pub duration: f32,
    /// If false, it emits for one cycle.
    pub looping: bool,
    /// Destroys the object once that cycle and its last particle are over.
    pub destroy_when_done: bool,
    /// Where particles are born.
    pub shape: Area,
    pub direction: kumiki::glam::Vec3,
    /// How far a particle's direction can differ from `direction`, in degrees. At 180 it can be any.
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
    pub gravity: kumiki::glam::Vec3,
    /// At 1, a particle loses about two thirds of its speed in a second.
    pub drag: f32,
    /// Multiplies the size. The values are spread evenly over a particle's life.
    pub size_over_life: Vec<f32>,
    /// Multiplies the color, in the same way.
    pub color_over_life: Vec<kumiki::Color>,
    /// The image, or without one a square. The cells of a sheet play over a particle's life.
    pub sprite: kumiki::Sprite,
    /// Whether particles move with the object, instead of staying where they were emitted.
    pub local: bool,
    /// No more than this many are alive at once.
    pub limit: u32,
    /// The seconds since it began. Set it to 0 to begin again.
    pub time: f64,
    /// Set by the plugin: the living particles, from the oldest on.
    pub batches: Vec<Batch>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self { emitting: true, rate: 20.0, bursts: Default::default(), duration: 1.0, looping: true, destroy_when_done: false, shape: Default::default(), direction: kumiki::glam::Vec3::new(0.0, 1.0, 0.0), spread: 30.0, speed: std::array::from_fn(|_| 1.0), lifetime: std::array::from_fn(|_| 1.0), size: std::array::from_fn(|_| 0.1), rotation: Default::default(), spin: Default::default(), gravity: Default::default(), drag: 0.0, size_over_life: Default::default(), color_over_life: Default::default(), sprite: Default::default(), local: false, limit: 100000, time: 0.0, batches: Default::default() }
    }
}

/// Send this to an emitter's object to emit particles at once, also while it is not `emitting`.
#[kumiki::message(of = "particles.Burst")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Burst {
    pub count: u32,
}

/// How many particles an emitter has, counting those that will have died within its longest lifetime.
#[kumiki::service(of = "particles.count")]
#[allow(dead_code)]
pub fn count(cx: &kumiki::ReadContext, emitter: kumiki::Object) -> kumiki::Result<u32>;

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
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
        size: kumiki::glam::Vec3,
    },
}

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct Batch {
    pub count: u32,
    pub age: f32,
    pub seed: u64,
    /// The seconds over which they were born.
    pub span: f32,
    pub origin: kumiki::Transform,
}
