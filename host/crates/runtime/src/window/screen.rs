//! The window's surface and its renderer, which are recreated when the surface or the device is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kumiki_render::{Gpu, RenderError, Renderer, new_instance};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use super::WindowError;

/// How long rendering may keep failing before that counts as an error. A driver takes seconds to restart.
const RECOVERY_TIME: Duration = Duration::from_secs(5);

pub(super) struct Screen {
    /// `None` while it is lost.
    surface: Option<wgpu::Surface<'static>>,
    /// The size for which the surface is configured, or `None` if it must be configured again.
    configured: Option<(u32, u32)>,
    format: TextureFormat,
    /// `None` while the device is lost.
    pub renderer: Option<Renderer>,
    pub device_generation: u32,
    failing_since: Option<Instant>,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl Screen {
    pub fn new(window: Arc<Window>) -> Result<Self, WindowError> {
        let instance = new_instance();
        let surface = create_surface(&instance, &window)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let format = (surface.get_capabilities(&gpu.adapter).formats.into_iter())
            .find(|format| matches!(format, TextureFormat::Bgra8UnormSrgb | TextureFormat::Rgba8UnormSrgb))
            .ok_or_else(|| WindowError::Surface("it offers no sRGB format".to_owned()))?;
        Ok(Self {
            surface: Some(surface),
            configured: None,
            format,
            renderer: Some(Renderer::new(gpu, format)?),
            device_generation: 0,
            failing_since: None,
            instance,
            window,
        })
    }

    /// Skips a frame that fails, and recreates the surface for the next one. Only persistent failure is an error.
    pub fn draw(
        &mut self,
        size: (u32, u32),
        paint: impl FnOnce(&mut Renderer, &wgpu::Texture) -> Result<(), RenderError>,
    ) -> Result<(), WindowError> {
        let failing_since = self.failing_since;
        let Err(error) = self.try_to_draw(size, paint) else {
            self.failing_since = None;
            return Ok(());
        };
        self.surface = None;
        if matches!(error, WindowError::Render(RenderError::DeviceLost(_))) {
            // DX12 has one device for each adapter. While the lost one lives, only the software adapter can be opened.
            (self.renderer, self.device_generation) = (None, self.device_generation + 1);
        }
        self.failing_since = failing_since.or_else(|| Some(Instant::now()));
        if failing_since.is_some_and(|since| since.elapsed() > RECOVERY_TIME) {
            return Err(error);
        }
        tracing::debug!("skipped a frame: {error}");
        Ok(())
    }

    fn try_to_draw(
        &mut self,
        size: (u32, u32),
        paint: impl FnOnce(&mut Renderer, &wgpu::Texture) -> Result<(), RenderError>,
    ) -> Result<(), WindowError> {
        if self.renderer.is_none() {
            *self = Self { device_generation: self.device_generation, ..Self::new(Arc::clone(&self.window))? };
            tracing::warn!("the graphics device was lost, and has been opened again");
        }
        let renderer = self.renderer.as_mut().expect("it was just opened");
        let surface = match &self.surface {
            Some(surface) => surface,
            None => {
                self.configured = None;
                self.surface.insert(create_surface(&self.instance, &self.window)?)
            }
        };
        if self.configured != Some(size) {
            configure(surface, renderer.gpu(), self.format, size)?;
            self.configured = Some(size);
        }

        let frame = match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.configured = None;
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Outdated => {
                self.configured = None;
                return Ok(());
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                renderer.gpu().finish()?;
                return Err(WindowError::Surface("its surface was lost".to_owned()));
            }
        };
        paint(renderer, &frame.texture)?;
        self.window.pre_present_notify();
        renderer.gpu().queue.present(frame);
        Ok(renderer.gpu().check()?)
    }
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>, WindowError> {
    instance.create_surface(Arc::clone(window)).map_err(|error| {
        // Without any driver this is the first thing to fail.
        if pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())).is_empty() {
            RenderError::NoAdapter.into()
        } else {
            WindowError::Surface(error.to_string())
        }
    })
}

fn configure(
    surface: &wgpu::Surface<'_>,
    gpu: &Gpu,
    format: TextureFormat,
    (width, height): (u32, u32),
) -> Result<(), RenderError> {
    let max_side = gpu.device.limits().max_texture_dimension_2d;
    let configuration = wgpu::SurfaceConfiguration {
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        format,
        color_space: Default::default(),
        width: width.min(max_side),
        height: height.min(max_side),
        present_mode: wgpu::PresentMode::Fifo,
        desired_maximum_frame_latency: 2,
        alpha_mode: wgpu::CompositeAlphaMode::Auto,
        view_formats: Vec::new(),
    };
    surface.configure(&gpu.device, &configuration);
    // Asking an unconfigured surface for a texture would panic. On a lost device configuring fails silently, and only
    // waiting for the GPU reveals the loss.
    gpu.finish()
}
