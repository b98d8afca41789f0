//! Reloads, saves and the library's absence.

use std::fs;

use super::*;

/// A leaning tower that a ball knocks over, beside a character on a moving platform.
fn collapse() -> Game {
    let brick = |index: u8| {
        let (level, row) = (f32::from(index / 4), f32::from(index % 4));
        thing(&format!("brick{index}"), [level * 0.13, 0.5 + level, row * 1.01], &[BODY, BOX])
    };
    game(&[
        floor(),
        (0..40).map(brick).collect(),
        thing("ball", [-6.0, 2.0, 1.2], &[SPHERE, "physics.RigidBody = { mass = 20, velocity = [15, 0, 0] }"]),
        thing("zone", [3.0, 1.0, 1.0], &[SENSOR]),
        thing(
            "deck",
            [0.0, 0.0, 9.0],
            &[KINEMATIC, "Transform.scale = [4, 1, 4]", BOX, "user.Mover.velocity = [1, 0, 0]"],
        ),
        thing("hero", [0.0, 1.5, 9.0], &["physics.Character.velocity = [0, 0, -3]"]),
    ])
}

/// Every number and every message, after the tower has come down.
fn outcome(lab: &mut Lab) -> (Value, Vec<String>) {
    let frame = lab.step(0);
    let heard = lab.hear(240 - frame);
    assert!(lab.position("brick39").y < 5.0 && heard.len() > 200, "the tower should fall");
    lab.assert_no_problems();
    (lab.dump()["objects"].take(), heard)
}

#[test]
fn reloading_in_the_middle_of_a_collapse_changes_nothing() {
    let game = collapse();
    let expected = outcome(&mut Lab::of(&game));
    let mut lab = Lab::of(&game);
    for build in 2..6 {
        lab.step(25);
        game.install_rebuilt(physics(), build);
        lab.rescan();
        assert!(lab.stderr().contains(&format!("physics: build {build} reloaded")));
    }
    assert!(outcome(&mut lab) == expected);
}

#[test]
fn a_save_from_the_middle_of_a_collapse_falls_alike_in_a_new_process() {
    let game = collapse();
    let mut first = Lab::of(&game);
    let saves = [1, 30, 45, 70].map(|frames| {
        let file = game.path().join(format!("{frames}.save")).display().to_string();
        first.step(frames);
        first.ok(&format!("save {file}"));
        file
    });
    let expected = outcome(&mut first);
    for file in saves {
        assert!(outcome(&mut Lab { session: game.start_with("run", &["--load", &file]) }) == expected, "{file}");
    }
}

fn resting_crates() -> (Game, Lab) {
    let game = game(&[
        floor(),
        thing("kept", [4.0, 0.5, 0.0], &[BODY, BOX]),
        thing("doomed", [8.0, 0.5, 0.0], &[BODY, BOX]),
        thing("falling", [12.0, 0.0, 90.0], &[BODY, BOX]),
    ]);
    let mut lab = Lab::of(&game);
    assert_eq!(lab.hear(30).len(), 4);
    (game, lab)
}

#[test]
fn the_library_can_be_taken_away_and_put_back() {
    let (game, mut lab) = resting_crates();
    game.remove("physics");
    lab.rescan();
    lab.order("destroy doomed; spawn new 1");
    lab.step(100);
    game.install(physics());
    lab.rescan();
    assert_eq!(lab.hear(30), ["floor ended dead", "floor began new", "new began floor"]);
    assert_near(lab.velocity("falling").y, -9.8, 0.01);
    lab.expect("-", "physics.Counts.bodies", 3);
}

#[test]
fn a_save_from_another_rapier_is_rebuilt_from_the_components() {
    let (game, mut lab) = resting_crates();
    let file = game.path().join("old.save");
    lab.order("destroy doomed");
    lab.ok(&format!("save {}", file.display()));
    let mut save = fs::read(&file).unwrap();
    let version = save.windows(7).position(|bytes| bytes == b"rapier ").unwrap() + 8;
    save[version] = b'9';
    let checksum = xxhash_rust::xxh3::xxh3_128(&save[36..]);
    save[20..36].copy_from_slice(&checksum.to_le_bytes());
    fs::write(&file, save).unwrap();

    lab.ok(&format!("load {}", file.display()));
    assert_eq!(lab.hear(29), ["floor ended dead"]);
    lab.assert_at("kept", [4.0, 0.5, 0.0]);
    assert_near(lab.velocity("falling").y, -9.8, 0.01);
    let [loss] = lab.all_problems().try_into().unwrap();
    assert!(loss.message.contains("physics.Worlds"), "{loss:?}");
    lab.order("kick kept 5");
    assert_eq!(lab.hear(5), ["floor ended kept", "kept ended floor"]);
}

/// A library that starts threads could not be unloaded.
#[test]
#[cfg(unix)]
fn the_library_imports_nothing_that_starts_a_thread() {
    let library = fs::read(physics()).unwrap();
    let imports = |name: &[u8]| library.windows(name.len()).any(|bytes| bytes == name);
    assert!(imports(b"\0malloc\0") && !imports(b"\0pthread_create\0"));
}
