//! Models and their animations.

use crate::component;

/// To do.
#[component(of = "Model")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Model {}

/// To do.
#[component(of = "Animation")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Animation {}
