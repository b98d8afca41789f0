use super::*;

fn entry() -> Stage {
    Stage::new("text_and_types", &[object("it", &["game.Entry.key = 'W'"])], &[])
}

#[test]
fn typed_text_and_the_clipboard_are_rewound_and_replayed() {
    let mut stage = entry();
    let recording = stage.game.path().join("run.rec").display().to_string();
    stage.session = stage.game.start_with("dev", &["--record", &recording]);
    stage.ok("type né 組木x");
    stage.tap("Backspace");
    stage.ok("clipboard !");
    stage.tap("F5");
    let end = stage.step(2);
    stage.ok("clipboard other");
    stage.ok("seek 0");
    stage.expect("it", "game.Entry.text", "");
    stage.ok(&format!("seek {end}"));
    stage.expect("it", "game.Entry.text", "né 組木!");
    let world = stage.dump();
    stage.finish();

    stage.session = stage.game.start_with("run", &["--replay", &recording]);
    stage.step(end);
    assert_eq!(stage.dump(), world);
    stage.assert_no_problems();
    stage.session = stage.game.start();
    stage.ok("type ab");
    stage.tap("F6");
    stage.reload_changed();
    stage.tap("F5");
    stage.expect("it", "game.Entry.text", "abab");
    stage.expect("it", "game.Entry.label", "W");
}

#[test]
fn a_text_is_as_wide_as_it_is_drawn() {
    let text = "\u{2588}".repeat(8);
    let scene = [
        flat(),
        object("it", &["game.Entry = {}", "Transform = {}", &format!("Text = {{ text = '{text}', size = 20 }}")]),
    ];
    let mut stage = Stage::new("text_and_types", &scene, &[]);
    stage.expect("it", "game.Entry.size", serde_json::json!([0, 0]));
    stage.ok(&format!("type {text}"));
    stage.step(1);
    let columns: Vec<usize> = stage.screenshot().find(|pixel| pixel[0] > 128).into_iter().map(|(x, _)| x).collect();
    let drawn = (columns.iter().max().unwrap() - columns.iter().min().unwrap()) as f64;
    let measured = stage.get("it", "game.Entry.size.x").as_f64().unwrap();
    assert!(drawn > 80.0 && (measured - drawn).abs() <= 2.0, "{measured} and {drawn}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_real_keyboard_types_repeats_and_pastes_and_its_layout_names_the_keys() {
    use crate::support::system::eventually;
    use crate::support::{Display, run};

    let (display, mut stage) = (Display::start(), entry());
    run(display.attach(std::process::Command::new("setxkbmap").arg("fr"))).success();
    let start = |stage: &Stage| {
        let mut session = Session::spawn(display.attach(&mut stage.game.command("run", &[])));
        session.step(1);
        session
    };
    stage.session = start(&stage);
    display.take_window("Test");
    let await_text = |session: &mut Session, is_done: &dyn Fn(&str) -> bool| {
        eventually("the text", || {
            session.step(1);
            is_done(session.get("it", "game.Entry.text").as_str().unwrap())
        });
    };
    display.xdotool(&["key", "z", "eacute", "dead_circumflex", "o", "x", "BackSpace"]);
    await_text(&mut stage, &|text| text == "zéô");
    stage.expect("it", "game.Entry.label", "Z");

    stage.tap("F6");
    let mut other = start(&stage);
    other.tap("F5");
    other.expect("it", "game.Entry.text", "zéô");
    other.finish();

    display.take_window("Test");
    display.xdotool(&["keydown", "b"]);
    await_text(&mut stage, &|text| text.ends_with("bbb"));
}
