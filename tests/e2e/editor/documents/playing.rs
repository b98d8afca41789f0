//! Play and Stop, and the edits in between.

use serde_json::json;

use super::*;
use crate::support::assert_mentions;

const SCENE: &str = "[[object]]\nname = 'hero'\nwatched.Counter = {}\nwatched.Dials = { speed = 1 }\n";

#[test]
fn nothing_runs_until_play_and_stop_gives_the_scene_back() {
    let game = game(SCENE);
    let mut session = edit(&game);
    run(&mut session, "set hero watched.Counter.count 100; step 5");
    let before = session.dump();
    assert_eq!(
        (session.get("hero", "watched.Counter.count"), session.stats()["coroutines"].take()),
        (json!(100), json!(0))
    );
    for _ in 0..2 {
        run(&mut session, "play; step 9; rewind 4");
        session.expect("hero", "watched.Counter.count", 105);
        session.tap("S");
        run(&mut session, "rename stray lost; delete cart; undo; create box");
        assert_eq!(session.object_names(), ["hero", "lost", "cart", "wheel", "box"]);
        session.ok("stop");
        assert_eq!(session.dump(), before);
    }
    run(&mut session, "undo; write");
    assert_eq!(read(&game, MAIN), SCENE);
}

#[test]
fn the_chosen_edits_of_a_play_are_kept_without_its_state() {
    let game = game(SCENE);
    let mut session = edit(&game);
    run(
        &mut session,
        "play; step 3; set hero watched.Dials.speed 2; create box; set hero watched.Dials {\"title\": \"x\"}; step 3",
    );
    run(&mut session, "set box Transform.position.x 1; undo; redo");
    session.expect("hero", "watched.Counter.count", 6);
    let edits = [
        "set watched.Dials.speed of hero",
        "create box",
        "set watched.Dials of hero",
        "set Transform.position.x of box",
    ];
    assert_eq!(session.ok("stop")["edits"], json!(edits));
    assert_mentions(&session.error("keep 3 4"), &["set Transform.position.x of box", "not in the file"]);
    session.ok("write");
    assert_eq!(read(&game, MAIN), SCENE.replace("1 }", "1, title = \"x\" }"));
}

#[test]
fn writing_one_value_while_playing_saves_no_other_edit() {
    let game = game(SCENE);
    let mut session = edit(&game);
    run(
        &mut session,
        "play; step 2; set hero watched.Dials.title \"x\"; set hero watched.Dials.speed 2; write hero watched.Dials.speed",
    );
    assert_eq!(read(&game, MAIN), SCENE.replace('1', "2"));
    game.write(MAIN, format!("# Outside.\n{}", SCENE.replace('1', "2")));
    session.rescan();
    session.expect("hero", "watched.Dials.title", "x");
    session.ok("stop");
    session.expect("hero", "watched.Dials.speed", 2);
    session.expect("hero", "watched.Dials.title", "");
    run(&mut session, "keep; write");
    assert_eq!(read(&game, MAIN), format!("# Outside.\n{}", SCENE.replace("1 }", "2, title = \"x\" }")));
}

#[test]
fn a_running_game_writes_no_run_time_state_and_no_place_under_another_parent() {
    let scene =
        "[[object]]\nname = 'a'\nAnimation.speed = 1\nTransform.position = [1, 0, 0]\n\n[[object]]\nname = 'b'\n";
    let game = game(scene);
    let mut session = game.start_with("dev", &[]);
    run(&mut session, "set a Animation {\"speed\": 2, \"time\": 7, \"layers\": [{\"time\": 3}]}; write a Animation");
    let written = read(&game, MAIN);
    assert!(written.contains("speed = 2") && !written.contains(['7', '3']), "{written}");
    run(&mut session, "parent b a; write b Transform");
    assert!(read(&game, MAIN).ends_with("Transform.position = [-1, 0, 0]\nparent = \"a\"\n"));
    session.tap("S");
    session.ok("parent b stray");
    assert_mentions(&session.error("write b Transform"), &["another parent"]);
}

#[cfg(unix)]
#[test]
fn a_crash_while_playing_goes_back_to_the_edited_scene_and_a_reload_keeps_it() {
    let source = "kumiki::plugin!(); #[kumiki::processor] fn crash(_: &kumiki::Context) { std::process::abort() }";
    let game = game("[[object]]\n");
    game.write_scene("other", SCENE);
    game.install(&crate::support::plugin_from_source("bomb", source));
    let mut session = edit(&game);
    run(&mut session, "scene other; step 2; create box; play; set hero watched.Dials.speed 2");
    assert_mentions(&session.error("step 1"), &["bomb"]);
    game.install(&plugin("watched", "inspector_reports", &["second"]));
    run(&mut session, "rescan; set hero watched.Counter.extra 3; write");
    let expected = SCENE.replace('1', "2").replace("{}", "{ extra = 3 }") + "\n[[object]]\nname = \"box\"\n";
    assert_eq!(read(&game, "assets/scenes/other.toml"), expected);
}
