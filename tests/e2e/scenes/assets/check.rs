//! `kumiki check`.

use super::{png, sprite};
use crate::scenes::prefabs::{parts, workshop};
use crate::support::{assert_mentions, layer, object};

#[test]
fn a_sound_game_passes_without_anything_being_run() {
    let scene =
        [layer("hud", &["persistent = true"]), sprite("a.png"), object("a", &["prefab = 'car'", "shop.Greeter = {}"])];
    let game = workshop(&scene.concat());
    game.write("assets/a.png", png(1, [0; 4]));
    game.write_scene("levels/two", &object("b", &["parts.Engine.drives = 'a/wheel'"]));
    game.write("assets/unused.png", "damaged");
    let stderr = game.run("check", &[]).success().stderr;
    assert_mentions(&stderr, &["plugins: 2, scenes: 2, prefabs: 1, other assets: 1, problems: 0", "unused.png"]);
    assert!(!stderr.contains("[shop]"), "{stderr}");
}

#[test]
fn one_run_finds_every_problem_with_its_place() {
    let scene = [
        object("a", &["parts.Engin = {}"]),
        object("b", &["parts.Engine.fule = 1"]),
        object("c", &["parts.Engine.drives = 'nobody'"]),
        object("d", &["parts.Engine.noise = 'sounds/gone.ogg'"]),
        object("e", &["prefab = 'Car'"]),
        object("f", &["Sprite.path = 'art/hero.png'"]),
        object("g", &["Model.path = 'art/Hero.png'"]),
        object("h", &["parent = 'nowhere'"]),
    ];
    let game = workshop(&scene.concat());
    game.install(&parts(&["turbo"]));
    game.write("kumiki.toml", "scene = 'Main'");
    game.write("assets/art/Hero.png", png(1, [0; 4]));
    game.write("assets/prefabs/unused.toml", "parts.Engine.drives = 'whel'");
    game.write("assets/prefabs/ring.toml", "prefab = 'ring'");
    game.write_scene("torn", "[[object");
    game.write(game.library("junk"), "not a library");
    let stderr = game.run("check", &[]).exits_with(1).stderr;
    let expected: [&[&str]; 14] = [
        &["main.toml:3", "did you mean `parts.Engine`"],
        &["main.toml:6", "did you mean `fuel`"],
        &["main.toml:9", "no object `nobody`"],
        &["main.toml:12", "sounds/gone.ogg", "no such file"],
        &["main.toml:15", "letter case", "prefabs/car.toml"],
        &["main.toml:18", "letter case", "art/Hero.png"],
        &["main.toml:21", "art/Hero.png"],
        &["main.toml:24", "no object `nowhere`"],
        &["kumiki.toml", "did you mean `main`"],
        &["unused.toml:1", "no object `whel`"],
        &["ring -> ring"],
        &["torn.toml:1"],
        &["junk"],
        &["the default of `parts.Engine`", "whistle.wav"],
    ];
    for parts in expected {
        assert!(
            stderr.lines().any(|line| parts.iter().all(|part| line.contains(part))),
            "{parts:?} is not in\n{stderr}"
        );
    }
    assert_mentions(&stderr, &[&format!("problems: {}", expected.len())]);
}

#[test]
fn it_does_not_stop_at_the_first_twenty() {
    let game = workshop(&(0..60).map(|index| object("a", &[&format!("Mesh.field{index} = 1")])).collect::<String>());
    assert_mentions(&game.run("check", &[]).exits_with(1).stderr, &["field59", "problems: 60"]);
}

#[test]
fn it_finds_what_is_wrong_only_in_one_scene_or_for_one_field() {
    let game = workshop(&[object("a", &["prefab = 'tow'"]), object("b", &["Material.shader = 'a.png'"])].concat());
    game.write("assets/prefabs/tow.toml", "parts.Engine.drives = 'post'");
    game.write("assets/a.png", png(1, [0; 4]));
    game.write_scene("other", &object("post", &[]));
    #[cfg(unix)]
    for name in ["a", "b", "c"] {
        std::os::unix::fs::symlink(".", game.path().join("assets/scenes").join(name)).unwrap();
    }
    let stderr = game.run("check", &[]).exits_with(1).stderr;
    assert_mentions(&stderr, &["main.toml: a prefab in it names `post`", "main.toml:6", "scenes: 2,", "problems: 2"]);
}
