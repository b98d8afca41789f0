//! Polygons, chains and one-way platforms.

use super::{BODY, Lab, SPHERE, thing};
use crate::support::layer;

fn lab(ground: &str, points: &str, balls: &[(&str, [f32; 3], &str)]) -> Lab {
    let ground = thing("ground", [0.0; 3], &[ground, &format!("physics.Outline.points = {points}")]);
    let balls = balls.iter().map(|&(name, at, keys)| thing(name, at, &[SPHERE, keys]));
    Lab::new(&Vec::from_iter([layer("main", &["camera = '2d'"]), ground].into_iter().chain(balls)))
}

#[test]
fn a_concave_polygon_and_a_chain_hold_a_ball_in_their_hollow() {
    let cup = "[[-3, 2], [-1, 2], [-1, 0], [1, 0], [1, 2], [3, 2], [3, -1], [-3, -1]]";
    for shape in ["polygon", "chain"] {
        let mut lab = lab(
            &format!("physics.Collider.shape = '{shape}'"),
            cup,
            &[("in", [0.0, 4.0, 0.0], BODY), ("on", [2.0, 4.0, 0.0], BODY)],
        );
        lab.step(150);
        lab.assert_at("in", [0.0, 0.5, 0.0]);
        lab.assert_at("on", [2.0, 2.5, 0.0]);
    }
}

#[test]
fn a_body_passes_a_one_way_platform_from_below_and_lands_on_it() {
    let ball = ("ball", [0.0, -2.0, 0.0], "physics.RigidBody.velocity = [0, 9, 0]");
    let mut lab = lab("physics.Collider = { shape = 'chain', one_way = true }", "[[-3, 0], [3, 0]]", &[ball]);
    lab.step(180);
    lab.assert_at("ball", [0.0, 0.5, 0.0]);
}
