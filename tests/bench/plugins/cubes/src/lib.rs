//! A square field of cubes, each in a color of its own.

use kumiki::prelude::*;

kumiki::plugin!();

/// The side of the field.
const SIDE: f32 = 80.0;

#[derive(Clone, Copy, Default, Field, PartialEq)]
enum Form {
    /// Each moves and turns. They are spawned row by row.
    #[default]
    Rows,
    /// The same, in no order of place.
    Scattered,
    /// Children of one cube, which moves and turns.
    Family,
    /// Each is a child of the one before, and the first moves and turns.
    Chain,
    /// Children of one cube that stands still, beside one that moves and turns.
    Still,
}

#[component]
#[derive(Default)]
struct Drift {}

#[processor]
fn drift(cx: &Context, mut moving: Query<(&mut Transform, &Drift)>) {
    let delta = cx.delta();
    for (transform, _) in &mut moving {
        transform.position.y += delta;
        transform.rotate_y_degrees(60.0 * delta);
    }
}

#[behavior]
#[derive(Default)]
struct Spawner {
    cubes: u32,
    form: Form,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let (layer, per_row) = (cx.layer_of(me)?, self.cubes.isqrt());
        let spacing = SIDE / per_row as f32;
        let (mut parent, mut parents_place) = (None, Vec3::ZERO);
        for index in 0..self.cubes {
            let cell =
                if self.form == Form::Scattered { (cx.random().f32() * self.cubes as f32) as u32 } else { index };
            let place =
                vec3((cell % per_row) as f32, 0.0, (cell / per_row) as f32) - vec3(0.5, 0.0, 0.5) * per_row as f32;
            let mesh = Mesh::new(Shape::Cube, Color::hex(0x40_4040 + index * 97 % 0xbf_0000));
            // A child is as large as its parent, and twice that is the spacing.
            let transform = match parent {
                None => Transform::at(place * spacing).with_scale(Vec3::splat(spacing / 2.0)),
                Some(_) => Transform::at((place - parents_place) * 2.0),
            };
            let moves = if self.form == Form::Still { index == 1 } else { parent.is_none() };
            let cube = match moves {
                true => cx.spawn(layer, "", (transform, mesh, Drift {})),
                false => cx.spawn(layer, "", (transform, mesh)),
            };
            if parent.is_some() {
                cx.set_parent(cube, parent);
            }
            if self.form == Form::Chain || (index == 0 && matches!(self.form, Form::Family | Form::Still)) {
                (parent, parents_place) = (Some(cube), place);
            }
        }
        Ok(())
    }
}
