//! Opens a graphics device and collects its errors, which wgpu would otherwise raise as panics.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use crossbeam_channel::Receiver;
use kumiki_base::{Diagnostic, Result};

use crate::RenderError;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub is_software: bool,
    first_error: Receiver<String>,
    loss: Arc<OnceLock<String>>,
}

pub fn new_instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // The driver's validation layers are slow, so even a debug build leaves them to `WGPU_VALIDATION=1`.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

impl Gpu {
    /// Opens a device that can present to `surface`, if there is one.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, RenderError> {
        pollster::block_on(Self::request(instance, surface))
    }

    /// The same for a browser, which cannot block.
    pub async fn request(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, RenderError> {
        let adapter = choose_adapter(instance, surface).await?;
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        let remark = if is_software { ", a software renderer, which is slow" } else { "" };
        // A browser keeps the name to itself.
        let name = if info.name.is_empty() { "its adapter" } else { &info.name };
        tracing::info!("drawing through {:?} with {name}{remark}", info.backend);

        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| RenderError::UnusableAdapter { adapter: info.name, reason: error.to_string() })?;

        // Keep only the first error, because later ones are its consequences.
        let (report, first_error) = crossbeam_channel::bounded(1);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            report.try_send(error.to_string()).ok();
        }));
        let loss = Arc::new(OnceLock::new());
        let noted_loss = Arc::clone(&loss);
        device.set_device_lost_callback(move |reason, message| {
            noted_loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok(Self { adapter, device, queue, is_software, first_error, loss })
    }

    /// Fails if the device is lost, or has reported an error since the last check.
    pub fn check(&self) -> Result<(), RenderError> {
        let error = self.first_error.try_recv();
        match (self.loss.get(), error) {
            (Some(reason), _) => Err(RenderError::DeviceLost(reason.clone())),
            (None, Ok(message)) => Err(RenderError::Failed(message)),
            (None, Err(_)) => Ok(()),
        }
    }

    /// Catches the device errors of `work`, which would otherwise fail the whole rendered frame.
    pub fn with_error_scope<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        // A browser answers only after the frame, so there such an error comes from `check`.
        if cfg!(target_family = "wasm") {
            return Ok(work());
        }
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let made = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(made), |error| Err(Diagnostic::new(error)))
    }

    /// Blocks until all submitted work is done.
    pub fn finish(&self) -> Result<(), RenderError> {
        // This is the one call that bypasses the error handler: it panics if the device is lost meanwhile.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        self.check()?;
        match outcome {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => Err(RenderError::Failed(error.to_string())),
            Err(_) => Err(RenderError::DeviceLost("it stopped while rendering a frame".to_owned())),
        }
    }
}

async fn choose_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, RenderError> {
    // wgpu's own helper for this variable panics when nothing matches.
    if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
        let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let available: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        return match available.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(index) => Ok(adapters.swap_remove(index)),
            None if available.is_empty() => Err(RenderError::NoAdapter),
            None => Err(RenderError::NoSuchAdapter { wanted, available }),
        };
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    instance.request_adapter(&options).await.map_err(|error| {
        tracing::debug!("{error}");
        RenderError::NoAdapter
    })
}
