//! 2D shapes in the object's XY plane. Their sizes are in units.

use glam::Vec2;

use crate::{Color, component};

/// Draws a rectangle.
#[component(of = "Rectangle")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Rectangle {
    /// Width and height.
    pub size: Vec2,
    /// The color. An alpha below 1 makes the shape translucent.
    pub color: Color,
    /// The point that is at the object's position: (0, 0) is the bottom left corner and (1, 1) the top right.
    pub pivot: Vec2,
    /// Rounds the corners.
    pub corner_radius: f32,
    /// If above 0, only a border of this thickness is drawn, on the inside.
    pub outline: f32,
}

impl Rectangle {
    /// A filled rectangle, centered on its object.
    pub const fn new(width: f32, height: f32, color: Color) -> Self {
        Self { size: Vec2::new(width, height), color, pivot: Vec2::splat(0.5), corner_radius: 0.0, outline: 0.0 }
    }
}

impl Default for Rectangle {
    fn default() -> Self {
        Self::new(100.0, 100.0, Color::WHITE)
    }
}

/// Draws a circle around the object's position.
#[component(of = "Circle")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Circle {
    /// The radius in units.
    pub radius: f32,
    /// The color. An alpha below 1 makes the shape translucent.
    pub color: Color,
    /// If above 0, only a ring of this thickness is drawn, on the inside.
    pub outline: f32,
}

impl Circle {
    /// A filled circle.
    pub const fn new(radius: f32, color: Color) -> Self {
        Self { radius, color, outline: 0.0 }
    }
}

impl Default for Circle {
    fn default() -> Self {
        Self::new(50.0, Color::WHITE)
    }
}

/// Draws a line with round ends.
#[component(of = "Line")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Line {
    /// One end, relative to the object.
    pub from: Vec2,
    /// The other end.
    pub to: Vec2,
    /// The thickness in units.
    pub width: f32,
    /// The color. An alpha below 1 makes the line translucent.
    pub color: Color,
}

impl Line {
    /// A line between two points.
    pub const fn new(from: Vec2, to: Vec2, width: f32, color: Color) -> Self {
        Self { from, to, width, color }
    }
}

impl Default for Line {
    fn default() -> Self {
        Self::new(Vec2::ZERO, Vec2::new(100.0, 0.0), 2.0, Color::WHITE)
    }
}
