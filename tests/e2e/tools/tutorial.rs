//! The tutorial, followed from its first command to the packed game.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::Command;

use crate::support::{Project, Session, assert_mentions, run, workspace};

/// A code block, with the prose before it on one line.
struct Block {
    prose: String,
    language: String,
    code: String,
}

fn sections() -> Vec<Vec<Block>> {
    let text = fs::read_to_string(workspace().join("docs/tutorial.md")).unwrap();
    let block = |[prose, fenced]: &[&str; 2]| {
        let (language, code) = fenced.split_once('\n').unwrap();
        Block { prose: prose.trim().replace('\n', " "), language: language.to_owned(), code: code.to_owned() }
    };
    let blocks = |section: &str| section.split("```").collect::<Vec<_>>().as_chunks().0.iter().map(block).collect();
    text.split("\n## ").map(blocks).filter(|blocks: &Vec<Block>| !blocks.is_empty()).collect()
}

/// Edits the file that the prose names last, as it says, and lets the game take in each save.
fn follow(section: &[Block], project: &Project, session: &mut Session) {
    for Block { prose, language, code } in section {
        let (instruction, file) = prose.rsplit_once('`').unwrap().0.rsplit_once('`').unwrap();
        let path = project.path(file);
        if language == "diff" {
            for hunk in code.split("@@\n") {
                let without = |sign: char| -> String {
                    hunk.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect()
                };
                project.edit(file, &without('+'), &without('-'));
            }
        } else if instruction.ends_with("Create ") {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, code).unwrap();
        } else {
            assert!(instruction.ends_with("Add this to the end of "), "what is to be done? {prose}");
            fs::write(&path, fs::read_to_string(&path).unwrap() + "\n" + code).unwrap();
        }
        session.rescan();
        session.assert_no_problems();
    }
}

fn coins(session: &mut Session) -> usize {
    session.object_names().iter().filter(|name| *name == "coin").count()
}

#[test]
fn the_tutorial_leads_to_a_packed_game_and_does_what_it_says_on_the_way() {
    let Ok([start, collect, change_struct, round, change_round, pack]) = <[_; 6]>::try_from(sections()) else {
        panic!("the tutorial has other sections than this test");
    };
    assert_eq!(start[0].code, "kumiki new coin-run\ncd coin-run\nkumiki dev\n");
    let project = Project::named("coin-run");
    let session = &mut Session::spawn(&mut project.kumiki(&["dev", "--headless"]));
    session.step(1);

    follow(&collect, &project, session);
    session.ok("press D");
    session.step(60);
    session.ok("release D");
    session.expect("label", "Text.text", "Coins: 1");
    assert_eq!(coins(session), 0);

    follow(&change_struct, &project, session);
    session.step(1);
    session.expect("label", "Text.text", "Points: 1    Press Space");
    session.expect("player", "Transform.position.x", 3);
    assert_mentions(&session.stderr(), &["game: build 2 reloaded", "renamed coins to points, added seconds_left"]);

    follow(&round, &project, session);
    // Out of the coins' way.
    session.set("player", "Transform.position", [0, 9, 0]);
    session.tap("Space");
    session.step(150);
    session.expect("label", "Text.text", "Points: 0    Time: 57");
    assert_eq!(coins(session), 3);
    let coin = session.get("coin", "Transform.position");
    session.set("player", "Transform.position", coin);
    session.step(1);
    session.set("player", "Transform.position", [0, 9, 0]);

    follow(&change_round, &project, session);
    session.step(60);
    session.expect("label", "Text.text", "Points: 1    Time: 56");
    assert_eq!(coins(session), 2 + 3);
    session.step(57 * 60);
    session.expect("label", "Text.text", "Points: 1    Press Space");
    session.tap("Space");
    session.step(1);
    session.expect("label", "Text.text", "Points: 0    Time: 59");
    session.assert_no_problems();
    assert!(session.finish().success() && !session.stderr().contains("warning"), "{}", session.stderr());

    let words: Vec<&str> = pack[0].code.strip_prefix("kumiki ").unwrap().split_whitespace().collect();
    run(&mut project.kumiki(&words)).success();
    let mut game = Command::new(project.path(&format!("dist/coin-run{EXE_SUFFIX}")));
    let session = &mut Session::spawn(game.args(["--headless", "--profile"]).arg(project.path("profile")));
    session.ok("press D");
    session.step(60);
    session.expect("label", "Text.text", "Points: 1    Press Space");
    session.assert_no_problems();
}
