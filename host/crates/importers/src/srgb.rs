//! Converts color channels from 0 to 1 between sRGB and linear.

#[inline]
pub fn decode(channel: f32) -> f32 {
    if channel <= 0.04045 { channel.max(0.0) / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

pub fn encode(channel: f32) -> f32 {
    if channel <= 0.003_130_8 { channel * 12.92 } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 }
}
