use super::*;
use crate::support::assert_mentions;

#[test]
fn another_plugins_components_are_reached_by_name_across_a_rewind_and_a_reload() {
    let [own, other] = ["game", "other"].map(|name| plugin(name, "text_and_types", &[]));
    let scene = [object("orc", &["Transform = {}"]), object("it", &["other.Console.target = 'orc'"])];
    let mut stage = Stage::with("text_and_types", vec![&own, &other], &scene, &[]);
    let ask = |stage: &mut Stage, cue: &str| {
        stage.set("it", "other.Console.cue", cue);
        stage.step(1);
        stage.get("it", "other.Console.answer").as_str().unwrap().to_owned()
    };
    for (cue, answer) in [
        ("add game.Health points 30", ""),
        ("add Mesh shape sphere", ""),
        ("list", "Mesh Transform game.Health"),
        ("patch game.Health armor 2", ""),
        ("get game.Health points", "Some(30.0)"),
        ("fields game.Health", "points Some([0.0, 100.0]);armor None;"),
        ("remove game.Health", ""),
        ("list", "Mesh Transform"),
    ] {
        assert_eq!(ask(&mut stage, cue), answer, "{cue}");
    }
    stage.ok("rewind 3");
    stage.reload_changed();
    assert_mentions(&ask(&mut stage, "fields game.Health"), &["added"]);
    for (cue, words) in [
        ("get game.Helth points", ["game.Helth", "game.Health"]),
        ("patch game.Health pionts 1", ["pionts", "points"]),
        ("patch game.Health armor 300", ["armor", "300"]),
        ("add Mesh shape spher", ["spher", "phere"]),
        ("get Sprite size", ["orc", "Sprite"]),
    ] {
        assert_mentions(&ask(&mut stage, cue), &words);
    }
    stage.assert_no_problems();
    ask(&mut stage, "panic game.Health");
    stage.problem("callback-panic");
    stage.expect("orc", "game.Health", serde_json::json!({ "added": "", "points": 30, "armor": 2 }));
}
