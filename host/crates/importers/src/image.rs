//! PNG, JPEG, WebP and KTX2 images, with their mipmaps.

use std::io::Cursor;
use std::sync::LazyLock;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::{UVec2, Vec4};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, RgbaImage};
use kumiki::ImageData;
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Context, Result, diagnostic};

use crate::srgb;

pub(crate) const IMAGE_FILE_LIMIT: u64 = 256 << 20;
const KTX2_MAGIC: &[u8] = b"\xABKTX 20";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// sRGB with straight alpha.
    Srgb,
    /// sRGB whose alpha is ignored, as in the color map of an opaque material.
    OpaqueSrgb,
    /// Four channels of linear data, as in a normal map.
    Linear,
    /// Linear RGB that can exceed 1, in 9 bits each and a shared exponent.
    Hdr,
}

pub struct Image {
    pub size: UVec2,
    pub color_space: ColorSpace,
    /// The mip levels, from the full size down to one pixel. Each is RGBA, in rows from the top. An image that code sets
    /// has only the first, and a camera's target has none.
    pub levels: Vec<u8>,
}

impl AssetData for Image {
    const NOUN: &str = "an image";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let (mut image, orientation) = read(&cx.read_bytes(path, IMAGE_FILE_LIMIT)?)?;
        image.apply_orientation(orientation);
        Ok(Self::from_decoded(image, ColorSpace::Srgb))
    }
}

impl Image {
    /// Ignores an EXIF orientation, as glTF requires: a model's UVs refer to the pixels as they are stored.
    pub fn decode(bytes: &[u8], color_space: ColorSpace) -> Result<Self> {
        Ok(Self::from_decoded(read(bytes)?.0, color_space))
    }

    /// Reads only the header.
    pub(crate) fn pixel_count(bytes: &[u8]) -> Option<usize> {
        let (width, height) = match bytes.starts_with(KTX2_MAGIC) {
            true => Transcoder::new(bytes).ok()?.base_dimensions(),
            false => ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_dimensions().ok()?,
        };
        Some((width as usize).saturating_mul(height as usize))
    }

    fn from_decoded(image: DynamicImage, color_space: ColorSpace) -> Self {
        Self::from_rgba(UVec2::new(image.width(), image.height()), image.into_rgba8().into_raw(), color_space)
    }

    pub fn from_rgba(size: UVec2, rgba: Vec<u8>, color_space: ColorSpace) -> Self {
        let (mut image, level_count) = (Self { size, color_space, levels: rgba }, size.max_element().ilog2() + 1);
        if color_space == ColorSpace::OpaqueSrgb {
            image.levels.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        let (mut start, mut size) = (0, size);
        for level in 1..=level_count {
            if color_space == ColorSpace::Srgb {
                bleed(image.levels[start..].as_chunks_mut().0, size);
            }
            if level < level_count {
                let half = downsample(image.levels[start..].as_chunks().0, size, color_space);
                (start, size) = (image.levels.len(), (size / 2).max(UVec2::ONE));
                image.levels.extend(half.as_flattened());
            }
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
        let has_mipmaps = self.levels.len() > self.pixels().as_flattened().len();
        if has_mipmaps { self.size.max_element().ilog2() + 1 } else { 1 }
    }

    /// The full-size level.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.levels.as_chunks().0.get(..self.size.element_product() as usize).unwrap_or_default()
    }

    /// Whether any pixel is more transparent than opaque.
    pub fn has_cutouts(&self) -> bool {
        self.pixels().iter().any(|&[.., alpha]| alpha < 128)
    }

    pub fn check_size(width: u32, height: u32) -> Result<()> {
        let limit = ImageData::SIDE_LIMIT;
        match width.max(height) <= limit && width.min(height) > 0 {
            true => Ok(()),
            false => Err(diagnostic!("the image is {width} × {height}, and each side must be 1 to {limit} pixels")),
        }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({})", self.size)
    }
}

/// Detects the format from the content.
pub(crate) fn read(bytes: &[u8]) -> Result<(DynamicImage, Orientation)> {
    if bytes.starts_with(KTX2_MAGIC) {
        return Ok((read_ktx2(bytes)?.into(), Orientation::NoTransforms));
    }
    let to_diagnostic = |error: ImageError| match error {
        ImageError::Unsupported(_) => {
            diagnostic!("it is not a PNG, JPEG, WebP, KTX2 or Radiance HDR image").help("save it as one")
        }
        error => diagnostic!("the image is cut short or damaged ({})", error.to_string().trim()).help("save it again"),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    // The JPEG decoder fills in missing data, so a half-written file would otherwise look valid.
    if reader.format() == Some(image::ImageFormat::Jpeg) && !has_jpeg_end(bytes) {
        return Err(diagnostic!("the image is cut short").help("save it again"));
    }
    let mut decoder = reader.into_decoder().map_err(to_diagnostic)?;
    let (width, height) = decoder.dimensions();
    Image::check_size(width, height)?;
    let orientation = decoder.orientation().map_err(to_diagnostic)?;
    Ok((DynamicImage::from_decoder(decoder).map_err(to_diagnostic)?, orientation))
}

fn read_ktx2(bytes: &[u8]) -> Result<RgbaImage> {
    let refuse = |error: basisu::Error| {
        diagnostic!("the KTX2 image is damaged, or is not Basis Universal in 8 bits ({error:?})")
            .help("encode it as ETC1S or UASTC")
    };
    let texture = Transcoder::new(bytes).map_err(refuse)?;
    let (width, height) = texture.base_dimensions();
    Image::check_size(width, height)?;
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(refuse)?;
    RgbaImage::from_raw(width, height, pixels).context("the image is cut short")
}

/// Whether the segments lead to an end-of-image marker. A thumbnail has its own, and any data may follow it.
fn has_jpeg_end(mut bytes: &[u8]) -> bool {
    loop {
        let skip = match *bytes {
            [0xFF, 0xD9, ..] => return true,
            // The other markers have no length, and within a scan FF 00 stands for FF.
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            [_, ..] => 1,
            [] => return false,
        };
        bytes = bytes.get(skip..).unwrap_or_default();
    }
}

/// Gives each invisible pixel the color of its most visible neighbor, because filtering blends the two at an edge.
fn bleed(pixels: &mut [[u8; 4]], size: UVec2) {
    let (width, height) = (size.x as usize, size.y as usize);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        if pixels[y * width + x][3] > 0 {
            continue;
        }
        // The far side is a neighbor too, where an image repeats.
        let around =
            |at: usize, side: usize| [if at == 0 { side } else { at } - 1, if at + 1 == side { 0 } else { at + 1 }, at];
        let mut best = pixels[y * width + x];
        for row in around(y, height) {
            for neighbor in around(x, width).map(|column| pixels[row * width + column]) {
                best = if neighbor[3] >= best[3].max(1) { neighbor } else { best };
            }
        }
        pixels[y * width + x][..3].copy_from_slice(&best[..3]);
    }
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

#[cfg(test)]
mod tests {
    use image::{ImageFormat, RgbImage};

    use super::*;

    /// Red above blue.
    fn halves(format: ImageFormat) -> Vec<u8> {
        let image = RgbImage::from_fn(16, 32, |_, y| if y < 16 { [255, 0, 0] } else { [0, 0, 255] }.into());
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn levels(bytes: &[u8]) -> Vec<u8> {
        Image::decode(bytes, ColorSpace::Srgb).unwrap().levels
    }

    #[test]
    fn webp_loads_as_png_does() {
        assert_eq!(levels(&halves(ImageFormat::WebP)), levels(&halves(ImageFormat::Png)));
    }

    #[test]
    fn a_jpeg_ends_at_its_own_marker_whatever_follows_it_or_is_embedded_in_it() {
        let jpeg = halves(ImageFormat::Jpeg);
        assert_eq!(levels(&[&jpeg[..], b"ftypmp42\xFF\xDA\x12"].concat()), levels(&jpeg));
        let with_thumbnail = [&jpeg[..2], b"\xFF\xE2\0\x06\xFF\xD8\xFF\xD9", &jpeg[2..]].concat();
        assert_eq!(levels(&with_thumbnail), levels(&jpeg));
        assert!(Image::decode(&with_thumbnail[..with_thumbnail.len() - 3], ColorSpace::Srgb).is_err());
    }

    #[test]
    fn a_texture_of_a_model_ignores_its_exif_orientation() {
        let jpeg = halves(ImageFormat::Jpeg);
        let exif = b"\xFF\xE1\0\x22Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let turned = [&jpeg[..2], exif, &jpeg[2..]].concat();
        assert_eq!(read(&turned).unwrap().1, Orientation::Rotate90);
        assert_eq!(levels(&turned), levels(&jpeg));
    }

    #[test]
    fn invisible_pixels_take_their_neighbors_color_unless_alpha_is_ignored() {
        let of = |space| Image::from_rgba(UVec2::new(2, 1), vec![255, 0, 0, 255, 0, 255, 0, 0], space).levels;
        assert_eq!(of(ColorSpace::Srgb), [255, 0, 0, 255, 255, 0, 0, 0, 255, 0, 0, 128]);
        assert_eq!(of(ColorSpace::OpaqueSrgb), [255, 0, 0, 255, 0, 255, 0, 255, 188, 188, 0, 255]);
    }
}
