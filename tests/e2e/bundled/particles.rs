//! Emitters.

use super::stage;
use crate::support::stage::{BLACK, BLUE, RED, Stage, WHITE, flat, space};
use crate::support::{bundled, object};

fn emit(layer: String, keys: &str) -> Stage {
    stage(&["particles"], &[layer, object("it", &[&format!("particles.Emitter = {{ {keys} }}")])], &[])
}

#[test]
fn a_particle_flies_falls_and_changes_color_in_2d_and_in_3d() {
    for (layer, unit) in [(flat(), 10), (space(), 1)] {
        let keys = format!(
            "rate = 0, bursts = [[0, 1]], looping = false, destroy_when_done = true, lifetime = [2, 2], spread = 0, \
             direction = [1, 0, 0], speed = [{0}, {0}], gravity = [0, -{0}, 0], size = [{unit}, {unit}], \
             color_over_life = ['#ff0000', '#ff0000', '#0000ff', '#0000ff', '#0000ff']",
            4 * unit
        );
        let mut stage = emit(layer, &keys);
        stage.expect_colors(&[((0, 0), RED)]);
        stage.step(60);
        stage.expect_colors(&[((0, 0), BLACK), ((40, -20), BLUE)]);
        stage.step(62);
        assert!(!stage.object_names().contains(&"it".to_owned()));
        stage.assert_no_problems();
    }
}

#[test]
fn the_rate_follows_the_time_scale_and_stops_at_the_limit() {
    let mut stage = emit(flat(), "rate = 60, lifetime = [9, 9], limit = 100");
    stage.step(58);
    stage.ask("slow");
    stage.step(20);
    assert_eq!(stage.ask("particles it"), "70");
    stage.ok(r#"send it particles.Burst {"count": 500}"#);
    assert_eq!(stage.ask("particles it"), "100");
}

#[test]
fn particles_go_on_through_a_reload_and_a_load() {
    let mut stage = emit(flat(), "rate = 200, spread = 180, speed = [10, 60], size = [2, 4], shape.ring.radius = 9");
    stage.step(30);
    let (save, before) = (stage.save_game(), stage.screenshot());
    assert!(before.find(|it| it == WHITE).len() > 200);
    stage.step(10);
    let after = stage.screenshot();
    stage.load_game(&save);
    assert!(stage.screenshot() == before && before != after);
    stage.game.install_rebuilt(bundled("particles").unwrap(), 1);
    stage.rescan();
    stage.step(10);
    assert!(stage.screenshot() == after);
    stage.assert_no_problems();
}

#[test]
fn a_material_chooses_the_blending() {
    let keys = "particles.Emitter = { rate = 0, bursts = [[0, 2]], speed = [0, 0], size = [9, 9], color_over_life = ['#808080'] }";
    stage(&["particles"], &[flat(), object("it", &[keys, "Material.blend = 'add'"])], &[])
        .expect_colors(&[((0, 0), [176; 3])]);
}
