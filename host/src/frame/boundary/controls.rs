//! Actions, gamepads, the cursor and the window.

use kumiki::abi::controls::Controls;

pub static TABLE: Controls = Controls {};
