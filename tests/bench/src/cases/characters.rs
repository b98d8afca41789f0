//! A crowd of animated models.

use kumiki_host::Canvas;

use crate::harness::Harness;
use crate::table::Row;
use crate::timing::{best_times, time};

pub fn blended() -> Vec<Row> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("it.glb"), include_bytes!("../../../../assets/models/hero.glb")).unwrap();
    let [mut blended, mut single] = ["[{ clip = 'run', weight = 0.5, in_step = true }]", "[]"].map(|layers| {
        let character = |index: u16| {
            let place = format!("Transform.position = [{}, 0, -{}]", f32::from(index % 40) - 20.0, index / 40 + 10);
            format!("[[object]]\n{place}\nModel.path = 'it.glb'\nAnimation = {{ clip = 'idle', time = 0.{index}, layers = {layers} }}\n")
        };
        let scene: String = (0..1000).map(character).collect();
        (Harness::with_assets("streams", &[], &scene, folder.path()), Canvas::new(64, 64).unwrap())
    });
    let frame = |(harness, canvas): &mut (Harness, Canvas)| {
        (harness.step() + time(|| canvas.draw(&mut harness.game, 0.5).unwrap()), canvas.read()).0
    };
    let [ours, theirs] = best_times(10, [&mut || frame(&mut blended), &mut || frame(&mut single)]);
    let [one, other] = [blended, single].map(|(harness, canvas)| {
        harness.assert_no_problems();
        let image = canvas.read().unwrap();
        Vec::from_iter((0..64 * 64).map(|index| image.pixel(index % 64, index / 64)))
    });
    assert!(one != other, "the blend changes nothing");
    vec![Row::against_best("1,000 blended characters, against one clip", 2.0, 1000, ours, &[("one clip", theirs)])]
}
