//! What the helpers declare works as it does in Rust. Each test runs on the C and on the C++ fixture.

use serde_json::json;

use crate::support::{Game, Session, assert_mentions, c_plugin, kumiki, plugin_from_source, run};

const FARMS: [&str; 2] = ["farm.c", "farm.cpp"];
const LABEL: &str = "a label that is too long to be stored inside its string";
const SCENE: &str = "[[object]]\nname = 'farmer'\nfarm.Farmer = {}
[[object]]\nname = 'barn'
farm.Barn = { name = '納屋', sacks = [{ weight = 4 }], owner = 'farmer', plan = { Going = { to = [1, 2, 3] } }, sign = 'one.sack' }
[[object]]\nname = 'cart'\nTransform = {}\nfarm.Velocity.value = [60, 0, 0]
[[object]]\nname = 'post'\nTransform = {}\nfarm.Velocity.value = [60, 0, 0]\nfarm.Tied = {}\n";

fn farm(file: &str) -> Game {
    let game = Game::new(SCENE, &[&c_plugin(file, &[])]);
    game.write("assets/one.sack", "\u{feff}2.5 barley\r\n");
    game
}

#[track_caller]
fn assert_barn(session: &mut Session, name_field: &str, fed: usize) {
    let barn = session.get("barn", "farm.Barn");
    assert_eq!(barn[name_field], "納屋");
    assert_eq!(barn["sacks"][0], json!({ "label": "oats", "weight": 4.0 }));
    assert_eq!(barn["sacks"].as_array().unwrap()[1..], vec![json!({ "label": LABEL, "weight": 1.5 }); fed]);
    assert_eq!((&barn["low"], &barn["high"], &barn["sign"]), (&json!(i64::MIN), &json!(u64::MAX), &json!("one.sack")));
    assert_eq!(barn["plan"], json!({ "Going": { "to": [1.0, 2.0, 3.0] } }));
    assert!(!barn["owner"].is_null());
}

#[test]
fn each_kind_of_callback_runs_and_reaches_the_world() {
    for file in FARMS {
        let mut session = farm(file).start();
        for key in ["F", "B", "T", "D"] {
            session.tap(key);
        }
        assert_eq!(session.take_log(), ["[farm] hello from farmer 7"]);
        assert_barn(&mut session, "name", 1);
        session.expect("-", "farm.Ledger", json!({ "fed": 1, "built": 2, "moved": 10 }));
        session.expect("cart", "Transform.position", [4, 0, 0]);
        session.expect("post", "Transform.position", [0, 0, 0]);
        session.expect("shed", "Transform.position", [1, 2, 3]);
        session.expect("shed", "Text.text", "Shed!");
        session.expect("shed", "Text.size", kumiki::Text::default().size);
        session.expect("barn", "farm.Barn.mood", "angry");
        session.expect("farmer", "farm.Farmer", json!({ "days": 4, "found": "barley" }));
        session.assert_no_problems();
    }
}

#[test]
fn data_goes_through_a_rewind_a_save_and_reloads_into_either_language() {
    for (file, other) in [(FARMS[0], FARMS[1]), (FARMS[1], FARMS[0])] {
        let game = farm(file);
        let mut session = game.start_with("dev", &[]);
        session.tap("F");
        session.step(1);
        let save = game.path().join("farm.save");
        session.ok(&format!("save {}", save.display()));
        session.tap("F");
        assert_barn(&mut session, "name", 2);
        session.ok("rewind 1");
        assert_barn(&mut session, "name", 1);
        for build in [file, other] {
            game.install(&c_plugin(build, &["-DEDITED"]));
            session.rescan();
            assert_barn(&mut session, "title", 1);
            session.expect("barn", "farm.Barn.added", 2.5);
        }
        session.set("barn", "farm.Barn.sacks", json!([]));
        session.ok(&format!("load {}", save.display()));
        assert_barn(&mut session, "title", 1);
        session.assert_no_problems();
    }
}

#[test]
fn an_error_names_its_line_and_an_importers_the_line_of_its_file() {
    for file in FARMS {
        let game = farm(file);
        let mut session = game.start();
        session.tap("M");
        assert_mentions(
            &session.problem("missing-component").message,
            &["Farmer::update", "farm.Barn", &format!("{file}:")],
        );
        game.write("assets/one.sack", "heavy");
        assert_mentions(&game.run("check", &[]).exits_with(1).stderr, &["one.sack:1", "write a weight and a label"]);
    }
}

#[test]
fn an_exception_is_a_contained_panic_and_dev_recovers_from_a_crash() {
    let mut session = farm("farm.cpp").start_with("dev", &[]);
    session.tap("X");
    assert_mentions(&session.problem("callback-panic").message, &["Farmer::update", "the cow has bolted", "farm.cpp:"]);
    session.step(1);
    session.expect("farmer", "farm.Farmer.days", 2);
    session.ok("press K");
    assert_mentions(&session.error("step 1"), &["`farm`", "Farmer::update", "abort"]);
    assert_barn(&mut session, "name", 0);
}

#[test]
fn rust_uses_a_c_plugins_components_and_services_through_its_bindings() {
    for file in FARMS {
        let bindings = run(kumiki().arg("bindings").arg(c_plugin(file, &[]))).success().stdout;
        let source = format!(
            "use kumiki::prelude::*;\nkumiki::plugin!();\n#[allow(dead_code, clippy::all)]\nmod farm {{\n{bindings}}}
            #[processor]
            fn visit(cx: &Context, barns: Query<(Object, &farm::Barn)>) -> Result {{
                for (object, barn) in &barns {{
                    info!(\"{{}} {{}}\", barn.name, farm::stock(cx, object, 2.0)?);
                    cx.patch(object, |barn: &mut farm::Barn| barn.sacks.push(farm::Sack::default()));
                }}
                Ok(())
            }}"
        );
        let game = farm(file);
        game.install(&plugin_from_source("visitor", &source));
        let mut session = game.start();
        session.step(2);
        assert_eq!(session.take_log()[1..], ["[visitor] 納屋 8", "[visitor] 納屋 11"]);
        session.assert_no_problems();
    }
}

#[test]
fn info_lists_what_the_library_declares() {
    for file in FARMS {
        let shown = run(kumiki().arg("info").arg(c_plugin(file, &[]))).success().stdout;
        assert_mentions(&shown, &["farm 1.2.0", "sacks: Vec<Sack>", "farm.stock(barn: Object, factor: f32) -> f32"]);
        assert_mentions(&shown, &["behaviors\n  farm.Farmer", "after farm.drift", "farm.read_sack"]);
        assert!(!shown.contains("views"), "{shown}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_hundred_reloads_of_a_plugin_that_uses_the_standard_library_leave_nothing_behind() {
    let (game, builds) = (farm("farm.cpp"), [&[][..], &["-DEDITED"]].map(|flags| c_plugin("farm.cpp", flags)));
    let mut session = game.start();
    let process = session.process_id();
    let mut reload = |count: usize| {
        for build in builds.iter().rev().cycle().take(count) {
            game.install(build);
            session.rescan();
            session.tap("X");
        }
        let mappings = std::fs::read_to_string(format!("/proc/{process}/maps")).unwrap();
        let memory = crate::support::system::status(process, "RssAnon").unwrap();
        (mappings.matches("libfarm").count(), memory.trim_end_matches(" kB").parse::<i64>().unwrap())
    };
    let (before, after) = (reload(20), reload(200));
    assert!(after.0 == before.0 && after.1 - before.1 < 1500, "from {before:?} to {after:?} mappings and kB");
    assert_eq!(session.stats()["plugins"][0]["build"], 221);
    assert_barn(&mut session, "name", 0);
}
