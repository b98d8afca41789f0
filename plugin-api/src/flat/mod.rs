//! Sprites, flat shapes, text and buttons.

use crate::{component, message};

/// To do.
#[component(of = "Sprite")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sprite {}

/// To do.
#[component(of = "SpriteAnimation")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SpriteAnimation {}

/// To do.
#[component(of = "Rectangle")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Rectangle {}

/// To do.
#[component(of = "Circle")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Circle {}

/// To do.
#[component(of = "Line")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Line {}

/// To do.
#[component(of = "Text")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Text {}

/// To do.
#[component(of = "Anchor")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Anchor {}

/// To do.
#[component(of = "Button")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Button {}

/// To do.
#[message(of = "Clicked")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Clicked {}
