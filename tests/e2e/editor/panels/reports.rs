//! Coroutines, plugins, times and commands.

use serde_json::{Value, json};

use super::watched;
use crate::support::{Game, Session, assert_mentions};

const SCENE: &str = "[[object]]\nname = 'hero'\nwatched.Counter = {}\n[[object]]\nname = 'other'\n";

/// The line of the fixture that ends in this comment.
fn line_of(comment: &str) -> usize {
    let source = include_str!("../../../fixtures/inspector_reports.rs");
    source.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1
}

/// Each coroutine's name, state, whether it races, and its waits.
fn waits(session: &mut Session) -> Value {
    let answer = session.ok("coroutines hero");
    let wait = |wait: &Value| {
        assert!(wait["file"].as_str().unwrap().ends_with(".rs"), "{wait}");
        json!([wait["for"], wait["line"]])
    };
    let brief = |it: &Value| {
        json!([
            it["name"],
            it["state"],
            it["race"],
            it["waits"].as_array().unwrap().iter().map(wait).collect::<Value>()
        ])
    };
    answer["coroutines"].as_array().unwrap().iter().map(brief).collect()
}

fn report(session: &mut Session) -> Value {
    session.ok("plugins")["plugins"][0].take()
}

/// What one frame adds to the counter, which tells whose code runs.
fn pace(session: &mut Session) -> u64 {
    let before = session.get("hero", "watched.Counter.count").as_u64().unwrap();
    session.step(1);
    session.get("hero", "watched.Counter.count").as_u64().unwrap() - before
}

#[test]
fn coroutines_say_what_they_wait_for_and_where_also_after_a_reload() {
    let game = Game::new(SCENE, &[&watched(&[])]);
    let mut session = game.start();
    session.step(30);
    let mut expected = json!([
        ["watched.nap", "waiting", false, [["1.50 s", line_of("doze")]]],
        [
            "watched.race",
            "waiting",
            true,
            [["the message watched.Bell", line_of("race")], ["10 frames", line_of("race")]]
        ],
        ["watched.outlive", "waiting", false, [["the end of `other`", line_of("outlive")]]],
        ["watched.glide", "waiting", false, [["a tween, 2.50 s", line_of("glide")]]],
    ]);
    assert_eq!(waits(&mut session), expected);
    assert_mentions(&session.problem("callback-error").message, &["watched.trip", "a stone", "has ended"]);
    assert_eq!(session.ok("coroutines other")["coroutines"], json!([]));

    session.ok("plugin watched off");
    assert_eq!(session.ok("coroutines hero")["coroutines"][0]["reason"], "its plugin is not running");
    session.step(7);
    session.ok("plugin watched on");
    session.step(30);
    expected[0][3][0][0] = json!("1.00 s");
    expected[1] =
        json!(["watched.race", "waiting", false, [["a condition", line_of("both")], ["480 frames", line_of("both")]]]);
    expected[3][3][0][0] = json!("a tween, 2.00 s");
    assert_eq!(waits(&mut session), expected);
}

#[test]
fn a_plugin_goes_off_and_on_and_back_and_forth_and_a_new_file_wins() {
    let game = Game::new(SCENE, &[&watched(&[])]);
    let temporary = game.write("tmp/.keep", "").with_file_name("");
    let mut session = Session::spawn(game.command("run", &["--headless"]).env("TMPDIR", &temporary));
    assert_mentions(&session.error("plugin watched previous"), &["no other build"]);
    assert_mentions(&session.error("plugin wached off"), &["no plugin `wached`", "`watched`"]);
    assert_eq!(pace(&mut session), 1);

    session.ok("plugin watched off");
    game.install(&watched(&["second"]));
    session.rescan();
    assert_eq!((pace(&mut session), &report(&mut session)["state"]), (0, &json!("off")));
    session.ok("plugin watched on");
    let on = report(&mut session);
    assert_eq!(json!([on["state"], on["build"], on["reload"]["frame"]]), json!(["running", 2, 2]));
    assert_eq!(on["reload"]["migrated"], json!(["watched.Counter (1): added extra"]));
    assert_eq!(session.get("hero", "watched.Counter.count"), 1);
    assert_eq!(pace(&mut session), 100);

    for _ in 0..5 {
        session.ok("plugin watched previous");
        session.rescan();
        assert_eq!((pace(&mut session), &report(&mut session)["previous"]), (1, &json!(true)));
        session.ok("plugin watched latest");
        assert_eq!(pace(&mut session), 100);
    }
    #[cfg(target_os = "linux")]
    {
        let maps = std::fs::read_to_string(format!("/proc/{}/maps", session.process_id())).unwrap();
        let copies = crate::support::system::private_copies(&temporary);
        let mapped: std::collections::BTreeSet<&str> =
            maps.lines().filter_map(|it| Some(it.split_once("/copy-")?.1)).collect();
        assert_eq!((copies.len(), mapped.len()), (2, 1), "{copies:?} {mapped:?}");
    }

    session.ok("plugin watched previous");
    game.install_rebuilt(&watched(&["second"]), 1);
    session.rescan();
    assert_eq!((pace(&mut session), &report(&mut session)["previous"]), (100, &json!(false)));
    session.tap("P");
    let resting = report(&mut session);
    assert_eq!(resting["state"], "resting");
    assert_mentions(resting["reason"].as_str().unwrap(), &["obey"]);
}

#[test]
fn timings_name_each_part_of_the_frame_and_change_nothing() {
    let game = Game::new(SCENE, &[&watched(&[])]);
    let [mut measured, mut plain] = [game.start(), game.start()];
    measured.ok("timings 4");
    measured.ok("press S");
    let timings = measured.ok("timings 1");
    let parts = timings["parts"].as_array().unwrap();
    let of_plugin: Vec<&Value> = parts.iter().filter(|part| part["plugin"] == "watched").collect();
    for (kind, name) in [("processor", "obey"), ("behavior", "Counter"), ("coroutine", "glide")] {
        let is_it = |part: &&Value| part["kind"] == kind && part["name"].as_str().unwrap().contains(name);
        assert!(of_plugin.iter().any(is_it), "{timings}");
    }
    assert!(["commit", "effects"].iter().all(|&name| parts.iter().any(|part| part["name"] == name)), "{timings}");
    let sum: f64 = of_plugin.iter().map(|part| part["ms"].as_f64().unwrap()).sum();
    assert!(sum > 0.0 && (sum - timings["plugins"]["watched"].as_f64().unwrap()).abs() < 1e-6, "{timings}");
    assert_eq!(timings["commands"]["watched"], json!({ "send": 3, "spawn": 1 }));
    assert_eq!(measured.ok("timings 3")["commands"], json!({ "watched": { "send": 3 } }));
    plain.step(4);
    plain.ok("press S");
    plain.step(4);
    assert_eq!(measured.dump(), plain.dump());
}
