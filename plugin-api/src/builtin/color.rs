//! Colors.

/// An sRGB color with straight alpha. Each channel ranges from 0 to 1. The default is white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// `#ffffff`. This is the default, and has no effect as a tint.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Halfway from black to white.
    pub const GRAY: Self = Self::rgb(0.5, 0.5, 0.5);
    /// `#000000`.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// `#ff0000`.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// `#00ff00`.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// `#0000ff`.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);
    /// `#ffff00`.
    pub const YELLOW: Self = Self::rgb(1.0, 1.0, 0.0);
    /// Fully transparent black.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque color.
    #[inline]
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A color with opacity `a`.
    #[inline]
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque color from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
    }

    /// Returns this color with opacity `a`.
    #[inline]
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Interpolates linearly between this color, at 0, and `other`, at 1.
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, amount: f32) -> Self {
        glam::Vec4::from(self.to_array()).lerp(other.to_array().into(), amount).to_array().into()
    }

    /// `[r, g, b, a]`.
    #[inline]
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }
}

impl From<[f32; 4]> for Color {
    #[inline]
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}
