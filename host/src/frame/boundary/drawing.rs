//! Debug lines.

use kumiki::abi::drawing::Drawing;
use kumiki::abi::{RawContext, Slice};
use kumiki::{DebugLine, Layer};

use super::enter;

pub static TABLE: Drawing = Drawing { lines };

extern "C" fn lines(cx: &RawContext, layer: Layer, lines: Slice<'_, DebugLine>) {
    enter(cx, |sim| sim.add_debug_lines(sim.caller(), layer, lines.get()));
}
