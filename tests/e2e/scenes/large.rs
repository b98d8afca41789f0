//! A large scene is read in batches, and must mean what it would if it were read whole.

use crate::support::{Game, assert_mentions};

/// Two lines and 100 bytes for each of 12,000 objects, on either side of `middle`.
fn scene(middle: &str, end: &str) -> String {
    let half = format!("[[object]]\nMesh.shape = 'cube' # ----{}\n", "-".repeat(62)).repeat(6000);
    format!("{half}{middle}{half}{end}")
}

#[test]
fn tables_strings_and_references_span_the_batches() {
    let middle = "[[object]]\nname = 'first'\nparent = 'last'\nText.text = \"\"\"\n[[object]]\n\"\"\"\n\
        [[layer]]\nname = 'back'\n[object.Transform]\nposition = [\n1, 2, 3]\n";
    let end = "  [[ 'object' ]] # the last\nname = 'last'\nlayer = 'front'\n[[layer]]\nname = 'front'";
    let mut session = Game::new(&scene(middle, end), &[]).start();
    session.assert_no_problems();
    session.expect("first", "Transform.position", [1, 2, 3]);
    session.expect("first", "Text.text", "[[object]]\n");
    assert_eq!(session.stats()["objects"], 12_002);
    assert_eq!(session.object("first")["layer"], "front");
}

#[test]
fn an_error_has_its_line() {
    for (mistake, cause) in [
        ("[[object]]\nname = \n", "not valid TOML"),
        ("[[object]]\nMesh.colour = 1\n", "`color`"),
        ("[[object]]\nname = 1\n", "name"),
        ("[[object]]\nSprite.path = 'lost.png'\n", "lost.png"),
        ("[[object]]\nprefab = 'lost'\n", "lost.toml"),
        ("[[object]]\ngone.Type = {}\n", "gone.Type"),
        ("[[object]]\nparent = 'me'\nname = 'me'\n", "ancestor"),
        ("[[layer]]\nnome = 'a'\n", "`name`"),
    ] {
        let outcome = Game::new(&scene(mistake, ""), &[]).run("check", &[]).exits_with(1);
        assert_mentions(&outcome.stderr, &["main.toml:12002", cause]);
    }
}
