//! The textures that passes draw into.

use wgpu::TextureUsages;

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// For a picture that has post effects.
pub(crate) const FLOAT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// The format and sample count of a renderer's color target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ColorFormat {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
}

impl ColorFormat {
    /// Uses 4 samples per pixel if the adapter supports that.
    pub fn best(adapter: &wgpu::Adapter, format: wgpu::TextureFormat) -> Self {
        use wgpu::TextureFormatFeatureFlags as Flags;
        let supports = |format, flags| adapter.get_texture_format_features(format).flags.contains(flags);
        let multisampled = [format, FLOAT_FORMAT]
            .into_iter()
            .all(|it| supports(it, Flags::MULTISAMPLE_X4 | Flags::MULTISAMPLE_RESOLVE))
            && supports(DEPTH_FORMAT, Flags::MULTISAMPLE_X4);
        Self { format, samples: if multisampled { 4 } else { 1 } }
    }
}

/// The attachments that go with an output of one size.
pub(crate) struct Targets {
    pub size: (u32, u32),
    pub color: ColorFormat,
    /// Resolved into `float`, or else into the output. Without multisampling, passes draw into that itself.
    pub multisampled: Option<wgpu::TextureView>,
    /// Only for a picture that has post effects. It is copied to the output at the end.
    pub float: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(device: &wgpu::Device, color: ColorFormat, size: (u32, u32)) -> Self {
        let view = |label, format, samples, usage| {
            attachment(device, label, size, format, samples, usage).create_view(&Default::default())
        };
        let (ColorFormat { format, samples }, is_float) = (color, color.format == FLOAT_FORMAT);
        // A pass of an effect, or one that enlarges a scaled picture, binds the depth buffer.
        let sampled = if is_float || samples == 1 { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
        Self {
            size,
            color,
            multisampled: (samples > 1).then(|| view("multisampled color", format, samples, TextureUsages::empty())),
            float: is_float.then(|| view("float picture", format, 1, sampled | TextureUsages::COPY_SRC)),
            depth: view("depth", DEPTH_FORMAT, samples, sampled),
        }
    }
}

/// Keeps what the last rendered frame used, and frees the rest.
pub(crate) struct FramePool<T>(Vec<(T, bool)>);

impl<T> Default for FramePool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FramePool<T> {
    pub fn begin_frame(&mut self) {
        self.0.retain_mut(|(_, is_used)| std::mem::take(is_used));
    }

    pub fn get(&mut self, fits: impl Fn(&T) -> bool, create: impl FnOnce() -> T) -> &T {
        let index = self.0.iter().position(|(item, _)| fits(item)).unwrap_or_else(|| {
            self.0.push((create(), false));
            self.0.len() - 1
        });
        self.0[index].1 = true;
        &self.0[index].0
    }
}

pub(crate) fn attachment(
    device: &wgpu::Device,
    label: &str,
    (width, height): (u32, u32),
    format: wgpu::TextureFormat,
    sample_count: u32,
    other_usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | other_usage,
        view_formats: &[],
    })
}
