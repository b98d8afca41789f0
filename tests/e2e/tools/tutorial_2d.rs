//! The 2D template, and the tutorial that starts from it.

use std::fs;

use crate::support::{Project, assert_mentions, run, workspace};

#[test]
fn the_2d_tutorial_leads_to_a_game_that_passes_its_tests() {
    let game = Project::made_with("hop", &["--template", "2d"]);
    let append = |file: &str, text: &str| {
        let old = fs::read_to_string(game.path(file)).unwrap_or_default();
        fs::write(game.path(file), format!("{old}\n{text}")).unwrap();
    };
    let text = fs::read_to_string(workspace().join("docs/tutorial-2d.md")).unwrap();
    for (language, code) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => code.lines().filter_map(|it| it.strip_prefix("kumiki add ")).for_each(|name| {
                run(&mut game.kumiki(&["add", name])).success();
            }),
            "rust" => append("plugins/game/src/lib.rs", code),
            "xml" => game.edit("assets/art/level.tmx", "</objectgroup>", &format!("{code}</objectgroup>")),
            _ => append(code.lines().next().unwrap().strip_prefix("# ").unwrap(), code),
        }
    }
    let outcome = run(&mut game.kumiki(&["test"])).success();
    assert_mentions(&(outcome.stdout + &outcome.stderr), &["3 passed"]);
    run(&mut game.kumiki(&["check"])).success();
}
