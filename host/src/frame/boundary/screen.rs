//! Between the screen and a layer's space.

use kumiki::abi::screen::Screen;

pub static TABLE: Screen = Screen {};
