//! The renderer, which owns the device and the GPU resources that persist between rendered frames.

use glam::{UVec2, Vec4};
use kumiki::Quality;
use kumiki_world::Viewport;

use crate::buffers::PlanBuffers;
use crate::device::{Gpu, new_instance};
use crate::draw2d::Renderer2d;
use crate::light_textures::LightTextures;
use crate::list::resolution_divisor;
use crate::pipelines::Pipelines;
use crate::plan::Plan;
use crate::post::PostResources;
use crate::readback::Readback;
use crate::recorder::PassRecorder;
use crate::store::GpuStore;
use crate::targets::{ColorFormat, FLOAT_FORMAT, FramePool, Targets, attachment};
use crate::{DrawList, LayerList, RenderError, RenderedFrame};

/// The color behind all layers on the screen, in linear RGB: a dark blue-grey.
pub(crate) const BACKDROP: Vec4 = Vec4::new(0.0137, 0.0185, 0.0296, 1.0);

/// What the first layer of a picture is drawn over.
enum Below {
    Color(Vec4),
    Picture(wgpu::TextureView),
}

/// Draws [`DrawList`]s. At the same quality, a window and a screenshot of it show the same pixels.
pub struct Renderer {
    color: ColorFormat,
    pipelines: Pipelines,
    store: GpuStore,
    light_textures: LightTextures,
    buffers: PlanBuffers,
    targets: FramePool<Targets>,
    /// The picture of the layers that are drawn at a lower resolution.
    scaled: FramePool<wgpu::TextureView>,
    post: PostResources,
    plan: Plan,
    draw2d: Renderer2d,
    draw_calls: u32,
    gpu: Gpu,
}

impl Renderer {
    /// A renderer that needs no window or display.
    pub fn offscreen() -> Result<Self, RenderError> {
        Self::new(Gpu::open(&new_instance(), None)?, wgpu::TextureFormat::Rgba8UnormSrgb)
    }

    /// A renderer for outputs of `format`, which is RGBA or BGRA with 8 bits of sRGB.
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Result<Self, RenderError> {
        let color = ColorFormat::best(&gpu.adapter, format);
        let pipelines = Pipelines::new(&gpu.device);
        let renderer = Self {
            color,
            store: GpuStore::new(&gpu, &pipelines.layouts, format),
            light_textures: LightTextures::new(&gpu.device, &pipelines.layouts.lighting),
            buffers: PlanBuffers::new(&gpu.device, &pipelines.layouts.uniforms),
            draw2d: Renderer2d::default(),
            pipelines,
            targets: FramePool::default(),
            scaled: FramePool::default(),
            post: PostResources::new(&gpu.device),
            plan: Plan::default(),
            draw_calls: 0,
            gpu,
        };
        renderer.gpu.check()?;
        Ok(renderer)
    }

    /// Draws `list` and waits for the pixels.
    pub fn render(&mut self, list: &DrawList, width: u32, height: u32) -> Result<RenderedFrame, RenderError> {
        let readback = self.readback(width, height)?;
        self.draw(list, &readback.texture)?;
        readback.read(&self.gpu)
    }

    /// The number of draw calls in the last rendered frame, over all its passes.
    pub fn draw_calls(&self) -> u32 {
        self.draw_calls
    }

    /// Frees the GPU resources of dropped assets, and returns the number of assets that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.store.evict_unused() + self.pipelines.evict_unused() + self.draw2d.evict_unused()
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn readback(&self, width: u32, height: u32) -> Result<Readback, RenderError> {
        Readback::new(&self.gpu, self.color.format, width, height)
    }

    /// Submits the drawing of `list` into `output`, without waiting for it.
    pub fn draw(&mut self, list: &DrawList, output: &wgpu::Texture) -> Result<(), RenderError> {
        self.evict_unused();
        self.store.set_anisotropy(&self.gpu, list.anisotropy);
        self.draw2d.begin_frame();
        self.targets.begin_frame();
        self.post.textures.begin_frame();
        self.scaled.begin_frame();
        let samples = if matches!(list.quality, Quality::Auto | Quality::High) { self.color.samples } else { 1 };
        self.draw_calls = 0;
        for target in &list.targets {
            let view = self.store.image(&self.gpu, &target.image).view.clone();
            self.draw_picture(&target.layers, None, samples, Below::Color(Vec4::ZERO), &view);
        }
        let (scaled, sharp) = list.layers.split_at(list.scaled_layers);
        let below = if scaled.is_empty() {
            Below::Color(BACKDROP)
        } else {
            Below::Picture(self.draw_scaled(list, scaled, output))
        };
        self.draw_picture(sharp, list.resolution, samples, below, &output.create_view(&Default::default()));
        self.gpu.check().inspect_err(|_| {
            // A buffer or texture that could not be allocated would make every later frame fail too.
            self.buffers = PlanBuffers::new(&self.gpu.device, &self.pipelines.layouts.uniforms);
            (self.draw2d, self.targets, self.scaled, self.post.textures, self.plan) = Default::default();
            self.light_textures = LightTextures::new(&self.gpu.device, &self.pipelines.layouts.lighting);
            self.store.clear();
        })
    }

    fn draw_scaled(&mut self, list: &DrawList, layers: &[LayerList], output: &wgpu::Texture) -> wgpu::TextureView {
        let full = Viewport::within(UVec2::new(output.width(), output.height()).as_vec2(), 1.0, list.resolution).size;
        let size: (u32, u32) = (full / resolution_divisor(list.quality) as f32).ceil().as_uvec2().into();
        let create = || {
            attachment(
                &self.gpu.device,
                "scaled picture",
                size,
                self.color.format,
                1,
                wgpu::TextureUsages::TEXTURE_BINDING,
            )
        };
        let fits = |view: &wgpu::TextureView| (view.texture().width(), view.texture().height()) == size;
        let picture = self.scaled.get(fits, || create().create_view(&Default::default())).clone();
        self.draw_picture(layers, None, 1, Below::Color(BACKDROP), &picture);
        picture
    }

    fn draw_picture(
        &mut self,
        layers: &[LayerList],
        resolution: Option<kumiki_world::Resolution>,
        samples: u32,
        below: Below,
        output: &wgpu::TextureView,
    ) {
        let Self { gpu, plan, store, buffers, light_textures, draw2d, pipelines, post, .. } = self;
        let size = (output.texture().width(), output.texture().height());
        let window = UVec2::from(size).as_vec2();
        let viewport = Viewport::within(window, 1.0, resolution);
        store.upload_new(gpu, &pipelines.layouts, layers);
        let (backdrop, picture) = match below {
            Below::Color(color) => (Some(color), None),
            Below::Picture(picture) => (None, Some(picture)),
        };
        plan.rebuild(layers, store, viewport, backdrop, viewport.size != window);
        light_textures.prepare(gpu, &pipelines.layouts.lighting, plan);
        draw2d.prepare(gpu, &pipelines.layouts, store, layers, viewport);
        buffers.upload(gpu, &pipelines.layouts.uniforms, layers, plan);

        let has_effects = layers.iter().any(|layer| !layer.effects.is_empty());
        let color = ColorFormat { format: if has_effects { FLOAT_FORMAT } else { self.color.format }, samples };
        let targets =
            self.targets.get(|it| (it.size, it.color) == (size, color), || Targets::new(&gpu.device, color, size));
        let (encoder, draw_calls) = (gpu.device.create_command_encoder(&Default::default()), self.draw_calls);
        let recorder = PassRecorder {
            gpu,
            layers,
            plan,
            store,
            targets,
            post,
            encoder,
            buffers,
            light_textures,
            draw2d,
            pipelines,
            viewport,
            draw_calls,
        };
        self.draw_calls = recorder.submit(output, picture.as_ref());
    }
}
