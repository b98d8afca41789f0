//! The errors that prevent rendering.

const DRIVER_ADVICE: &str = cfg_select! {
    windows => "Update the graphics driver to one with Direct3D 12 or Vulkan",
    target_os = "macos" => "Use a Mac that has Metal",
    _ => "Install a Vulkan driver (on Debian or Ubuntu: `sudo apt-get install mesa-vulkan-drivers`)",
};

#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    #[error("no graphics adapter was found. {DRIVER_ADVICE}, or run with `--headless` and take no screenshots")]
    NoAdapter,
    #[error("no graphics adapter matches WGPU_ADAPTER_NAME={wanted}. Unset it, or choose among {available:?}")]
    NoSuchAdapter { wanted: String, available: Vec<String> },
    #[error("the graphics adapter {adapter} cannot be used: {reason}. Update its driver, or run with `--headless`")]
    UnusableAdapter { adapter: String, reason: String },
    #[error(
        "a rendered frame cannot be {width}x{height}: each side must be from 1 to {max_side} pixels, \
         with at most {max_pixels} pixels in all"
    )]
    BadSize { width: u32, height: u32, max_side: u32, max_pixels: u64 },
    #[error("the graphics device was lost: {0}")]
    DeviceLost(String),
    #[error("the graphics device could not draw: {0}")]
    Failed(String),
}
