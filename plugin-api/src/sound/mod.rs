//! Sound.

use crate::component;

/// To do.
#[component(of = "Sound")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sound {}
