//! PNG and JPEG images, with their mipmaps.

use std::io::Cursor;
use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};
use kumiki::Asset;
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Result, diagnostic};

use crate::srgb;

/// Every graphics device can hold a texture of this size.
const SIDE_LIMIT: u32 = 8192;
const IMAGE_FILE_LIMIT: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// sRGB with straight alpha.
    Srgb,
    /// Four channels of linear data, as in a normal map.
    Linear,
}

pub struct Image {
    pub size: UVec2,
    pub color_space: ColorSpace,
    /// All mip levels, from the full size down to one pixel. Each is RGBA, in rows from the top.
    pub levels: Vec<u8>,
}

impl AssetData for Image {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        Self::decode(&cx.read_bytes(asset.path(), IMAGE_FILE_LIMIT)?, ColorSpace::Srgb)
    }
}

impl Image {
    /// Detects the format from the content.
    pub fn decode(bytes: &[u8], color_space: ColorSpace) -> Result<Self> {
        let to_diagnostic = |error: ImageError| match error {
            ImageError::Unsupported(_) => diagnostic!("it is not a PNG or JPEG image").help("save it as one"),
            error => {
                diagnostic!("the image is cut short or damaged ({})", error.to_string().trim()).help("save it again")
            }
        };
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        // The JPEG decoder fills in missing data, so a half-written file would otherwise look valid.
        if reader.format() == Some(image::ImageFormat::Jpeg) && !has_jpeg_end(bytes) {
            return Err(diagnostic!("the image is cut short").help("save it again"));
        }
        let mut decoder = reader.into_decoder().map_err(to_diagnostic)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > SIDE_LIMIT || width.min(height) == 0 {
            return Err(diagnostic!("the image is {width} × {height}, and each side must be 1 to {SIDE_LIMIT} pixels"));
        }
        let orientation = decoder.orientation().map_err(to_diagnostic)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(to_diagnostic)?;
        image.apply_orientation(orientation);
        Ok(Self::from_rgba(UVec2::new(image.width(), image.height()), image.into_rgba8().into_raw(), color_space))
    }

    pub fn from_rgba(size: UVec2, rgba: Vec<u8>, color_space: ColorSpace) -> Self {
        let mut image = Self { size, color_space, levels: rgba };
        let (mut start, mut size) = (0, size);
        for _ in 1..image.level_count() {
            let half = downsample(image.levels[start..].as_chunks().0, size, color_space);
            (start, size) = (image.levels.len(), (size / 2).max(UVec2::ONE));
            image.levels.extend(half.as_flattened());
        }
        image
    }

    /// The magenta checkerboard that replaces an image that cannot be loaded.
    pub fn placeholder() -> Self {
        let color = |index: u32| if (index / 16 + index / 1024).is_multiple_of(2) { 255 } else { 32 };
        let pixels = (0..64 * 64).flat_map(|index| [color(index), 0, color(index), 255]);
        Self::from_rgba(UVec2::splat(64), pixels.collect(), ColorSpace::Srgb)
    }

    pub fn level_count(&self) -> u32 {
        self.size.max_element().ilog2() + 1
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({})", self.size)
    }
}

/// Whether an end-of-image marker follows the last start-of-scan marker. Neither can occur within a scan.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
    last(0xD9) > last(0xDA)
}

/// Averages colors in linear space, weighted by alpha, so that edges neither darken nor pick up invisible colors.
fn downsample(pixels: &[[u8; 4]], size: UVec2, color_space: ColorSpace) -> Vec<[u8; 4]> {
    static TO_LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb::decode(byte as f32 / 255.0)));
    let to_linear = &*TO_LINEAR;
    let (half, last) = ((size / 2).max(UVec2::ONE), size - 1);
    let average = |x: u32, y: u32| {
        let at = |(dx, dy): (u32, u32)| pixels[((2 * y + dy).min(last.y) * size.x + (2 * x + dx).min(last.x)) as usize];
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(at);
        let mean = |channel: usize| ((four.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>() + 2) / 4) as u8;
        if color_space == ColorSpace::Linear || four.iter().all(|pixel| *pixel == four[0]) {
            return [0, 1, 2, 3].map(mean);
        }
        let weighted = |[r, g, b, a]: [u8; 4]| {
            Vec4::new(to_linear[usize::from(r)], to_linear[usize::from(g)], to_linear[usize::from(b)], 1.0)
                * (f32::from(a) + 0.01)
        };
        let sum: Vec4 = four.map(weighted).iter().sum();
        let encode = |channel: f32| (srgb::encode(channel / sum.w) * 255.0 + 0.5) as u8;
        [encode(sum.x), encode(sum.y), encode(sum.z), mean(3)]
    };
    (0..half.y).flat_map(|y| (0..half.x).map(move |x| average(x, y))).collect()
}
