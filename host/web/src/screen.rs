//! The canvas and its renderer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kumiki::Quality;
use kumiki_base::{Instant, Result, diagnostic};
use kumiki_render::draw2d::draw_missing_glyphs_with;
use kumiki_render::{AutoQuality, DrawList, Gpu, RenderError, Renderer, new_instance};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::game::to_js;

#[wasm_bindgen(raw_module = "./glyphs.js")]
extern "C" {
    #[wasm_bindgen(js_name = drawGlyph)]
    fn draw_glyph(character: &str, size: f32, side: u32) -> Vec<u8>;
}

#[wasm_bindgen]
pub struct Screen {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    /// A canvas has no sRGB format, and some drivers resolve samples wrongly into an sRGB view of it. So the picture is
    /// drawn here, and copied.
    picture: Option<wgpu::Texture>,
    renderer: Renderer,
    /// How many pictures the GPU has yet to finish. A browser would let them pile up.
    in_flight: Arc<AtomicUsize>,
    auto_quality: AutoQuality,
    last_picture: Instant,
}

#[wasm_bindgen]
impl Screen {
    pub async fn open(canvas: HtmlCanvasElement) -> Result<Self, JsError> {
        Self::request(canvas).await.map_err(to_js)
    }
}

impl Screen {
    async fn request(canvas: HtmlCanvasElement) -> Result<Self> {
        draw_missing_glyphs_with(|character, size, side| draw_glyph(&character.to_string(), size, side));
        let instance = new_instance();
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).map_err(|it| diagnostic!("{it}"))?;
        let gpu = Gpu::request(&instance, Some(&surface)).await?;
        let configuration = surface.get_default_config(&gpu.adapter, 0, 0).ok_or(RenderError::NoAdapter)?;
        let format = configuration.format.add_srgb_suffix();
        Ok(Self {
            surface,
            configuration: wgpu::SurfaceConfiguration { usage: wgpu::TextureUsages::COPY_DST, ..configuration },
            picture: None,
            renderer: Renderer::new(gpu, format)?,
            in_flight: Arc::default(),
            auto_quality: AutoQuality::default(),
            last_picture: Instant::now(),
        })
    }

    pub(crate) fn is_ready(&self) -> bool {
        // Some browsers report finished work only ten times a second, so a real GPU gets much slack.
        self.in_flight.load(Ordering::Relaxed) < if self.renderer.gpu().is_software { 1 } else { 32 }
    }

    /// The quality to draw the next picture at, when the player or the game has `chosen` this one.
    pub(crate) fn quality(&mut self, chosen: Quality) -> Quality {
        let since_last = std::mem::replace(&mut self.last_picture, Instant::now()).elapsed();
        if chosen != Quality::Auto || !self.renderer.gpu().is_software {
            return chosen;
        }
        self.auto_quality.record(since_last);
        self.auto_quality.quality()
    }

    pub(crate) fn draw(&mut self, list: &DrawList, pixels: glam::UVec2) -> Result<(), RenderError> {
        let device = &self.renderer.gpu().device;
        let size: (u32, u32) = pixels.min(glam::UVec2::splat(device.limits().max_texture_dimension_2d)).into();
        if size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            self.surface.configure(device, &self.configuration);
            self.picture = Some(device.create_texture(&wgpu::TextureDescriptor {
                label: Some("picture"),
                size: wgpu::Extent3d { width: size.0, height: size.1, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: self.configuration.format.add_srgb_suffix(),
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            }));
        }
        if let (Some(picture), wgpu::CurrentSurfaceTexture::Success(frame)) =
            (&self.picture, self.surface.get_current_texture())
        {
            self.renderer.draw(list, picture)?;
            let mut copy = self.renderer.gpu().device.create_command_encoder(&Default::default());
            copy.copy_texture_to_texture(picture.as_image_copy(), frame.texture.as_image_copy(), picture.size());
            let (queue, in_flight) = (&self.renderer.gpu().queue, Arc::clone(&self.in_flight));
            queue.submit([copy.finish()]);
            in_flight.fetch_add(1, Ordering::Relaxed);
            queue.on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Ordering::Relaxed));
            queue.present(frame);
        }
        self.renderer.gpu().check()
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        self.renderer.gpu().check()
    }
}
