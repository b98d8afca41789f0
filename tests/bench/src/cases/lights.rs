//! Many small lights over a floor.

use kumiki_host::Canvas;

use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

pub fn many() -> Vec<Row> {
    let [mut many, mut few] = [(40, 25), (8, 4)].map(|(columns, rows): (u16, u16)| {
        let stage = "[[object]]\nCamera = {}\nTransform = { position = [0, 28, 20], rotation = [-55, 0, 0] }\n\
            [[object]]\nMesh.shape = 'plane'\nTransform.scale = [200, 1, 200]\nAmbientLight.intensity = 0\n";
        let light = |index: u16| {
            let [x, z] = [(index % columns, columns), (index / columns, rows)]
                .map(|(at, of)| (f32::from(at) + 0.5) / f32::from(of) - 0.5);
            format!("[[object]]\nPointLight.range = 0.7\nTransform.position = [{}, 0.3, {}]\n", x * 40.0, z * 25.0)
        };
        let scene = stage.to_owned() + &(0..columns * rows).map(light).collect::<String>();
        (Harness::with_objects("streams", &scene), Canvas::new(1280, 720).unwrap())
    });
    let picture = |(harness, canvas): &mut (Harness, Canvas)| {
        harness.step();
        time(|| {
            canvas.draw(&mut harness.game, 1.0).unwrap();
            canvas.read().unwrap();
        })
    };
    let [ours, theirs] = best_times(10, [&mut || picture(&mut many), &mut || picture(&mut few)]);
    let draw_calls = many.1.draw_calls();
    let [lit, fewer] = [many, few].map(|(harness, canvas)| {
        harness.assert_no_problems();
        let image = canvas.read().unwrap();
        (0..1280 * 720).filter(|index| image.pixel(index % 1280, index / 1280)[0] > 40).count()
    });
    assert!(fewer > 1000 && lit > 25 * fewer, "{lit} pixels are lit, against {fewer}");
    let detail = format!("{:.1} ms for the whole picture at 1280 x 720; {:.1}", ours / 1e6, theirs / 1e6);
    vec![
        Row {
            what: "1,000 small lights, against 32",
            target: Target::AtMost(3.0),
            measured: ours / theirs,
            unit: "x",
            detail,
        },
        Row {
            what: "draw calls for their still shadows",
            target: Target::AtMost(0.0),
            measured: f64::from(draw_calls - 1),
            unit: "",
            detail: "besides the floor's one".to_owned(),
        },
    ]
}
