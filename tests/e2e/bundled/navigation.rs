//! The `navigation` plugin, on a floor from −10 to 10.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use serde_json::{Value, json};

use crate::support::stage::{Stage, space};
use crate::support::{assert_mentions, bundled, object, physics, plugin, vector};

fn block(name: &str, center: [f32; 3], size: [f32; 3], keys: &str) -> String {
    object(name, &[&format!("Transform.position = {center:?}\nphysics.Collider.size = {size:?}"), keys])
}

fn agent(name: &str, [x, z]: [f32; 2], fields: &str, keys: &str) -> String {
    object(name, &[&format!("Transform.position = [{x}, 1, {z}]\nnavigation.Agent = {{ {fields} }}"), keys])
}

fn level(objects: &[String]) -> Stage {
    let floor = block("floor", [0.0, -0.5, 0.0], [20.0, 1.0, 20.0], "navigation.NavMesh = {}");
    let scene = [space(), floor, object("scout", &["game.Scout = {}"]), objects.concat()];
    let game = plugin("game", "finds_paths", &[]);
    let mut stage = Stage::with("", vec![physics(), bundled("navigation").unwrap(), &game], &scene, &[]);
    settle(&mut stage);
    stage
}

/// Runs until the mesh has caught up with the colliders.
fn settle(stage: &mut Stage) {
    stage.step(15);
    stage.rescan();
    stage.step(2);
}

fn path(stage: &mut Stage, from: [f32; 3], to: [f32; 3]) -> (Vec<Vec3>, f32, bool) {
    stage.set("scout", "game.Scout", json!({ "from": from, "to": to }));
    stage.step(1);
    let path = stage.get("scout", "game.Scout.path");
    let points = path["points"].as_array().unwrap().iter().cloned().map(vector).collect();
    (points, path["length"].as_f64().unwrap() as f32, path["complete"] == true)
}

fn position(stage: &mut Stage, name: &str) -> Vec3 {
    vector(stage.get(name, "Transform.position"))
}

/// Across X = 0, with a doorway from Z = 6 to 8.
fn wall() -> String {
    block("wall", [0.0, 1.5, -2.0], [1.0, 3.0, 16.0], "") + &block("post", [0.0, 1.5, 9.0], [1.0, 3.0, 2.0], "")
}

#[test]
fn a_path_is_straight_in_the_open_and_as_short_as_it_can_be_around_a_wall() {
    let mut stage = level(&[wall(), block("sensor", [-5.0, 1.0, 0.0], [3.0; 3], "physics.Collider.sensor = true")]);
    let (points, length, complete) = path(&mut stage, [-5.0, 0.0, -8.0], [-5.0, 0.0, 8.0]);
    assert!(points.len() == 2 && (length - 16.0).abs() < 0.05 && complete && points[0].y.abs() < 0.1, "{points:?}");
    let (_, length, complete) = path(&mut stage, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    // To each corner of the wall with half a unit to spare, and across.
    let shortest = 2.0 * vec2(4.0, 6.5).length() + 2.0;
    assert!(complete && (length - shortest).abs() < 0.7, "{length} against {shortest}");
    stage.assert_no_problems();
}

#[test]
fn a_goal_inside_a_solid_block_stands_for_the_ground_beside_it() {
    let mut stage = level(&[block("block", [0.0, 20.0, 0.0], [6.0, 41.0, 6.0], "")]);
    let (points, _, complete) = path(&mut stage, [-8.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    assert!(complete && points.last().unwrap().distance(Vec3::X * 3.5) < 0.3, "{points:?}");
}

#[test]
fn no_path_among_scattered_pillars_touches_one_or_strays_far() {
    let mut seed = 7_u32;
    let mut point = || {
        Vec2::from([(); 2].map(|()| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 8) as f32 / (1 << 24) as f32 * 17.0 - 8.5
        }))
    };
    let pillars: Vec<Vec2> = (0..14).map(|_| point()).collect();
    let blocks: Vec<_> = pillars.iter().map(|it| block("pillar", [it.x, 1.0, it.y], [1.0, 5.0, 1.0], "")).collect();
    let mut stage = level(&blocks);
    let (mut total, mut direct) = (0.0, 0.0);
    for (from, to) in (0..150).map(|_| (point(), point())) {
        let (points, length, _) = path(&mut stage, [from.x, 0.0, from.y], [to.x, 0.0, to.y]);
        for spot in points.windows(2).flat_map(|pair| (0..=50).map(|it| pair[0].lerp(pair[1], it as f32 / 50.0).xz())) {
            let clearance =
                pillars.iter().map(|&it| ((spot - it).abs() - 0.5).max(Vec2::ZERO).length()).fold(9.0, f32::min);
            assert!(clearance > 0.3, "{clearance} on {points:?}");
        }
        (total, direct) = (total + length, direct + points[0].distance(*points.last().unwrap()));
    }
    assert!(total < 1.1 * direct, "{total} against {direct}");
}

#[test]
fn agents_wait_at_a_shut_door_and_go_on_when_it_opens_with_or_without_a_character() {
    let door = block("door", [0.0, 1.5, 7.0], [0.2, 3.0, 2.0], "physics.RigidBody.kind = 'kinematic'");
    for keys in ["physics.Character = {}", "physics.Collider = {}"] {
        let it = agent("it", [-5.0, 0.0], "target = [5, 0, 0], speed = 6", &format!("game.Scout = {{}}\n{keys}"));
        let mut stage = level(&[wall(), door.clone(), it]);
        stage.step(120);
        stage.expect("it", "navigation.Agent.state", "blocked");
        assert!((-1.5..-0.9).contains(&position(&mut stage, "it").x));
        stage.set("door", "Transform.position", [0, 20, 0]);
        settle(&mut stage);
        settle(&mut stage);
        stage.step(240);
        stage.expect("it", "navigation.Agent.state", "arrived");
        stage.expect("it", "game.Scout.arrivals", 1);
        assert!(position(&mut stage, "it").distance(Vec3::new(5.0, 1.0, 0.0)) < 0.2, "{keys}");
        stage.assert_no_problems();
    }
}

#[test]
fn an_agent_follows_an_object_up_a_ramp_to_the_floor_above_itself() {
    let deck = block("deck", [5.0, 2.9, 0.0], [6.0, 0.2, 6.0], "");
    let ramp = block("ramp", [-1.95, 1.41, 0.0], [8.55, 0.2, 3.0], "Transform.rotation = [0, 0, 20.556]");
    let goal = object("goal", &["Transform.position = [5, 4, 0]"]);
    let mut stage =
        level(&[deck, ramp, goal, agent("it", [5.0, 0.0], "follow = 'goal', speed = 8, stop_distance = 1", "")]);
    stage.step(240);
    stage.expect("it", "navigation.Agent.state", "arrived");
    assert!(position(&mut stage, "it").distance(Vec3::new(4.0, 4.0, 0.0)) < 0.3, "{}", position(&mut stage, "it"));
    assert!((vector(stage.get("it", "Transform.rotation")).y - 270.0).abs() < 15.0);
}

fn crowd() -> (Stage, Vec<(String, Vec2)>) {
    let starts =
        (0..12).map(|index| (format!("a{index}"), Vec2::from_angle(index as f32 / 12.0 * std::f32::consts::TAU) * 6.0));
    let starts: Vec<_> = starts.collect();
    let one =
        |(name, at): &(String, Vec2)| agent(name, at.to_array(), &format!("target = [{}, 0, {}]", -at.x, -at.y), "");
    let twins = agent("twin", [-9.0, -9.0], "", "") + &agent("other", [-9.0, -9.0], "", "");
    (level(&[starts.iter().map(one).collect(), twins]), starts)
}

#[test]
fn a_ring_of_agents_crosses_its_middle_without_overlapping() {
    let (mut stage, starts) = crowd();
    for _ in 0..100 {
        stage.step(6);
        let all: Vec<Vec3> = starts.iter().map(|(name, _)| position(&mut stage, name)).collect();
        let least =
            (1..12).flat_map(|one| (0..one).map(move |other| (one, other))).map(|(a, b)| all[a].distance(all[b]));
        assert!(least.fold(9.0, f32::min) > 0.9, "{all:?}");
    }
    for (name, start) in starts {
        assert!(position(&mut stage, &name).xz().distance(-start) < 0.2, "{name} at {}", position(&mut stage, &name));
    }
    assert!(position(&mut stage, "twin").distance(position(&mut stage, "other")) > 0.9);
}

#[test]
fn a_crowd_ends_in_the_same_places_after_a_load_a_rewind_and_a_reload() {
    let (mut stage, _) = crowd();
    stage.step(60);
    let save = stage.save_game();
    let outcome = |stage: &mut Stage| -> Value {
        stage.step(90);
        stage.dump()["objects"].take()
    };
    let first = outcome(&mut stage);
    stage.ok("rewind 90");
    assert_eq!(outcome(&mut stage), first);
    stage.load_game(&save);
    stage.game.install_rebuilt(bundled("navigation").unwrap(), 1);
    stage.rescan();
    assert_eq!(outcome(&mut stage), first);
    stage.assert_no_problems();
}

#[test]
fn bad_numbers_and_a_huge_level_are_named_and_the_old_mesh_stays() {
    let mut stage = level(&[agent("it", [0.0, 0.0], "target = [5, 0, 0], speed = -2", "")]);
    assert_mentions(&stage.last_problem("plugin-error"), &["`Agent.speed` of `it`", "-2"]);
    stage.set("floor", "navigation.NavMesh.agent_radius", 0);
    settle(&mut stage);
    assert_mentions(&stage.last_problem("job-failed"), &["`agent_radius`"]);
    stage.set("floor", "navigation.NavMesh.agent_radius", 0.5);
    stage.set("floor", "physics.Collider.size", [9000, 1, 9000]);
    settle(&mut stage);
    assert_mentions(&stage.last_problem("job-failed"), &["9000 by 9000", "`NavMesh.size`"]);
    stage.expect("floor", "navigation.NavMesh.ready", false);
    assert!(path(&mut stage, [0.0; 3], [30.0, 0.0, 0.0]).1 < 10.0);
    stage.set("floor", "navigation.NavMesh.size", [80, 9, 8]);
    settle(&mut stage);
    stage.expect("floor", "navigation.NavMesh.ready", true);
    assert!(path(&mut stage, [0.0; 3], [30.0, 0.0, 0.0]).1 > 29.0);
}

#[test]
fn the_debug_view_outlines_the_mesh() {
    let mut stage = level(&[wall()]);
    stage.set("camera", "Transform", json!({ "position": [0, 10, 0], "rotation": [-90, 0, 0] }));
    let cyan =
        |stage: &mut Stage| stage.screenshot().find(|[red, green, blue]| red < 50 && green.min(blue) > 180).len();
    assert_eq!(cyan(&mut stage), 0);
    stage.set("-", "navigation.DebugView.enabled", true);
    stage.step(1);
    assert!(cyan(&mut stage) > 100);
}
