//! Ready-made post effects. Each component applies to its object's layer. Those on one object run in the order
//! ambient occlusion, outline, bloom, color grading, vignette.

use kumiki::prelude::*;

kumiki::plugin!(
    assets = [
        "post/bloom_blur.wgsl",
        "post/bloom_combine.wgsl",
        "post/bloom_shrink.wgsl",
        "post/color_grading.wgsl",
        "post/occlusion_blur.wgsl",
        "post/occlusion_combine.wgsl",
        "post/occlusion_find.wgsl",
        "post/outline.wgsl",
        "post/vignette.wgsl",
    ],
    runs_in_editor = true,
);

/// Darkens corners and creases, which little ambient light reaches. It is worked out from what is on the screen.
#[component]
#[derive(Clone, Copy)]
pub struct AmbientOcclusion {
    /// How far from a corner the shade reaches.
    #[field(range = 0.01..=10.0)]
    pub radius: f32,
    #[field(range = 0.0..=10.0)]
    pub intensity: f32,
    /// The distance from the camera at which it has faded out.
    #[field(range = 1.0..=10000.0)]
    pub max_distance: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 0.6, intensity: 1.0, max_distance: 60.0 }
    }
}

/// Spreads bright light over its surroundings.
#[component]
#[derive(Clone, Copy)]
pub struct Bloom {
    /// Only light above this level spreads. At 1, only what is brighter than white does, such as a strong emission.
    #[field(range = 0.0..=10.0)]
    pub threshold: f32,
    /// Multiplies the glow.
    #[field(range = 0.0..=10.0)]
    pub intensity: f32,
    /// How far the glow reaches, as a fraction of the picture's height.
    #[field(range = 0.0..=0.5)]
    pub radius: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, intensity: 0.5, radius: 0.1 }
    }
}

/// Shades the picture toward its corners.
#[component]
#[derive(Clone, Copy)]
pub struct Vignette {
    /// How much of `color` the corners get.
    #[field(range = 0.0..=1.0)]
    pub intensity: f32,
    /// Where the shading begins: 0 is the center and 1 the corners.
    #[field(range = 0.0..=1.0)]
    pub start: f32,
    pub color: Color,
}

impl Default for Vignette {
    fn default() -> Self {
        Self { intensity: 0.8, start: 0.4, color: Color::BLACK }
    }
}

/// Adjusts every color. The default changes nothing.
#[component]
#[derive(Clone, Copy)]
pub struct ColorGrading {
    /// Multiplies all light.
    #[field(range = 0.0..=8.0)]
    pub exposure: f32,
    /// Above 1, spreads colors away from middle gray.
    #[field(range = 0.0..=4.0)]
    pub contrast: f32,
    /// 0 is black and white.
    #[field(range = 0.0..=4.0)]
    pub saturation: f32,
    /// Multiplies all colors.
    pub tint: Color,
    /// A lookup table that is applied last: a row of N squares of N pixels, such as 256 by 16. Red grows to the right
    /// within a square, green downward, and blue from square to square.
    pub lut: Asset,
}

impl Default for ColorGrading {
    fn default() -> Self {
        Self { exposure: 1.0, contrast: 1.0, saturation: 1.0, tint: Color::WHITE, lut: Asset::NONE }
    }
}

/// Draws a line around opaque 3D objects, wherever the depth jumps.
#[component]
#[derive(Clone, Copy)]
pub struct Outline {
    pub color: Color,
    /// In pixels of a picture that is 720 high. It is never less than one pixel.
    #[field(range = 0.0..=16.0)]
    pub width: f32,
    /// The least jump that counts, as a fraction of the distance from the camera.
    #[field(range = 0.001..=1.0)]
    pub threshold: f32,
}

impl Default for Outline {
    fn default() -> Self {
        Self { color: Color::BLACK, width: 2.0, threshold: 0.03 }
    }
}

/// The effects that were last drawn for each object.
#[resource]
#[derive(Default)]
struct Drawn {
    #[field(skip)]
    passes: IndexMap<Object, Vec<Pass>>,
}

type Pass = (PostEffect, ShaderParams);

/// It has no `Query` parameter, so it also runs while layers are paused.
#[processor(late)]
fn draw(cx: &Context, drawn: &mut Drawn) -> Result {
    let mut wanted: IndexMap<Object, Vec<Pass>> = IndexMap::new();
    for (object, occlusion) in &mut cx.query::<(Object, &AmbientOcclusion)>()? {
        wanted.entry(object).or_default().extend(occlusion.passes());
    }
    for (object, outline) in &mut cx.query::<(Object, &Outline)>()? {
        wanted.entry(object).or_default().push(outline.pass());
    }
    for (object, bloom) in &mut cx.query::<(Object, &Bloom)>()? {
        wanted.entry(object).or_default().extend(bloom.passes());
    }
    for (object, grading) in &mut cx.query::<(Object, &ColorGrading)>()? {
        wanted.entry(object).or_default().push(grading.pass());
    }
    for (object, vignette) in &mut cx.query::<(Object, &Vignette)>()? {
        wanted.entry(object).or_default().push(vignette.pass());
    }
    let before = std::mem::replace(&mut drawn.passes, wanted);
    before.keys().filter(|&object| !drawn.passes.contains_key(object)).for_each(|&object| cx.clear_drawing(object));
    for (&object, passes) in drawn.passes.iter().filter(|&(object, passes)| before.get(object) != Some(passes)) {
        passes.iter().cloned().try_for_each(|(effect, params)| cx.draw_post_effect(object, effect, params))?;
    }
    Ok(())
}

#[on_restore]
fn draw_restored(cx: &Context, drawn: &mut Drawn) -> Result {
    draw(cx, drawn)
}

/// A scene's first picture has its effects too.
macro_rules! draw_when_added {
    ($($name:ident: $component:ty),*) => {$(
        #[on_add]
        fn $name(cx: &Context, _: &$component, drawn: &mut Drawn) -> Result {
            draw(cx, drawn)
        }
    )*};
}

draw_when_added!(occlusion_added: AmbientOcclusion, bloom_added: Bloom, vignette_added: Vignette, grading_added: ColorGrading, outline_added: Outline);

fn pass(shader: &str, scale: f32, params: ShaderParams) -> Pass {
    (PostEffect { scale, ..PostEffect::new(format!("post/{shader}.wgsl")) }, params)
}

fn with(name: &str, value: impl Into<Value>) -> ShaderParams {
    ShaderParams::default().with(name, value)
}

impl AmbientOcclusion {
    fn passes(&self) -> [Pass; 3] {
        [
            pass("occlusion_find", 0.5, with("radius", self.radius).with("max_distance", self.max_distance)),
            pass("occlusion_blur", 0.5, ShaderParams::default()),
            pass("occlusion_combine", 1.0, with("intensity", self.intensity)),
        ]
    }
}

impl Bloom {
    /// A wide blur is cheap on a small picture, and halving it step by step loses no bright pixel.
    fn passes(&self) -> [Pass; 6] {
        let blur =
            |direction: Vec2| pass("bloom_blur", 0.125, with("direction", direction).with("radius", self.radius));
        [
            pass("bloom_shrink", 0.5, with("threshold", self.threshold)),
            pass("bloom_shrink", 0.25, ShaderParams::default()),
            pass("bloom_shrink", 0.125, ShaderParams::default()),
            blur(Vec2::X),
            blur(Vec2::Y),
            pass("bloom_combine", 1.0, with("intensity", self.intensity)),
        ]
    }
}

impl Vignette {
    fn pass(&self) -> Pass {
        pass("vignette", 1.0, with("intensity", self.intensity).with("start", self.start).with("color", self.color))
    }
}

impl ColorGrading {
    fn pass(&self) -> Pass {
        let params =
            with("exposure", self.exposure).with("contrast", self.contrast).with("saturation", self.saturation);
        pass("color_grading", 1.0, params.with("tint", self.tint).with_image("lut", self.lut))
    }
}

impl Outline {
    fn pass(&self) -> Pass {
        pass("outline", 1.0, with("color", self.color).with("width", self.width).with("threshold", self.threshold))
    }
}
