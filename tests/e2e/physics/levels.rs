//! Levels made of blocks, and the awkward places that they can put a character in.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::support::{layer, plugin_from_source};

fn block(name: &str, min: Vec3, max: Vec3, keys: &[&str]) -> String {
    let size = format!("physics.Collider.size = {:?}", (max - min).to_array());
    thing(name, ((min + max) / 2.0).into(), &[&[size.as_str()], keys].concat())
}

/// A box that is cut at these fractions of each axis.
fn blocks(min: [f32; 3], max: [f32; 3], cuts: [&[f32]; 3], keys: &[&str]) -> String {
    let spans = |axis: usize| {
        let mut ends: Vec<f32> = cuts[axis].iter().map(|cut| min[axis] + (max[axis] - min[axis]) * cut).collect();
        ends.extend([min[axis], max[axis]]);
        ends.sort_by(f32::total_cmp);
        ends.dedup();
        ends.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>()
    };
    let mut scene = String::new();
    for x in spans(0) {
        for (y, z) in spans(1).into_iter().flat_map(|y| spans(2).into_iter().map(move |z| (y, z))) {
            scene += &block("block", Vec3::new(x.0, y.0, z.0), Vec3::new(x.1, y.1, z.1), keys);
        }
    }
    scene
}

fn hero(position: [f32; 3], velocity: [f32; 3], keys: &[&str]) -> String {
    thing("hero", position, &[&[format!("physics.Character.velocity = {velocity:?}").as_str()], keys].concat())
}

fn slab(degrees: f32, keys: &[&str]) -> String {
    let turned = format!("Transform.rotation = [0, 0, {degrees}]");
    thing(
        "slab",
        [0.0; 3],
        &[&[&turned, "physics.Collider = { size = [60, 1, 90], offset = [0, -0.5, 0] }"], keys].concat(),
    )
}

fn cuts() -> impl Strategy<Value = Vec<f32>> {
    prop::collection::vec((1..48_u8).prop_map(|it| f32::from(it) / 48.0), 3..9)
}

proptest! {
    #![proptest_config(Config {
        cases: 12, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_level_that_is_cut_into_flush_blocks_plays_as_the_whole_one_does(
        [xs, ys, zs] in [cuts(), cuts(), cuts()],
        speed in 2.0..9.0_f32,
        drift in -1.0..1.0_f32,
        shape in prop::sample::select(vec!["box", "capsule", "sphere"]),
    ) {
        let (shape, slick) = (format!("physics.Collider.shape = '{shape}'"), ["physics.Collider.friction = 0"]);
        let sliding = format!("physics.RigidBody = {{ velocity = [{speed}, 0, {drift}], lock_rotation = [true, true, true] }}");
        let level = |[xs, ys, zs]: [&[f32]; 3]| Lab::new(&[
            blocks([-12.0, -1.0, -12.0], [12.0, 0.0, 12.0], [xs, &[], zs], &slick),
            blocks([-12.0, 0.0, 12.0], [12.0, 12.0, 13.0], [xs, ys, &[]], &slick),
            hero([-10.0, 10.0, 11.4], [speed, 0.0, 4.0], &[&shape]),
            thing("walker", [-10.0, 1.0, 5.0], &[&shape, &format!("physics.Character.velocity = [{speed}, 0, {drift}]")]),
            thing("puck", [-10.0, if shape.contains("capsule") { 1.0 } else { 0.5 }, -5.0], &[&shape, &sliding]),
        ]);
        let mut labs = [level([&[]; 3]), level([&xs, &ys, &zs])];
        for frame in 1..=40 {
            labs.iter_mut().for_each(|lab| _ = lab.step(3));
            for name in ["hero", "walker", "puck"] {
                let [whole, cut] = labs.each_mut().map(|lab| lab.position(name));
                prop_assert!(whole.abs_diff_eq(cut, 0.005), "{name} at {}: {whole} and {cut}", frame * 3);
            }
            let [whole, cut] = labs.each_mut().map(|lab| lab.get("hero", "physics.Character.grounded"));
            prop_assert_eq!(whole, cut);
        }
        prop_assert!(labs[1].position("puck").x > -10.0 + speed * 1.99 && labs[1].position("hero").y < 1.1);
    }
}

#[test]
fn bodies_that_turn_rest_and_roll_on_tiles_as_on_one_floor() {
    let tiles: Vec<f32> = (1..40_u8).map(|it| f32::from(it) / 40.0).collect();
    let [mut whole, mut cut] = [&[][..], &tiles].map(|cuts| {
        Lab::new(&[
            blocks([-4.0, -1.0, -4.0], [36.0, 0.0, 4.0], [cuts, &[], &[0.5]], &[]),
            thing("crate", [-2.0, 1.0, 0.1], &[BOX, BODY]),
            thing("sled", [0.0, 0.5, 0.0], &[BOX, "physics.RigidBody.velocity = [6, 0, 0]"]),
            thing("ball", [0.0, 0.5, 2.0], &[SPHERE, "physics.RigidBody.velocity = [8, 0, 0]"]),
            thing(
                "shot",
                [0.0, 0.1, -2.0],
                &[
                    "physics.Collider = { size = [0.2, 0.2, 0.2], friction = 0 }",
                    "physics.RigidBody.velocity = [16, 0, 0]",
                ],
            ),
        ])
    });
    for _ in 0..24 {
        for name in ["crate", "sled", "ball", "shot"] {
            // Friction is shared among the tiles, which does not quite add up to that of one contact.
            let off = (cut.position(name) - whole.position(name)).abs();
            assert!(off.y < 0.002 && off.x < 0.06 && off.z < 0.06, "`{name}` is off by {off}");
        }
        assert_eq!(whole.step(5), cut.step(5));
    }
}

#[test]
fn mesh_tiles_act_as_one_surface_too() {
    let flat =
        ["Transform.rotation = [-90, 0, 0]", "physics.Collider = { shape = 'mesh', model = 'tile.glb', friction = 0 }"];
    let tiles: String =
        (0..20_u8).map(|it| thing("tile", [f32::from(it / 2 * 2), 0.0, f32::from(it % 2 * 2)], &flat)).collect();
    let game = game(&[
        tiles,
        thing("sled", [0.0, 0.5, 0.0], &[BOX, "physics.RigidBody.velocity = [6, 0, 0]"]),
        thing("ball", [3.0, 0.5, 0.0], &[SPHERE, "physics.RigidBody.velocity = [6, 0, 0]"]),
        hero([0.0, 1.0, 2.0], [6.0, 0.0, 0.0], &[]),
    ]);
    game.write("assets/tile.glb", crate::rendering::models::builder::Gltf::square().glb());
    let mut lab = Lab::of(&game);
    for tenths in 1..=20_u8 {
        lab.step(6);
        let x = 0.6 * f32::from(tenths);
        [("sled", [x, 0.5, 0.0]), ("ball", [x + 3.0, 0.5, 0.0]), ("hero", [x, 1.0, 2.0])]
            .into_iter()
            .for_each(|(name, at)| lab.assert_at(name, at));
    }
}

#[test]
fn a_groove_between_steep_slopes_is_ground() {
    let mut lab = Lab::new(&[slab(60.0, &[]), slab(-60.0, &[]), hero([0.1, 3.0, 0.0], [0.0; 3], &[])]);
    lab.step(60);
    lab.set("hero", "physics.Character.velocity.z", 4);
    lab.step(300);
    lab.assert_at("hero", [0.0, 1.52, 20.0]);
    lab.expect("hero", "physics.Character.grounded", true);
    lab.expect("hero", "physics.Character.vertical_speed", 0);
}

#[test]
fn a_slope_of_exactly_the_limit_is_walked_as_a_gentler_one_is() {
    for degrees in [30.0, 45.0, 60.0] {
        let [at_limit, below] = [degrees, degrees + 5.0].map(|limit| {
            let limit = format!("physics.Character.max_slope = {limit}");
            let mut lab = Lab::new(&[slab(degrees, &[]), hero([0.0, 2.0, 0.0], [7.0, 0.0, 0.0], &[&limit])]);
            lab.step(120);
            lab.position("hero")
        });
        assert!(at_limit.abs_diff_eq(below, 0.001) && at_limit.x > 3.0, "{at_limit} and {below}");
    }
}

const DECK: [&str; 3] = [KINEMATIC, "physics.Collider.size = [8, 1, 8]", "physics.RigidBody.velocity = [2, 0, 0]"];

#[test]
fn the_child_of_a_platform_is_carried_once_and_a_jump_lands_where_it_began() {
    for keys in [&["parent = 'deck'"][..], &[]] {
        let mut lab = Lab::new(&[thing("deck", [0.0; 3], &DECK), hero([0.0, 1.5, 0.0], [0.0; 3], keys)]);
        let on_deck =
            |lab: &mut Lab| lab.position("hero").x - if keys.is_empty() { lab.position("deck").x } else { 0.0 };
        lab.step(5);
        let start = on_deck(&mut lab);
        lab.step(60);
        assert_near(on_deck(&mut lab), start, 0.001);
        lab.set("hero", "physics.Character.vertical_speed", 6);
        lab.step(40);
        assert!(lab.position("hero").y > 3.0);
        lab.step(60);
        assert_near(on_deck(&mut lab), start, 0.001);
    }
}

#[test]
fn a_squeezed_character_stays_in_the_level() {
    let wall = blocks([1.0, 0.0, -5.0], [1.1, 9.0, 5.0], [&[]; 3], &[]);
    let ram = [KINEMATIC, "physics.Collider.size = [2, 9, 9]", "physics.RigidBody.velocity = [1, 0, 0]"];
    let press = [KINEMATIC, "physics.Collider.size = [9, 2, 9]", "physics.RigidBody.velocity = [0, -1, 0]"];
    for crusher in [thing("ram", [-2.0, 4.5, 0.0], &ram), thing("press", [0.0, 3.2, 0.0], &press)] {
        let mut lab = Lab::new(&[floor(), wall.clone(), crusher, hero([0.0, 1.0, 0.0], [0.0; 3], &[])]);
        for _ in 0..40 {
            lab.step(3);
            let at = lab.position("hero");
            assert!(at.x < 0.51 && (0.99..1.02).contains(&at.y), "{at}");
        }
    }
}

#[test]
fn it_gets_out_of_a_floor_of_blocks_and_through_a_tunnel_of_its_own_height() {
    let cuts: Vec<f32> = (1..12_u8).map(|it| f32::from(it) / 12.0).collect();
    let strip = |y: f32| blocks([-6.0, y, -1.0], [6.0, y + 1.0, 1.0], [&cuts, &[], &[]], &[]);
    let mut lab = Lab::new(&[strip(-1.0), hero([0.2, 0.0, 0.0], [0.0; 3], &[])]);
    lab.step(3);
    assert_near(lab.position("hero").y, 1.0, 0.02);
    let mut lab = Lab::new(&[strip(-1.0), strip(2.0), hero([-4.0, 1.0, 0.0], [6.0, 0.0, 0.0], &[])]);
    lab.step(60);
    lab.assert_at("hero", [2.0, 1.0, 0.0]);
}

#[test]
fn nothing_leaves_the_plane_of_a_2d_layer() {
    let mut lab = Lab::new(&[
        layer("flat", &["camera = '2d'"]),
        floor(),
        hero([0.0, 1.0, 0.0], [7.0, 0.0, 1.0], &[]),
        thing("foe", [3.0, 1.0, 0.25], &["physics.Character.velocity = [-2, 0, 0]"]),
        thing("post", [-5.0, 0.5, 0.25], &[SPHERE]),
        thing("ball", [-5.1, 3.0, 0.0], &[SPHERE, "physics.RigidBody.velocity = [0, 0, 1]"]),
    ]);
    lab.step(250);
    assert_eq!(["hero", "foe", "ball"].map(|name| lab.position(name).z), [0.0, 0.25, 0.0]);
    assert_near(lab.position("foe").x - lab.position("hero").x, 0.98, 0.02);
}

#[test]
fn a_collider_is_where_its_mesh_is_under_any_scale() {
    for [x, y, z] in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [2.0, 0.5, 1.0], [-3.0, 1.0, -2.0_f32]] {
        let dropped = "physics.RigidBody = { lock_rotation = [true, true, true], lock_position = [true, false, true] }";
        let mut lab = Lab::new(&[
            object("parent", &[&format!("Transform.scale = [{x}, {y}, {z}]")]),
            slab(45.0, &["parent = 'parent'"]),
            thing("ball", [2.0 * x, 4.0, 0.0], &[SPHERE, dropped]),
        ]);
        lab.step(150);
        lab.assert_at("ball", [2.0 * x, 2.0 * y + 0.5 * (y / x).hypot(1.0), 0.0]);
    }
}

#[test]
fn steering_before_the_step_moves_it_in_the_same_frame() {
    let steering = plugin_from_source(
        "steering",
        r#"use kumiki::prelude::*;
        kumiki::plugin!();
        #[component(of = "physics.Character")]
        #[derive(Default)]
        struct Character { velocity: Vec3 }
        #[processor(before = "physics.step")]
        fn steer(cx: &Context, all: Query<Object, With<Character>>) {
            let speed = 6.0 * cx.input().strength(Key::D);
            for one in &all { cx.patch(one, move |it: &mut Character| it.velocity.x = speed); }
        }"#,
    );
    let mut lab = Lab::of(&Game::new(&(floor() + &hero([0.0, 1.0, 0.0], [0.0; 3], &[])), &[physics(), &steering]));
    lab.step(2);
    lab.tap("D");
    lab.expect("hero", "Transform.position.x", 0.1);
    lab.step(1);
    lab.expect("hero", "Transform.position.x", 0.1);
}

#[test]
fn a_patch_that_follows_an_add_is_not_applied_ahead_of_it() {
    let source = r#"use kumiki::prelude::*;
        kumiki::plugin!();
        #[component]
        #[derive(Default)]
        struct Count { value: u32, seen: u32 }
        #[processor]
        fn ask(cx: &Context, all: Query<Object, With<Count>>) {
            for one in &all {
                cx.patch(one, |it: &mut Count| it.value += 1);
                if cx.name(one).is_ok_and(|name| name == "replaced") { cx.add(one, Count { value: 10, seen: 0 }); }
                cx.patch(one, |it: &mut Count| it.value += 2);
            }
        }
        #[processor(after = "ask", apply_patches)]
        fn look(mut all: Query<&mut Count>) {
            for count in &mut all { count.seen = count.value; }
        }"#;
    let scene = ["kept", "replaced"].map(|name| object(name, &["game.Count = {}"])).concat();
    let mut session = Game::new(&scene, &[&plugin_from_source("game", source)]).start();
    session.step(1);
    session.expect("kept", "game.Count.seen", 3);
    session.expect("replaced", "game.Count.value", 12);
}
