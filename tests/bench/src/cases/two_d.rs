//! The bundled plugins for maps, widgets and particles.

use std::fs;
use std::path::Path;

use kumiki::Field;
use kumiki_host::Canvas;

use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

pub const FLAT: &str = "camera = '2d'\nbackground = '#000000'\n";

fn lit_pixels(canvas: &mut Canvas) -> usize {
    let image = canvas.read().unwrap();
    (0..320 * 180).filter(|index| image.pixel(index % 320, index / 320)[..3] != [0; 3]).count()
}

/// Writes `map.tmx` and its `tiles.png`.
pub fn write_map(folder: &Path, width: u32, height: u32) {
    let cells: Vec<String> = (0..width * height).map(|index| (8 + index % 7).to_string()).collect();
    let map = format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16">
            <tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="48" columns="8">
            <image source="tiles.png" width="128" height="96"/></tileset>
            <layer name="ground" width="{width}" height="{height}"><data encoding="csv">{}</data></layer></map>"#,
        cells.join(",")
    );
    fs::write(folder.join("map.tmx"), map).unwrap();
    fs::write(folder.join("tiles.png"), include_bytes!("../../../../assets/lantern/tiles.png")).unwrap();
}

pub fn tilemap() -> Vec<Row> {
    let folder = tempfile::tempdir().unwrap();
    // Tiles of 16 pixels, so 80 by 45 of them fill the screen. Only the large map has room for the camera to move.
    let [mut large, mut small] = [(1000, 1000, 4), (80, 45, 0)].map(|(width, height, step)| {
        write_map(folder.path(), width, height);
        let camera = format!("Camera = {{}}\nTransform.position = [640, -360, 0]\nstreams.Pan.step = {step}");
        let scene = format!("{FLAT}[[object]]\nprefab = 'map.tmx'\n[[object]]\n{camera}\n");
        (Harness::with_assets("streams", &["tilemap"], &scene, folder.path()), Canvas::new(320, 180).unwrap())
    });
    // Enough frames for the camera to cross into new parts of the map.
    let frames = |(harness, canvas): &mut (Harness, Canvas)| {
        let frame = |_| (harness.step() + time(|| canvas.draw(&mut harness.game, 0.5).unwrap()), canvas.read()).0;
        (0..128).map(frame).sum()
    };
    let [ours, theirs] = best_times(10, [&mut || frames(&mut large), &mut || frames(&mut small)]);
    for (harness, canvas) in [&mut large, &mut small] {
        harness.assert_no_problems();
        assert!(lit_pixels(canvas) > 320 * 170);
    }
    let mut empty = Harness::with_plugins(
        "streams",
        &["tilemap"],
        &format!("{FLAT}[[object]]\nCamera = {{}}\nstreams.Pan = {{}}\n"),
    );
    empty.step();
    let [with, without] = [&mut large.0, &mut empty].map(|it| it.game.simulation.snapshot().unwrap().len() as f64);
    vec![
        Row {
            what: "a map of 1,000 x 1,000 tiles, against one screen",
            target: Target::AtMost(1.5),
            measured: ours / theirs,
            unit: "x",
            detail: format!("{:.0} µs a picture, scrolling; {:.0}", ours / 128e3, theirs / 128e3),
        },
        Row {
            what: "what that map adds to a save",
            target: Target::Under(1000.0),
            measured: with - without,
            unit: " bytes",
            detail: format!("{with} against {without}"),
        },
    ]
}

pub fn widgets() -> Vec<Row> {
    #[derive(Default, Field)]
    struct Layouts {
        count: u64,
    }
    let root =
        "name = 'all'\nAnchor.to = 'center'\nui.Node = { row = true, wrap = true, gap = 0 }\nstreams.Layouts = {}";
    let widget = |index: u32| {
        let kind = if index.is_multiple_of(2) { "Label" } else { "Button" };
        format!("[[object]]\nparent = 'all'\nui.{kind}.text = '{index}'\n")
    };
    let scene = format!("{FLAT}[[object]]\n{root}\n{}", (0..1000).map(widget).collect::<String>());
    let mut harness = Harness::with_plugins("streams", &["ui"], &scene);
    let count = |harness: &Harness| harness.components::<Layouts>("streams.Layouts")[0].count;
    harness.step_to(3);
    let before = count(&harness);
    assert!(before > 0 && harness.count("Button") == 500);
    let [frame] = best_times(120, [&mut || harness.step()]);
    let (measured, detail) = ((count(&harness) - before) as f64, format!("in 120 frames of {:.0} µs", frame / 1e3));
    vec![Row { what: "layouts of 1,000 unchanged widgets", target: Target::AtMost(0.0), measured, unit: "", detail }]
}

pub fn particles() -> Vec<Row> {
    let emitter = "particles.Emitter = { rate = 0, bursts = [[0, 100000]], looping = false, lifetime = [100, 100], \
        spread = 180, speed = [0, 100], gravity = [0, -1, 0], size = [2, 2], size_over_life = [1, 0.5], \
        color_over_life = ['#ffffff', '#ff0000'] }";
    let [mut ours, mut plain] = [emitter, "streams.Fountain.count = 100000"].map(|keys| {
        Harness::with_plugins("streams", &["particles"], &format!("{FLAT}[[object]]\nTransform = {{}}\n{keys}\n"))
    });
    let [taken, theirs] = best_times(120, [&mut || ours.step(), &mut || plain.step()]);
    let [lit, expected] = [ours, plain].map(|mut harness| {
        let mut canvas = Canvas::new(320, 180).unwrap();
        canvas.draw(&mut harness.game, 1.0).unwrap();
        harness.assert_no_problems();
        lit_pixels(&mut canvas)
    });
    assert!(expected > 1000 && lit.abs_diff(expected) < expected / 5, "{lit} pixels against {expected}");
    vec![Row::against_best("100,000 particles, against a plain loop", 1.5, 100_000, taken, &[("loop", theirs)])]
}
