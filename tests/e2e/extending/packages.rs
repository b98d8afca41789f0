//! With the real cargo.

use std::fs;

use super::*;
use crate::support::{Project, assert_mentions, run};

const READER: &str = "use kumiki::prelude::*;
kumiki::plugin!(needs = [\"terrain\"]);
kumiki::bindings!(terrain);

#[processor]
fn report(all: Query<&terrain::Rise>) {
    all.iter().for_each(|rise| info!(\"speed {}\", rise.speed));
}
";

#[test]
fn a_plugin_is_tried_alone_then_added_and_its_bindings_follow_it() {
    let project = Project::new();
    run(&mut project.kumiki(&["new", "../terrain", "--plugin"])).success();
    project.edit("../terrain/src/lib.rs", "plugin!()", "plugin!(assets = [\"terrain/white.png\"])");
    fs::create_dir(project.path("../terrain/assets/terrain")).unwrap();
    fs::write(project.path("../terrain/assets/terrain/white.png"), png(1, &[[255; 4]])).unwrap();
    let tested = run(&mut project.kumiki(&["test", "../terrain"])).success();
    assert!(!tested.stderr.contains("warning"), "{}", tested.stderr);

    fs::write(project.path("plugins/game/src/lib.rs"), READER).unwrap();
    assert_mentions(
        &run(&mut project.kumiki(&["build"])).exits_with(1).stderr,
        &["no plugin `terrain`", "kumiki add terrain"],
    );
    run(&mut project.kumiki(&["add", "terrain", "--path", "../terrain"])).success();
    fs::write(
        project.path("assets/scenes/main.toml"),
        object("it", &["terrain.Rise.speed = 2", "Sprite.path = 'terrain/white.png'"]),
    )
    .unwrap();
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.step(1);
    assert_eq!(session.take_log(), ["[game] speed 2"]);
    session.screenshot();
    session.assert_no_problems();

    project.edit("../terrain/src/lib.rs", "    speed: f32", "    #[field(was = \"speed\")]\n    pace: f32");
    project.edit("../terrain/src/lib.rs", "self.speed", "self.pace");
    run(&mut project.kumiki(&["update"])).success();
    session.rescan();
    assert_mentions(&session.problem("build-failed").message, &["no field `speed`"]);
    project.edit("plugins/game/src/lib.rs", "\"speed {}\", rise.speed", "\"pace {}\", rise.pace");
    session.rescan();
    session.step(1);
    assert_eq!(session.take_log(), ["[game] pace 2"]);
}

#[test]
fn a_component_in_a_crate_that_two_plugins_share_is_refused() {
    let project = Project::new();
    for name in ["common", "second"] {
        run(&mut project.kumiki(&["add", name])).success();
    }
    project.edit("plugins/common/Cargo.toml", "cdylib", "lib");
    fs::write(
        project.path("plugins/common/src/lib.rs"),
        "#[kumiki::component]\n#[derive(Default)]\npub struct Health(pub f32);",
    )
    .unwrap();
    for name in ["game", "second"] {
        project.edit(
            &format!("plugins/{name}/Cargo.toml"),
            "[dependencies]",
            "[dependencies]\ncommon.path = '../common'",
        );
        let source = "use kumiki::prelude::*; kumiki::plugin!(); #[processor] fn look(_: Query<&common::Health>) {}";
        fs::write(project.path(&format!("plugins/{name}/src/lib.rs")), source).unwrap();
    }
    let mut session = Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.step(1);
    assert_mentions(&session.problem("duplicate-type").message, &["common::Health", "game.Health", "second.Health"]);
}
