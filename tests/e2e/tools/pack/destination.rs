//! What packing does to the folder that it is given.

use std::fs;
use std::os::unix::fs::symlink;

use super::{SCENE, game, names, pack, survey};
use crate::support::{assert_mentions, kumiki, run};

#[test]
fn a_folder_that_is_no_earlier_pack_or_is_a_part_of_the_game_is_refused_untouched() {
    let game = game();
    game.write("letters/one.txt", "mine");
    symlink("assets", game.path().join("link")).unwrap();
    symlink("gone", game.path().join("dangling")).unwrap();
    let before = survey(game.path());
    let refusals = [
        ("letters", "no earlier pack"),
        ("letters/one.txt", "no earlier pack"),
        ("dangling", "no earlier pack"),
        ("new/../letters", "no earlier pack"),
        (".", "the game itself"),
        ("..", "the game itself"),
        ("assets/dist", "is what gets packed"),
        ("link/a/b", "is what gets packed"),
        ("plugins", "is what gets packed"),
        ("mods/dist", "is what gets packed"),
    ];
    for (out, why) in refusals {
        assert_mentions(&pack(&game, &game.path().join(out)).exits_with(1).stderr, &[why]);
    }
    assert_eq!(survey(game.path()), before);
}

#[test]
fn a_pack_is_not_packed_again() {
    let (game, parent) = (game(), tempfile::tempdir().unwrap());
    let (first, second) = (parent.path().join("first"), parent.path().join("second"));
    pack(&game, &first).success();
    let refusal = run(kumiki().arg("pack").arg(&first).arg("--out").arg(&second)).exits_with(1);
    assert_mentions(&refusal.stderr, &["first is a packed game already"]);
    assert!(!second.exists());
}

#[test]
fn packing_again_replaces_what_was_packed_and_keeps_what_was_added() {
    let (game, parent) = (game(), tempfile::tempdir().unwrap());
    let (real, out) = (parent.path().join("real"), parent.path().join("link"));
    fs::create_dir(&real).unwrap();
    symlink(&real, &out).unwrap();
    let old = game.write("assets/old/a.txt", "");
    pack(&game, &out).success();
    fs::create_dir_all(out.join("mods/mine/empty")).unwrap();
    fs::write(out.join("mods/mine/mod.toml"), "# Mine.").unwrap();
    fs::remove_dir_all(old.parent().unwrap()).unwrap();
    game.configure("name = '../Test: 2'");

    // What was kept once is still not the pack's the next time.
    for _ in 0..2 {
        assert_mentions(&pack(&game, &out).success().stderr, &["mods/mine is kept"]);
    }
    assert!(out.join("Test 2").is_file() && !out.join("Test").exists() && !out.join("assets/old").exists());
    assert_eq!(fs::read_to_string(real.join("mods/mine/mod.toml")).unwrap(), "# Mine.");
    assert!(out.join("mods/mine/empty").is_dir() && out.is_symlink());
    assert_eq!(fs::read_dir(&parent).unwrap().count(), 2);

    game.write("mods/mine/mod.toml", "");
    assert_mentions(&pack(&game, &out).exits_with(1).stderr, &["mods/mine/mod.toml was added"]);
    assert_eq!(fs::read_to_string(real.join("mods/mine/mod.toml")).unwrap(), "# Mine.");
}

#[test]
fn a_game_that_fails_its_check_or_its_first_frames_leaves_the_earlier_pack_as_it_was() {
    let (game, parent) = (game(), tempfile::tempdir().unwrap());
    let out = parent.path().join("out");
    game.write("mods/broken/mod.toml", "name = ");
    assert_mentions(&pack(&game, &out).exits_with(1).stderr, &["mods/broken"]);
    assert_eq!(names(parent.path()), [""; 0]);
    fs::remove_dir_all(game.path().join("mods")).unwrap();

    pack(&game, &out).success();
    let before = survey(parent.path());
    let failures = [
        ("kind = 0\nModel.path = 'gone.glb'", ["assets/scenes/main.toml:4", "does not pass `kumiki check`"]),
        ("kind = 1", ["out of order", "has errors in its first frames"]),
        ("kind = 2", ["plugin-crashed", "ends with exit status 1"]),
    ];
    for (mistake, words) in failures {
        game.write_scene("main", &SCENE.replace("kind = 0", mistake));
        assert_mentions(&pack(&game, &out).exits_with(1).stderr, &words);
        assert_eq!(survey(parent.path()), before);
    }
}

#[test]
fn packing_again_does_not_discard_an_edit_to_a_packed_file() {
    let (game, parent) = (game(), tempfile::tempdir().unwrap());
    let out = parent.path().join("out");
    game.write("assets/a.txt", "first");
    pack(&game, &out).success();
    fs::write(out.join("assets/a.txt"), "tuned").unwrap();
    assert_mentions(&pack(&game, &out).exits_with(1).stderr, &["assets/a.txt has been edited"]);
    game.write("assets/a.txt", fs::read(out.join("assets/a.txt")).unwrap());
    pack(&game, &out).success();
}
