//! Whole pictures of the demo's `arena` at each quality.

use kumiki::Quality;
use kumiki_host::Canvas;

use super::timeline::demo;
use crate::harness::open_game_at;
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

pub fn arena() -> Vec<Row> {
    let folder = demo();
    let (mut game, mut canvas) = (open_game_at(&folder, "arena"), Canvas::new(1280, 720).unwrap());
    (0..300).for_each(|_| game.step());
    game.simulation.settle_assets();
    let mut brightness = Vec::new();
    let [high, medium, low, lowest] = [Quality::High, Quality::Medium, Quality::Low, Quality::Lowest].map(|quality| {
        game.quality = quality;
        let mut picture = || {
            canvas.draw(&mut game, 1.0).unwrap();
            canvas.read().unwrap()
        };
        let [best] = best_times(12, [&mut || time(|| _ = picture())]);
        let image = picture();
        brightness
            .push((0..1280 * 720).map(|index| f64::from(image.pixel(index % 1280, index / 1280)[1])).sum::<f64>());
        best / 1e6
    });
    assert!(brightness.iter().all(|it| (it / brightness[0] - 1.0).abs() < 0.2), "the pictures differ: {brightness:?}");
    vec![Row {
        what: "pictures of arena at the lowest quality, against high",
        target: Target::AtLeast(4.0),
        measured: high / lowest,
        unit: "x",
        detail: format!("high {high:.0} ms, medium {medium:.0}, low {low:.0}, lowest {lowest:.0}"),
    }]
}
