//! Sprites, 2D shapes, text and buttons.

mod anchor;
mod button;
mod inherited;
#[doc(hidden)]
pub mod markup;
mod screen;
mod shapes;
mod sprite;
mod text;

pub use anchor::{Anchor, Place};
pub use button::{Blocker, Button, Clicked};
pub use inherited::{ClipRect, Opacity, Parallax, SortByY};
pub use screen::Ray;
pub use shapes::{Circle, Line, Rectangle};
pub use sprite::{Sprite, SpriteAnimation};
pub use text::{Align, HanForms, Text, VerticalAlign};
