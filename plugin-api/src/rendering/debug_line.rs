//! Debug lines, which show for one frame.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::abi::Slice;
use crate::glue::engine;
use crate::{Color, Context, Layer, Transform};

const CIRCLE_SEGMENTS: u8 = 32;
/// The number of lines that are passed to the engine in one call.
const CHUNK: usize = 32;

/// A line in world space, one pixel wide. It is drawn faintly where it is occluded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// The color, which light and fog do not affect.
    pub color: Color,
}

impl DebugLine {
    /// A line between two points.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3, color: Color) -> Self {
        Self { from, to, color }
    }

    /// The twelve edges of the cube that a `Mesh` with this transform would draw.
    pub fn of_box(transform: Transform, color: Color) -> impl Iterator<Item = Self> {
        let corner = move |bits: u8| {
            let local = Vec3::from_array([1, 2, 4].map(|axis| if bits & axis == 0 { -0.5 } else { 0.5 }));
            transform.position + transform.rotation * (transform.scale * local)
        };
        let edges = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, bits | axis))).filter(|(from, to)| from != to);
        edges.map(move |(from, to)| Self::new(corner(from), corner(to), color))
    }

    /// Three circles that outline a sphere, one around each axis.
    pub fn of_sphere(center: Vec3, radius: f32, color: Color) -> impl Iterator<Item = Self> {
        [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)].into_iter().flat_map(move |(across, up)| {
            let point = move |step: u8| {
                let (sin, cos) = (TAU * f32::from(step) / f32::from(CIRCLE_SEGMENTS)).sin_cos();
                center + (across * cos + up * sin) * radius
            };
            (0..CIRCLE_SEGMENTS).map(move |step| Self::new(point(step), point(step + 1), color))
        })
    }
}

impl Context {
    /// Draws a debug line for this frame in the running layer, or in the first layer if none is running.
    pub fn draw_line(&self, from: Vec3, to: Vec3, color: Color) {
        self.send_lines(self.raw().layer.get(), &[DebugLine::new(from, to, color)]);
    }

    /// Draws the edges of a cube with this transform for this frame.
    pub fn draw_box(&self, transform: Transform, color: Color) {
        self.draw_lines(DebugLine::of_box(transform, color));
    }

    /// Draws three circles that outline a sphere for this frame.
    pub fn draw_sphere(&self, center: Vec3, radius: f32, color: Color) {
        self.draw_lines(DebugLine::of_sphere(center, radius, color));
    }

    /// Draws many lines for this frame. The limit is 262,144 per layer and frame; the rest are dropped and reported.
    pub fn draw_lines(&self, lines: impl IntoIterator<Item = DebugLine>) {
        self.draw_lines_in(self.raw().layer.get(), lines);
    }

    /// Draws lines in the given layer. A paused layer keeps its last lines until it gets new ones or is unpaused.
    pub fn draw_lines_in(&self, layer: Layer, lines: impl IntoIterator<Item = DebugLine>) {
        let (mut chunk, mut filled) = ([DebugLine::default(); CHUNK], 0);
        for line in lines {
            chunk[filled] = line;
            filled = (filled + 1) % CHUNK;
            if filled == 0 {
                self.send_lines(layer, &chunk);
            }
        }
        self.send_lines(layer, &chunk[..filled]);
    }

    fn send_lines(&self, layer: Layer, lines: &[DebugLine]) {
        (engine().drawing.lines)(self.raw(), layer, Slice::new(lines));
    }
}
