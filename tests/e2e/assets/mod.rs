//! What all kinds of asset share, and `kumiki check`.

mod check;
mod data;
mod library;

/// A PNG of one color.
pub fn png(side: u32, rgba: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&rgba.repeat((side * side) as usize)).unwrap();
    bytes
}

fn sprite(path: &str) -> String {
    format!("[[object]]\nname = 'sprite'\nSprite.path = '{path}'\n")
}
