//! `new`, `add`, `build` and `dev`, with the real cargo, and what installing the engine takes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Background, Image, Project, Session, assert_mentions, kumiki, run, workspace};

const SOURCE: &str = "plugins/game/src/lib.rs";
const SCENE: &str = "assets/scenes/main.toml";

fn screenshot(project: &Project, session: &mut Session) -> Image {
    session.ok("screenshot shot.png");
    Image::from_png(&project.path("shot.png"))
}

#[test]
#[cfg(target_os = "linux")]
fn games_share_a_target_folder_in_the_users_cache_and_each_gets_its_own_code() {
    let cache = tempfile::tempdir().unwrap();
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("games");
    [&shared, &cache.path().join("kumiki")].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    std::os::unix::fs::symlink(&shared, cache.path().join("kumiki/target")).unwrap();
    let projects = [Project::new(), Project::new()];
    projects[0].edit(
        SOURCE,
        "kumiki::plugin!();",
        "kumiki::plugin!();\n#[resource]\n#[derive(Default)]\nstruct OnlyFirst;",
    );
    for index in [1, 0, 1] {
        let project = &projects[index];
        let built = run(project.kumiki(&["build"]).env_remove("CARGO_TARGET_DIR").env("XDG_CACHE_HOME", cache.path()));
        built.success();
        assert!(!project.path("target").exists());
        let described = run(kumiki().arg("info").arg(project.library("game"))).success().stdout;
        assert_eq!(described.contains("OnlyFirst"), index == 0);
    }
}

#[test]
fn a_new_game_builds_without_warnings_and_shows_a_lit_moving_scene() {
    let project = Project::new();
    assert_mentions(&fs::read_to_string(project.path("kumiki.toml")).unwrap(), &["name = \"my game\""]);
    let manifest = fs::read_to_string(project.path("Cargo.toml")).unwrap();
    assert!(!manifest.contains(workspace().to_str().unwrap()), "{manifest}");

    let built = run(&mut project.kumiki(&["build"])).success();
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    assert!(project.library("game").is_file());
    assert!(!project.path("target").exists());

    let mut session = Session::spawn(&mut project.kumiki(&["run", "--headless"]));
    let first = screenshot(&project, &mut session);
    session.step(20);
    let later = screenshot(&project, &mut session);
    let shades: BTreeSet<_> = first.pixels.iter().collect();
    assert!(shades.len() > 100, "{} shades", shades.len());
    assert!(first != later);
    session.assert_no_problems();
}

#[test]
fn a_new_game_goes_on_when_its_source_is_replaced_by_something_else() {
    let project = Project::new();
    let source = "kumiki::plugin!(); #[kumiki::component] #[derive(Default)] struct Player { lives: u8 }";
    fs::write(project.path(SOURCE), source).unwrap();
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.step(2);
    session.expect("player", "game.Player.lives", 0);
    assert!(session.all_problems().iter().all(|problem| problem.code == "type-absent"));
    assert!(session.finish().success());
}

#[test]
fn new_overwrites_nothing() {
    let project = Project::new();
    fs::write(project.path(SOURCE), "// Mine.").unwrap();
    assert_mentions(&run(&mut project.kumiki(&["new", "."])).exits_with(1).stderr, &["exists already"]);
    assert_eq!(fs::read_to_string(project.path(SOURCE)).unwrap(), "// Mine.");
}

#[test]
fn add_makes_a_crate_that_a_running_dev_builds_and_starts() {
    let project = Project::new();
    project.edit(SCENE, "name = \"ground\"\n", "name = \"ground\"\nday_night.Rise.speed = 60\n");
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.set("ground", "Transform.position", [0, 0, 0]);
    run(&mut project.kumiki(&["add", "day-night"])).success();
    session.rescan();
    session.step(2);
    session.expect("ground", "Transform.position", [0, 2, 0]);
    assert!(project.library("day_night").is_file());
}

/// Building it would compile rapier a second time, so this shows that it is the crate that the physics tests run.
#[test]
fn add_physics_writes_the_bundled_crate_and_has_it_optimized() {
    let project = Project::new();
    project.edit("Cargo.toml", "syn.opt-level = 0", "syn.opt-level = 0\nparry3d.opt-level = 3 # mine");
    run(&mut project.kumiki(&["add", "physics"])).success();

    let sources = |root: &Path| -> BTreeSet<_> {
        let files = fs::read_dir(root.join("plugins/physics/src")).unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name(), fs::read_to_string(file.path()).unwrap())).collect()
    };
    assert!(sources(&project.path("")) == sources(workspace()), "the source differs from the repository's");
    let as_cargo_sees_it = |root: &Path| {
        let mut cargo = Command::new(env!("CARGO"));
        let answer = run(cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root)).success();
        let metadata: Value = serde_json::from_str(&answer.stdout).unwrap();
        let physics = metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == "physics").unwrap();
        let needs = physics["dependencies"].as_array().unwrap().iter();
        let needs: Vec<Value> = needs.map(|it| json!([it["name"], it["req"], it["features"]])).collect();
        json!([needs, physics["edition"], physics["targets"][0]["crate_types"]])
    };
    assert_eq!(as_cargo_sees_it(&project.path("")), as_cargo_sees_it(workspace()));
    let manifest = fs::read_to_string(project.path("Cargo.toml")).unwrap();
    assert_mentions(&manifest, &["physics = { opt-level = 2 }", "rapier3d = {", "parry3d.opt-level = 3 # mine"]);

    assert_mentions(&run(&mut project.kumiki(&["add", "physics"])).exits_with(1).stderr, &["has that name already"]);
}

#[test]
fn add_refuses_a_name_that_is_taken_or_reserved() {
    let project = Project::new();
    for name in ["game", "name", "layer", "parent", "prefab", "active"] {
        assert_mentions(&run(&mut project.kumiki(&["add", name])).exits_with(1).stderr, &[name]);
    }
    assert_eq!(fs::read_dir(project.path("plugins")).unwrap().count(), 1);
}

#[test]
fn build_shows_a_compile_error_and_gives_status_1() {
    let project = Project::new();
    fs::write(project.path(SOURCE), "kumiki::plugin!();\npub const LIVES: u32 = \"three\";\n").unwrap();
    let outcome = run(&mut project.kumiki(&["build"])).exits_with(1);
    assert_mentions(&outcome.stderr, &["mismatched types", "lib.rs:2"]);
    assert!(!project.library("game").exists());
}

#[test]
fn build_without_cargo_says_how_to_get_it() {
    let outcome = run(Project::new().kumiki(&["build"]).env("PATH", "")).exits_with(1);
    assert_mentions(&outcome.stderr, &["cargo", "rustup.rs"]);
}

#[test]
fn dev_runs_an_edit_with_a_new_field_and_every_object_is_where_it_was() {
    let project = Project::new();
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.ok("press D");
    session.step(30);
    let mut expected = session.dump();

    project.edit(SOURCE, "    speed: f32,\n", "    steps: u32,\n    speed: f32,\n");
    project.edit(SOURCE, "Self { speed", "Self { steps: 0, speed");
    project.edit(SOURCE, "let input = cx.input();", "let input = cx.input();\nself.steps += 1;");
    session.rescan();
    let objects = expected["objects"].as_array_mut().unwrap();
    objects.iter_mut().find(|object| object["name"] == "player").unwrap()["data"]["game.Player"]["steps"] = 0.into();
    assert_eq!(session.dump(), expected);
    session.step(5);
    session.expect("player", "game.Player.steps", 5);
    assert_mentions(&session.stderr(), &["added steps"]);
}

#[test]
fn dev_shows_a_compile_error_and_keeps_the_old_build_running() {
    let project = Project::new();
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.set("player", "Transform.position", [0, 0, 0]);
    session.set("player", "game.Player.speed", 60);
    session.ok("press D");

    project.edit(SOURCE, "self.speed", "self.sped");
    session.rescan();
    assert_mentions(&session.problem("build-failed").message, &["game"]);
    assert_mentions(&session.stderr(), &["no field `sped`", "lib.rs:"]);
    session.step(1);
    session.expect("player", "Transform.position", [1, 0, 0]);

    project.edit(SOURCE, "self.sped", "self.speed * 10.0");
    session.rescan();
    session.step(1);
    session.expect("player", "Transform.position", [11, 0, 0]);
    session.ok("problem build-failed");
    assert!(session.finish().success());
}

#[test]
fn dev_builds_and_reloads_at_a_save_without_being_asked() {
    let project = Project::new();
    let start = "impl Behavior for Player {
        fn start(&mut self, _: &Context, _: Object) -> Result { info!(\"started\"); Ok(()) }
        fn reloaded(&mut self, _: &Context, _: Object) -> Result { info!(\"first draft\"); Ok(()) }";
    project.edit(SOURCE, "impl Behavior for Player {", start);
    run(&mut project.kumiki(&["build"])).success();
    let mut running = Background::spawn(&mut project.kumiki(&["dev", "--headless"]));
    running.wait_for_log("[game] started");
    project.edit(SOURCE, "first draft", "second draft");
    running.wait_for_log("[game] second draft");
}

#[test]
fn dev_builds_a_crate_that_comes_to_a_mod_without_being_asked() {
    let project = Project::new();
    fs::create_dir_all(project.path("mods/hoist")).unwrap();
    fs::write(project.path("mods/hoist/mod.toml"), "").unwrap();
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    assert_eq!(session.stats()["mods"], json!(["hoist"]));
    run(&mut project.kumiki(&["add", "hoist", "mods/hoist"])).success();
    // The limit only turns a hang into a failure. Other tests' builds share the target folder and its lock.
    let deadline = Instant::now() + Duration::from_secs(600);
    while !session.stats()["plugins"].as_array().unwrap().iter().any(|plugin| plugin["name"] == "hoist") {
        assert!(Instant::now() < deadline, "the mod's plugin never starts");
        std::thread::sleep(Duration::from_millis(50));
        session.step(1);
    }
    session.assert_no_problems();
}

#[test]
fn a_teammates_clone_has_all_that_plain_cargo_needs_once_the_original_is_gone() {
    let project = Project::new();
    run(&mut project.kumiki(&["build"])).success();
    let elsewhere = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        run(git.args(arguments).current_dir(project.path(""))).success().stdout
    };
    git(&["init"]);
    git(&["add", "."]);
    git(&["commit", "--message=Start"]);
    git(&["clone", ".", elsewhere.path().to_str().unwrap()]);
    for file in git(&["ls-files"]).lines() {
        let text = fs::read_to_string(project.path(file)).unwrap_or_else(|_| panic!("{file} should be ignored"));
        for place in [workspace(), project.path("").parent().unwrap()] {
            assert!(!text.contains(place.to_str().unwrap()), "{file} names {place:?}");
        }
    }
    assert_eq!(git(&["ls-files", "--others", "--", ".kumiki"]), "", "git leaves out a part of the API");
    drop(project);

    // Building with plain cargo would disturb the target folder that the other tests share.
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--package", "game"]).current_dir(&elsewhere);
    assert_mentions(&run(&mut cargo).success().stdout, &["kumiki-macros", "abi_stable"]);
}

#[test]
fn the_api_and_its_macros_can_be_packaged_with_their_readmes_and_licenses() {
    let target = tempfile::tempdir().unwrap();
    let package = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["package", "--allow-dirty", "--no-verify", "--target-dir"]).arg(target.path());
        run(cargo.args(arguments).current_dir(workspace())).success().stdout
    };
    package(&["-p", "kumiki-macros", "-p", "kumiki"]);
    for (name, folder) in [("kumiki", "plugin-api"), ("kumiki-macros", "plugin-api/macros")] {
        assert_mentions(&package(&["--list", "-p", name]), &["README.md", "LICENSE-MIT", "LICENSE-APACHE"]);
        for license in ["LICENSE-MIT", "LICENSE-APACHE"] {
            let read = |folder: &str| fs::read(workspace().join(folder).join(license)).unwrap();
            assert!(read(folder) == read(""), "{folder}/{license} differs from the repository's");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_and_options() {
    let script = run(kumiki().args(["completions", "bash"])).success().stdout;
    let complete = |line: &str| {
        let ask = r#"COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kumiki kumiki "${@: -1}" "${@: -2:1}""#;
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, format!("{script}\n{ask}; echo \"${{COMPREPLY[@]}}\"")).unwrap();
        run(Command::new("bash").arg(file.path()).args(line.split(' '))).success().stdout
    };
    assert_eq!(["kumiki pa", "kumiki pack --o", "kumiki v"].map(complete), ["pack\n", "--out\n", "\n"]);
}
