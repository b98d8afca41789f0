//! The CPU time to render a frame of many cubes, from the world to the submitted commands.
//!
//! Each rendered frame is interpolated halfway between two simulation frames. Waiting for the GPU is not timed.

use std::time::Duration;

use kumiki::glam::Vec3;
use kumiki::{Mesh, Transform};
use kumiki_host::Canvas;

use super::bare_wgpu::{Bare, SIDE};
use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

const CUBES: u32 = 100_000;
/// Few, because a software renderer is slow.
const FRAMES: u32 = 12;

/// It sees the whole field, and the shadows reach over a part of it.
const CAMERA_POSITION: Vec3 = Vec3::new(0.0, 65.0, 65.0);
const FIELD_OF_VIEW: f32 = 75.0;

/// A game of cubes, and where it is drawn.
struct CubeScene {
    harness: Harness,
    canvas: Canvas,
    cubes: u32,
}

impl CubeScene {
    fn new(form: &str, cubes: u32) -> Self {
        let objects = format!(
            "[[object]]\nTransform = {{ position = {CAMERA_POSITION}, rotation = [-45, 0, 0] }}\nCamera.fov = {FIELD_OF_VIEW}\n\
             [[object]]\nTransform.rotation = [-50, -40, 0]\nSun = {{}}\n\
             [[object]]\ncubes.Spawner = {{ cubes = {cubes}, form = \"{form}\" }}\n"
        );
        Self { harness: Harness::with_objects("cubes", &objects), canvas: Canvas::new(SIDE, SIDE).unwrap(), cubes }
    }

    fn draw(&mut self) -> Duration {
        self.harness.step();
        let taken = time(|| self.canvas.draw(&mut self.harness.game, 0.5).unwrap());
        self.canvas.read().unwrap();
        taken
    }

    fn extract(&mut self) -> Duration {
        self.harness.step();
        time(|| _ = self.harness.game.draw_list(0.5, None))
    }

    /// The matrices of the last rendered frame.
    fn rows(&mut self) -> Vec<[[f32; 4]; 3]> {
        let crowds = &self.harness.game.draw_list(0.5, None).layers[0].shape_batches;
        crowds.iter().flat_map(|crowd| crowd.instances()).map(|instance| instance.rows).collect()
    }

    /// Every cube is in the draw list, `risen` of them have moved, and the image shows them with their shadows.
    fn assert_drawn(&mut self, risen: u32) {
        let height = (self.harness.game.simulation.frame() as f32 - 0.5) / 60.0;
        let rows = self.rows();
        assert_eq!(rows.len(), self.cubes as usize);
        let is_risen =
            |rows: &&[[f32; 4]; 3]| if risen == 1 { rows[1][3] > 0.0 } else { (rows[1][3] - height).abs() < 1e-3 };
        assert_eq!(rows.iter().filter(is_risen).count(), risen as usize);
        assert!(self.canvas.draw_calls() >= 2 && self.covered_pixels() > SIDE as usize);
        self.harness.assert_no_problems();
    }

    fn covered_pixels(&self) -> usize {
        let image = self.canvas.read().unwrap();
        let pixels = (0..SIDE * SIDE).map(|index| image.pixel(index % SIDE, index / SIDE));
        pixels.filter(|&pixel| pixel != image.pixel(0, 0)).count()
    }
}

pub fn against_bare_wgpu() -> Vec<Row> {
    let row = |what, form| {
        let mut ours = CubeScene::new(form, CUBES);
        let mut transforms = ours.harness.components::<Transform>("Transform");
        // The scene's own objects come first.
        transforms.drain(..transforms.len() - CUBES as usize);
        let colors = ours.harness.components::<Mesh>("Mesh").into_iter().map(|mesh| mesh.color.to_array());
        let mut bare = Bare::new(transforms.into_iter().zip(colors), CAMERA_POSITION, FIELD_OF_VIEW);

        let mut draw_bare = || {
            bare.advance(1.0 / 60.0);
            let taken = time(|| bare.draw());
            bare.covered_pixels();
            taken
        };
        let [ours_time, bare_time] = best_times(FRAMES, [&mut || ours.draw(), &mut draw_bare]);

        ours.assert_drawn(CUBES);
        bare.advance(-0.5 / 60.0);
        bare.draw();
        let numbers = |rows: Vec<[[f32; 4]; 3]>| rows.into_iter().flatten().flatten();
        assert!(numbers(ours.rows()).zip(numbers(bare.rows())).all(|(ours, bare)| (ours - bare).abs() < 1e-4));
        let (covered, expected) = (ours.covered_pixels(), bare.covered_pixels());
        assert!(covered.abs_diff(expected) < expected / 20, "{covered} pixels against {expected}");
        let [ours, bare] = [ours_time, bare_time].map(|time| time / f64::from(CUBES));
        let detail = format!("{ours:.1} ns a cube, interpolated and culled; bare {bare:.1}");
        Row { what, target: Target::AtMost(1.3), measured: ours / bare, unit: "x", detail }
    };
    vec![
        row("drawing moving cubes, against bare wgpu", "rows"),
        row("the same, spawned in no order of place", "scattered"),
    ]
}

pub fn growth() -> Vec<Row> {
    let row = |what, form, cubes: u32| {
        let (mut few, mut many) = (CubeScene::new(form, cubes / 10), CubeScene::new(form, cubes));
        let [few_time, many_time] = best_times(FRAMES, [&mut || few.draw(), &mut || many.draw()]);
        few.assert_drawn(cubes / 10);
        many.assert_drawn(cubes);
        let detail = format!("{:.2} ms against {:.2} ms", many_time / 1e6, few_time / 1e6);
        Row { what, target: Target::AtMost(12.0), measured: many_time / few_time, unit: "x", detail }
    };
    vec![
        row("drawing 100,000 cubes, against 10,000", "rows", CUBES),
        row("the same, as children of one parent", "family", CUBES),
        row("drawing a chain of 10,000, against 1,000", "chain", 10_000),
    ]
}

pub fn still() -> Vec<Row> {
    let (mut still, mut moving) = (CubeScene::new("still", CUBES), CubeScene::new("rows", CUBES));
    let [still_extracted, moving_extracted] = best_times(100, [&mut || still.extract(), &mut || moving.extract()]);
    let [still_drawn, moving_drawn] = best_times(FRAMES, [&mut || still.draw(), &mut || moving.draw()]);
    still.assert_drawn(1);
    moving.assert_drawn(CUBES);
    vec![Row {
        what: "extracting still cubes, of moving ones",
        target: Target::Under(1.0),
        measured: still_extracted / moving_extracted * 100.0,
        unit: "%",
        detail: format!(
            "{:.1} µs against {:.0}; up to the submit, {:.0} against {:.0}",
            still_extracted / 1e3,
            moving_extracted / 1e3,
            still_drawn / 1e3,
            moving_drawn / 1e3
        ),
    }]
}
