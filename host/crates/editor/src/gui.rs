//! Connects egui to the window and its graphics device. egui exists only while some of the inspector is visible.

use std::sync::Arc;

use egui::epaint::ClippedShape;
use egui::{Context, Rect, Shape, TexturesDelta, Ui, ViewportId};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use kumiki_render::Gpu;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::{test_ids, theme};

/// A texture size that every device supports.
const TEXTURE_SIDE: usize = 2048;

pub struct Gui {
    pub context: Context,
    /// Events have been fed since the last pass.
    pub has_pending_input: bool,
    input: egui_winit::State,
    window: Arc<Window>,
    /// The output of the last pass.
    shapes: Vec<ClippedShape>,
    /// The changes of all passes since the last rendered frame.
    textures: TexturesDelta,
    /// The textures to free at the next paint. The last rendered frame may still have used them.
    retired: Vec<egui::TextureId>,
    renderer: Option<Renderer>,
}

impl Gui {
    pub fn new(window: Arc<Window>) -> Self {
        let context = Context::default();
        theme::apply(&context);
        let scale = Some(window.scale_factor() as f32);
        let mut input =
            egui_winit::State::new(context.clone(), ViewportId::ROOT, &window, scale, None, Some(TEXTURE_SIDE));
        input.egui_input_mut().focused = window.has_focus();
        let (shapes, textures, retired) = Default::default();
        Self { context, has_pending_input: true, input, window, shapes, textures, retired, renderer: None }
    }

    pub fn feed(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
        self.has_pending_input = true;
    }

    /// Runs one egui pass, which lays out the UI and handles the events fed so far.
    pub fn pass(&mut self, mut show: impl FnMut(&mut Ui)) {
        let output = self.context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            test_ids::clear(ui.ctx());
            show(ui);
        });
        self.input.handle_platform_output(&self.window, output.platform_output);
        self.textures.append(output.textures_delta);
        (self.shapes, self.has_pending_input) = (output.shapes, false);
    }

    /// Returns the command buffers that draw `gizmos`, with the last pass's UI on top.
    pub fn paint(&mut self, gpu: &Gpu, target: &wgpu::Texture, gizmos: Vec<Shape>) -> Vec<wgpu::CommandBuffer> {
        let Gpu { device, queue, .. } = gpu;
        let renderer =
            self.renderer.get_or_insert_with(|| Renderer::new(device, target.format(), RendererOptions::default()));
        self.retired.drain(..).for_each(|id| renderer.free_texture(&id));
        self.retired.extend(self.textures.free.drain());
        for (id, deltas) in self.textures.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        let pixels_per_point = self.context.pixels_per_point();
        let screen = ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let gizmos = gizmos.into_iter().map(|shape| ClippedShape::new(Rect::EVERYTHING, shape));
        let primitives = self.context.tessellate(gizmos.chain(self.shapes.drain(..)).collect(), pixels_per_point);

        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let view = target.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("inspector"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &primitives, &screen);
        uploads.into_iter().chain([encoder.finish()]).collect()
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        // egui requires pending texture changes to be either applied or explicitly cleared.
        self.textures.clear();
        self.window.set_cursor(winit::window::CursorIcon::Default);
        self.window.set_ime_allowed(false);
    }
}
