//! Panoramas, and how surfaces of each roughness reflect them.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{UVec2, Vec3, Vec3A};
use image::DynamicImage;
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::Result;

use crate::image::{IMAGE_FILE_LIMIT, read};
use crate::{ColorSpace, Image, srgb};

#[derive(Debug)]
pub struct EnvironmentMap {
    /// At the size of its file.
    pub panorama: Arc<Image>,
    /// Mip levels for the roughnesses from 0 to 1, as [`ColorSpace::Hdr`]. The last is also the diffuse light.
    pub reflections: Vec<Vec<u32>>,
}

impl EnvironmentMap {
    pub const SIZE: UVec2 = UVec2::new(512, 256);
    pub const LEVELS: u32 = 5;

    fn new(size: UVec2, pixel: impl Fn(u32, u32) -> Vec3A) -> Self {
        let all = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        let levels = all.flat_map(|(x, y)| pack(pixel(x, y)).to_le_bytes()).collect();
        let sharp = resample(size, Self::SIZE, pixel);
        let level = |level: u32| {
            let (size, roughness) = (Self::SIZE >> level, level as f32 / (Self::LEVELS - 1) as f32);
            let small = resample(Self::SIZE, size, |x, y| sharp[(y * Self::SIZE.x + x) as usize]);
            if level == 0 { small } else { blur(&small, size, roughness) }.into_iter().map(pack).collect()
        };
        let panorama = Arc::new(Image { size, color_space: ColorSpace::Hdr, levels });
        Self { panorama, reflections: (0..Self::LEVELS).map(level).collect() }
    }
}

impl AssetData for EnvironmentMap {
    const NOUN: &str = "an environment map";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let (image, _) = read(&cx.read_bytes(path, IMAGE_FILE_LIMIT)?)?;
        let (is_linear, image) = (matches!(image, DynamicImage::ImageRgb32F(_)), image.into_rgb32f());
        let linear = |channel: f32| if is_linear { channel.min(BRIGHTEST) } else { srgb::decode(channel) };
        Ok(Self::new(image.dimensions().into(), |x, y| image[(x, y)].0.map(linear).into()))
    }
}

const BRIGHTEST: f32 = 65_408.0;

/// As `Rgb9e5Ufloat`.
fn pack(color: Vec3A) -> u32 {
    // The margin keeps the largest channel from rounding up to 512.
    let exponent = (((color.max_element() * 1.001).to_bits() >> 23) as i32 - 111).clamp(0, 31) as u32;
    let [r, g, b] = (color * f32::from_bits((151 - exponent) << 23) + 0.5).to_array().map(|it| (it as u32).min(511));
    r | g << 9 | b << 18 | exponent << 27
}

/// Each pixel is the mean of those that it covers.
fn resample(from: UVec2, to: UVec2, pixel: impl Fn(u32, u32) -> Vec3A) -> Vec<Vec3A> {
    let mean = |at: UVec2| {
        let start = at * from / to;
        let end = ((at + 1) * from / to).max(start + 1);
        let covered = (start.y..end.y).flat_map(|y| (start.x..end.x).map(move |x| (x, y)));
        covered.map(|(x, y)| pixel(x, y)).sum::<Vec3A>() / (end - start).element_product() as f32
    };
    (0..to.y).flat_map(|y| (0..to.x).map(move |x| UVec2::new(x, y))).map(mean).collect()
}

/// Convolves with the GGX lobe of a surface that is seen head-on. A row's pixels all have the same weights, shifted.
/// The width is a power of two.
fn blur(pixels: &[Vec3A], size: UVec2, roughness: f32) -> Vec<Vec3A> {
    let (width, height, alpha_squared) = (size.x as usize, size.y as usize, roughness.powi(4));
    let direction = |x: usize, y: usize| {
        let (radius, up) = ((y as f32 + 0.5) / height as f32 * PI).sin_cos();
        let (sin, cos) = (x as f32 / width as f32 * TAU).sin_cos();
        (Vec3::new(radius * sin, up, radius * cos), radius)
    };
    let directions: Vec<_> = (0..pixels.len()).map(|index| direction(index % width, index / width)).collect();
    let mut blurred = vec![Vec3A::ZERO; pixels.len()];
    for (y, row) in blurred.chunks_mut(width).enumerate() {
        let (normal, mut total) = (directions[y * width].0, 0.0);
        for (index, &(to_light, area)) in directions.iter().enumerate() {
            let cosine = normal.dot(to_light);
            let lobe = (alpha_squared / ((1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0)).powi(2) * cosine;
            if lobe > 0.002 {
                let (colors, weight) = (&pixels[index / width * width..][..width], Vec3A::splat(lobe * area));
                for (x, sum) in row.iter_mut().enumerate() {
                    *sum += colors[(x + index) & (width - 1)] * weight;
                }
                total += lobe * area;
            }
        }
        row.iter_mut().for_each(|sum| *sum /= total);
    }
    blurred
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpack(bits: u32) -> Vec3A {
        Vec3A::from([0, 9, 18].map(|shift| (bits >> shift & 511) as f32)) * 2_f32.powi((bits >> 27) as i32 - 24)
    }

    #[test]
    fn packing_keeps_nine_bits_of_the_brightest_channel() {
        for peak in [0.0, 1e-4, 0.5, 0.9995, 1.0, 1.5, 777.0, BRIGHTEST] {
            let color = Vec3A::new(peak, peak / 3.0, 0.0);
            assert!(unpack(pack(color)).abs_diff_eq(color, peak / 500.0), "{peak}");
        }
    }

    #[test]
    fn under_a_white_upper_half_the_diffuse_light_follows_the_known_integral() {
        let map = EnvironmentMap::new(UVec2::new(4, 2), |_, y| Vec3A::splat(1.0 - y as f32));
        for (y, row) in map.reflections[4].chunks(32).enumerate() {
            let expected = (1.0 + ((y as f32 + 0.5) / 16.0 * PI).cos()) / 2.0;
            assert!(row.iter().all(|&it| (unpack(it).x - expected).abs() < 0.01), "row {y}");
        }
        let just_above_the_horizon = |level: usize| unpack(map.reflections[level][(112 >> level) * (512 >> level)]).x;
        assert!([0, 1, 2, 3].map(just_above_the_horizon).is_sorted_by(|smooth, rough| smooth > rough));
    }
}
