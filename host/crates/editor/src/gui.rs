//! Connects egui to the window and its graphics device. egui exists only while some of the editor is visible.

use std::sync::Arc;
use std::time::Instant;

use egui::epaint::ClippedShape;
use egui::{Color32, Context, OutputCommand, Pos2, Rect, Shape, TextureId, TexturesDelta, Ui, ViewportId};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use kumiki_render::{DrawList, Gpu, RenderError};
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
    /// When egui wants its next pass, if ever.
    due: Option<Instant>,
    /// The game's picture, and a copy in the format that egui samples.
    view: Option<([wgpu::Texture; 2], TextureId)>,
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
        Self {
            context,
            has_pending_input: true,
            input,
            window,
            shapes,
            textures,
            retired,
            renderer: None,
            due: None,
            view: None,
        }
    }

    pub fn feed(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
        self.has_pending_input = true;
    }

    /// What the next paste shortcut inserts.
    pub fn set_clipboard(&mut self, text: String) {
        self.input.set_clipboard_text(text);
    }

    /// Whether another pass would show nothing new.
    pub fn is_idle(&self) -> bool {
        !self.has_pending_input && self.shapes.is_empty() && self.due.is_none_or(|due| Instant::now() < due)
    }

    /// Runs one egui pass, which lays out the UI and handles the events fed so far. Returns the text that was copied.
    pub fn pass(&mut self, mut show: impl FnMut(&mut Ui)) -> Option<String> {
        let output = self.context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            test_ids::clear(ui.ctx());
            show(ui);
        });
        let copied = output.platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        self.due =
            output.viewport_output.get(&ViewportId::ROOT).and_then(|it| Instant::now().checked_add(it.repaint_delay));
        self.input.handle_platform_output(&self.window, output.platform_output);
        self.textures.append(output.textures_delta);
        (self.shapes, self.has_pending_input) = (output.shapes, false);
        copied
    }

    /// Draws the game into a picture that [`Self::paint`] shows in `rect`, until this is called again.
    pub fn draw_view(
        &mut self,
        game_renderer: &mut kumiki_render::Renderer,
        list: &DrawList,
        format: wgpu::TextureFormat,
        rect: Rect,
    ) -> Result<(), RenderError> {
        let device = &game_renderer.gpu().device.clone();
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(device, format, RendererOptions::default()));
        let side = |points: f32| {
            ((points * self.context.pixels_per_point()).round() as u32)
                .clamp(1, device.limits().max_texture_dimension_2d)
        };
        let size = wgpu::Extent3d { width: side(rect.width()), height: side(rect.height()), depth_or_array_layers: 1 };
        self.retired.extend(self.view.take_if(|([drawn, _], _)| drawn.size() != size).map(|(_, id)| id));
        let ([drawn, copy], _) = self.view.get_or_insert_with(|| {
            use wgpu::TextureUsages as Usage;
            let kinds = [
                (format, Usage::RENDER_ATTACHMENT | Usage::COPY_SRC),
                (format.remove_srgb_suffix(), Usage::TEXTURE_BINDING | Usage::COPY_DST),
            ];
            let textures = kinds.map(|(format, usage)| {
                let (dimension, label) = (wgpu::TextureDimension::D2, Some("editor view"));
                device.create_texture(&wgpu::TextureDescriptor {
                    label,
                    size,
                    mip_level_count: 1,
                    sample_count: 1,
                    dimension,
                    format,
                    usage,
                    view_formats: &[],
                })
            });
            let id = renderer.register_native_texture(
                device,
                &textures[1].create_view(&Default::default()),
                wgpu::FilterMode::Nearest,
            );
            (textures, id)
        });
        game_renderer.draw(list, drawn)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(drawn.as_image_copy(), copy.as_image_copy(), size);
        game_renderer.gpu().queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Returns the command buffers that draw the last pass's UI. With a `view`, the game and these shapes go beneath it.
    pub fn paint(
        &mut self,
        gpu: &Gpu,
        target: &wgpu::Texture,
        view: Option<(Rect, Vec<Shape>)>,
    ) -> Vec<wgpu::CommandBuffer> {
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
        let load = if view.is_some() { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
        let beneath = view.into_iter().flat_map(|(rect, shapes)| {
            let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
            let picture = self.view.as_ref().map(|&(_, id)| Shape::image(id, rect, whole, Color32::WHITE));
            picture.into_iter().chain(shapes).map(move |shape| ClippedShape::new(rect, shape))
        });
        let primitives = self.context.tessellate(beneath.chain(self.shapes.drain(..)).collect(), pixels_per_point);

        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let view = target.create_view(&Default::default());
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("editor"),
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
