//! Debug lines.

use kumiki::abi::drawing::Drawing;

pub static TABLE: Drawing = Drawing {};
