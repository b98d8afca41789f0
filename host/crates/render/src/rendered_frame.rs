//! A rendered frame in CPU memory.

use std::fmt;

/// Opaque sRGB pixels, at least one, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct RenderedFrame {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl RenderedFrame {
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    /// The RGBA at `x` from the left and `y` from the top. Panics if that is out of bounds.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside a {self:?}");
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        encoder
            .write_header()
            .and_then(|mut writer| {
                writer.write_image_data(self.pixels.as_flattened())?;
                writer.finish()
            })
            .expect("the size matches the pixels, and writing to memory cannot fail");
        bytes
    }
}

impl fmt::Debug for RenderedFrame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{} rendered frame", self.width, self.height)
    }
}
