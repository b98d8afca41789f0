//! Between sRGB and linear light, for parts of a color from 0 to 1.

#[inline]
pub fn decode(part: f32) -> f32 {
    if part <= 0.04045 { part.max(0.0) / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) }
}

pub fn encode(part: f32) -> f32 {
    if part <= 0.003_130_8 { part * 12.92 } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 }
}
