//! What goes into a pack.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{game, names, pack, player};
use crate::support::{Project, Session, assert_mentions, library_file_name, run, share_builds};

const PROFILE_PROBE: &str = "
#[resource]
struct Build { is_dev: bool }

impl Default for Build {
    fn default() -> Self { Self { is_dev: cfg!(debug_assertions) } }
}
";

/// A use of the game's bindings, for the end of the first mod's source.
const MODDERS_CODE: &str = "
mod game;

#[processor]
fn hurry(cx: &Context, players: Query<Object, With<game::Player>>) {
    for player in &players {
        cx.patch(player, |player: &mut game::Player| player.speed = 42.0);
    }
}
";

#[test]
fn crates_are_packed_as_release_builds_with_their_licenses_and_a_mod_is_built_from_the_pack_alone() {
    let project = Project::new();
    project.edit("plugins/game/src/lib.rs", "kumiki::plugin!();", &format!("kumiki::plugin!();{PROFILE_PROBE}"));
    run(&mut project.kumiki(&["build"])).success();
    Session::spawn(&mut project.kumiki(&["run", "--headless"])).expect("-", "game.Build.is_dev", true);
    let dev_build = fs::read(project.library("game")).unwrap();
    fs::create_dir_all(project.path("mods/lift")).unwrap();
    fs::write(project.path("mods/lift/mod.toml"), "").unwrap();
    run(&mut project.kumiki(&["add", "lift", "mods/lift"])).success();

    let home = tempfile::tempdir().unwrap();
    let out = home.path().join("the game");
    run(project.kumiki(&["pack", "--out"]).arg(&out)).success();
    assert!(fs::read(project.library("game")).unwrap() == dev_build);
    drop(project);
    assert_eq!(names(&out.join("plugins")), [library_file_name("game")]);
    assert_eq!(
        names(&out.join("mods/lift")),
        ["mod.toml", "plugins", &format!("plugins/{}", library_file_name("lift"))]
    );
    assert_eq!(
        names(&out.join("modding/bindings")),
        ["game.h", "game.hpp", "game.rs", "lift.h", "lift.hpp", "lift.rs"]
    );
    let licenses = fs::read_to_string(out.join("licenses/kumiki-plugins.txt")).unwrap();
    assert_mentions(&licenses, &["\nglam ", "\nkumiki ", "The Kumiki contributors", "Permission is hereby granted"]);
    assert!(!licenses.contains("\nsyn ") && !licenses.contains("\ngame "), "{licenses}");

    let mut session = Session::spawn(&mut player(&out.join("my game"), home.path()));
    session.expect("-", "game.Build.is_dev", false);
    let guide = fs::read_to_string(out.join("modding/README.md")).unwrap();
    let commands = guide.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let shell = |commands: &str, folder: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-e", "-c", commands]).current_dir(out.join(folder)).env_remove("CARGO_TARGET_DIR");
        let outcome = run(share_builds(&mut shell, "CARGO_BUILD_BUILD_DIR")).success();
        assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    };
    shell(commands, "");
    session.rescan();
    session.step(1);
    assert_eq!(session.take_log(), ["[my_mod] the mod is running"]);

    let source = out.join("mods/my-mod/src/lib.rs");
    fs::copy(out.join("modding/bindings/game.rs"), source.with_file_name("game.rs")).unwrap();
    fs::write(&source, fs::read_to_string(&source).unwrap() + MODDERS_CODE).unwrap();
    shell(&commands[commands.find("cargo build").unwrap()..], "mods/my-mod");
    session.rescan();
    session.step(1);
    session.expect("player", "game.Player.speed", 42);
    assert_eq!(session.stats()["mods"], serde_json::json!(["lift", "my-mod"]));
    session.assert_no_problems();
}

#[test]
fn a_crate_that_does_not_compile_is_not_made_up_for_by_its_last_library() {
    let project = Project::new();
    run(&mut project.kumiki(&["build"])).success();
    project.edit("plugins/game/src/lib.rs", "self.speed", "self.sped");
    let outcome = run(&mut project.kumiki(&["pack", "--out", "dist"])).exits_with(1);
    assert_mentions(&outcome.stderr, &["no field `sped`", "not packed: plugin `game`"]);
    assert!(!project.path("dist").exists());
}

#[test]
fn ready_libraries_active_mods_and_license_files_come_along_without_cargo_and_nothing_else_does() {
    let game = game();
    let wanted = ["LICENSE.txt", "licenses/font.txt", "assets/data/a.toml", "mods/on/assets/b", "mods/on/mod.toml"];
    let unwanted = ["notes.txt", "assets/.secret", "assets/data/a.toml~", "plugins/notes.txt", "mods/on/draft"];
    wanted.iter().chain(&unwanted).for_each(|file| _ = game.write(file, ""));
    game.write("mods/off/mod.toml", "active = false");
    let out = game.path().join("dist");
    let outcome = run(game.command("pack", &["--out", out.to_str().unwrap()]).env("PATH", "")).success();
    assert_mentions(&outcome.stderr, &["mod `off` is not active", "is packed as it is"]);

    assert!(wanted.iter().all(|file| out.join(file).is_file()), "{:?}", names(&out));
    assert!(!unwanted.iter().chain(&["mods/off"]).any(|file| out.join(file).exists()), "{:?}", names(&out));
    let read = |file: &str| fs::read_to_string(out.join(file)).unwrap();
    assert_mentions(&read("licenses/kumiki-engine.txt"), &["\nwgpu ", "Apache License", "Bitstream Vera"]);
    assert_mentions(&read("licenses/kumiki-plugins.txt"), &[&library_file_name("ready")]);
    assert_mentions(&read("modding/bindings/ready.rs"), &["of = \"ready.Fault\""]);
}

#[test]
fn links_become_what_they_lead_to_unless_that_is_outside_the_game() {
    let (game, outside) = (game(), tempfile::tempdir().unwrap());
    let out = game.path().join("dist");
    pack(&game, &out).success();
    // The whole of `assets` may be elsewhere.
    let assets = outside.path().join("assets");
    fs::rename(game.path().join("assets"), &assets).unwrap();
    symlink(&assets, game.path().join("assets")).unwrap();
    fs::write(outside.path().join("private"), "").unwrap();
    let art = game.write("art/tree.txt", "tree");
    let links = [
        ("alias", assets.join("scenes")),
        ("tree.txt", art),
        ("cycle", assets.clone()),
        ("dangling", assets.join("gone")),
        ("earlier", out.clone()),
        ("private", outside.path().join("private")),
    ];
    links.iter().for_each(|(name, target)| symlink(target, assets.join(name)).unwrap());

    let left_out = ["cycle is left out", "dangling is left out", "earlier is left out", "private is left out"];
    assert_mentions(&pack(&game, &out).success().stderr, &left_out);
    assert_eq!(names(&out.join("assets")), ["alias", "alias/main.toml", "scenes", "scenes/main.toml", "tree.txt"]);
    assert!(!names(&out).iter().any(|name| out.join(name).is_symlink()));
    assert_eq!(fs::read_to_string(out.join("assets/tree.txt")).unwrap(), "tree");
}
