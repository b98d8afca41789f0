//! Pixels from a screenshot or from a display, and for an image file.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub type Rgb = [u8; 3];

#[derive(PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// In rows from the top.
    pub pixels: Vec<Rgb>,
}

impl Image {
    #[track_caller]
    pub fn from_png(path: &Path) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(frame.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        Self { width: frame.width as usize, height: frame.height as usize, pixels }
    }

    pub fn at(&self, x: usize, y: usize) -> Rgb {
        assert!(x < self.width);
        self.pixels[y * self.width + x]
    }

    /// Whether the pixel has this color, give or take a driver's rounding.
    pub fn shows(&self, x: usize, y: usize, color: Rgb) -> bool {
        self.at(x, y).iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 3)
    }

    #[track_caller]
    pub fn assert_shows(&self, x: usize, y: usize, color: Rgb) {
        assert!(self.shows(x, y, color), "({x}, {y}) is {:?}, not {color:?}", self.at(x, y));
    }

    /// The x and y of each pixel that passes `test`.
    pub fn find(&self, test: impl Fn(Rgb) -> bool) -> Vec<(usize, usize)> {
        let found = self.pixels.iter().enumerate().filter(|&(_, &pixel)| test(pixel));
        found.map(|(index, _)| (index % self.width, index / self.width)).collect()
    }
}

/// A PNG file of these pixels, which are in rows from the top.
pub fn png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}
