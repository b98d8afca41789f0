//! The renderer, which owns the device and the GPU resources that persist between rendered frames.

use kumiki_world::Viewport;

use crate::buffers::PlanBuffers;
use crate::device::{Gpu, new_instance};
use crate::draw2d::Renderer2d;
use crate::pipelines::Pipelines;
use crate::plan::Plan;
use crate::readback::Readback;
use crate::recorder::PassRecorder;
use crate::store::GpuStore;
use crate::targets::{ColorFormat, ShadowAtlas, Targets};
use crate::{DrawList, RenderError, RenderedFrame};

/// Draws [`DrawList`]s. A window and a screenshot of it take the same path, and so show the same pixels.
pub struct Renderer {
    color: ColorFormat,
    pipelines: Pipelines,
    store: GpuStore,
    shadow_atlas: ShadowAtlas,
    buffers: PlanBuffers,
    /// The targets of the last rendered frame, unless it failed.
    targets: Option<Targets>,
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
        let pipelines = Pipelines::new(&gpu.device, color);
        let renderer = Self {
            color,
            store: GpuStore::new(&gpu, &pipelines.layouts),
            shadow_atlas: ShadowAtlas::new(&gpu.device, &pipelines.layouts.shadow),
            buffers: PlanBuffers::new(&gpu.device, &pipelines.layouts.uniforms),
            draw2d: Renderer2d::new(color, pipelines.layouts.image.clone()),
            pipelines,
            targets: None,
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
        let size = (output.width(), output.height());
        let window = glam::UVec2::from(size).as_vec2();
        let viewport = Viewport::within(window, list.resolution);
        self.evict_unused();
        self.store.upload_new(&self.gpu, &self.pipelines.layouts, list);
        self.plan.rebuild(list, &self.store, viewport.size.x / viewport.size.y, viewport.size != window);
        self.draw2d.prepare(&self.gpu, &list.layers, viewport.size);
        self.buffers.upload(&self.gpu, &self.pipelines.layouts.uniforms, list, &self.plan);
        let targets = (self.targets.take().filter(|targets| targets.size == size))
            .unwrap_or_else(|| Targets::new(&self.gpu.device, self.color, size));

        let Self { gpu, plan, store, buffers, shadow_atlas, draw2d, pipelines, .. } = self;
        let recorder =
            PassRecorder { gpu, list, plan, store, buffers, shadow_atlas, draw2d, pipelines, viewport, draw_calls: 0 };
        self.draw_calls = recorder.submit(&targets, &output.create_view(&Default::default()));

        if let Err(error) = self.gpu.check() {
            // A buffer or texture that could not be allocated would make every later frame fail too.
            self.buffers = PlanBuffers::new(&self.gpu.device, &self.pipelines.layouts.uniforms);
            self.draw2d = Renderer2d::new(self.color, self.pipelines.layouts.image.clone());
            self.store.clear();
            return Err(error);
        }
        self.targets = Some(targets);
        Ok(())
    }
}
