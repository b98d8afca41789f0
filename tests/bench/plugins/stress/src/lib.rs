//! The scenes that `peers/bevy` also has.

use kumiki::prelude::*;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Drift {}

#[component]
#[derive(Default)]
struct Pan {}

#[component]
#[derive(Default)]
struct Label {
    index: u64,
}

#[processor]
fn drift(cx: &Context, mut moving: Query<(&mut Transform, &Drift)>) {
    for (transform, _) in &mut moving {
        transform.position.y += 0.1 * cx.delta();
        transform.rotation = Quat::from_rotation_z(cx.delta()) * transform.rotation;
    }
}

#[processor]
fn pan(mut cameras: Query<(&mut Transform, &Pan)>) {
    cameras.iter_mut().for_each(|(transform, _)| transform.position += vec3(4.0, -4.0, 0.0));
}

#[processor]
fn count(cx: &Context, mut labels: Query<(&mut Text, &Label)>) {
    for (text, label) in &mut labels {
        text.text = (cx.frame() * 1000 + label.index).to_string();
    }
}

/// The middle of each cell, in a grid of this size around the origin.
fn grid(columns: u32, rows: u32, size: Vec2) -> impl Iterator<Item = (Vec2, u16)> {
    let cell = move |index: u32| vec2((index % columns) as f32, (index / columns) as f32) + 0.5;
    (0..columns * rows).map(move |index| ((cell(index) / vec2(columns as f32, rows as f32) - 0.5) * size, index as u16))
}

#[derive(Clone, Copy, Default, Field)]
enum Case {
    #[default]
    Sprites,
    Labels,
    Cubes,
    Characters,
    Lights,
}

#[behavior]
#[derive(Default)]
struct Spawner {
    case: Case,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let (layer, screen, field) = (cx.layer_of(me)?, vec2(1200.0, 700.0), vec2(40.0, 25.0));
        let (flat, above) =
            (|at: Vec2| Transform::at(at.extend(0.0)), |at: Vec2, y: f32| Transform::at(vec3(at.x, y, at.y)));
        match self.case {
            Case::Sprites => {
                let sprite = Sprite {
                    path: "tiles.png".into(),
                    size: Vec2::splat(2.0),
                    region: [0, 16, 16, 16],
                    ..Sprite::default()
                };
                grid(400, 250, screen).for_each(|(at, _)| _ = cx.spawn(layer, "", (flat(at), sprite, Drift {})));
            }
            Case::Labels => grid(25, 40, screen).for_each(|(at, index)| {
                cx.spawn(layer, "", (flat(at), Text::new("").with_size(12.0), Label { index: index.into() }));
            }),
            Case::Cubes => grid(400, 250, field).for_each(|(at, _)| {
                let mesh = Mesh::new(Shape::Cube, Color::hex(0xe0_6030));
                cx.spawn(layer, "", (above(at, 1.0).with_scale(Vec3::splat(0.05)), mesh, Drift {}));
            }),
            Case::Characters => grid(40, 25, field).for_each(|(at, index)| {
                let animation =
                    Animation { clip: "run".into(), time: f32::from(index) / 2000.0, ..Animation::default() };
                cx.spawn(layer, "", (above(at, 0.0), Model::new("hero.glb"), animation));
            }),
            Case::Lights => grid(40, 25, field).for_each(|(at, _)| {
                let light = PointLight { shadows: false, ..PointLight::new(Color::WHITE, 2.0, 0.7) };
                cx.spawn(layer, "", (above(at, 0.3), light, Drift {}));
            }),
        }
        Ok(())
    }
}
