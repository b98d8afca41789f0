//! Height fields.

use super::*;
use crate::support::assert_mentions;

#[test]
fn a_height_field_carries_characters_and_bodies_and_follows_its_values() {
    let shape = "physics.Collider = { shape = 'height_field', size = [30, 2, 10] }";
    let ground =
        thing("ground", [0.0; 3], &[shape, "physics.Heights = { columns = 4, values = [0, 0, 1, 1, 0, 0, 1, 1] }"]);
    let hero = thing("hero", [-10.0, 1.2, 0.0], &["physics.Character.velocity = [5, 0, 0]"]);
    let mut lab = Lab::new(&[ground, hero, thing("crate", [12.0, 3.0, 3.0], &[BODY, BOX])]);
    lab.step(240);
    assert_near(lab.position("hero").y, 3.0, 0.03);
    // It is slower on the slope, by the square of its cosine.
    assert_near(lab.position("hero").x, 9.6, 0.05);
    lab.assert_at("crate", [12.0, 2.5, 3.0]);
    lab.set("ground", "physics.Heights.values", [0; 8]);
    lab.step(120);
    assert_near(lab.position("crate").y, 0.5, 0.03);
    lab.set("ground", "physics.Heights.values", [0; 7]);
    lab.step(1);
    assert_mentions(&lab.problem("plugin-error").message, &["`ground`", "7 `values` in 4 `columns`"]);
}
