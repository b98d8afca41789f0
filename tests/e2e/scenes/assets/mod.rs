//! What all kinds of asset share, and `kumiki check`.

mod check;
mod data;
mod library;

/// A PNG of one color.
pub fn png(side: u32, rgba: [u8; 4]) -> Vec<u8> {
    crate::support::png(side as usize, &vec![rgba; (side * side) as usize])
}

fn sprite(path: &str) -> String {
    format!("[[object]]\nname = 'sprite'\nSprite.path = '{path}'\n")
}
