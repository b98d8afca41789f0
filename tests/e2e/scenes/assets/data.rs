//! A plugin's own TOML files.

use serde_json::json;

use crate::scenes::prefabs::workshop;
use crate::support::assert_mentions;

#[test]
fn a_data_file_is_there_in_the_first_frame_and_follows_its_edits() {
    let game = workshop("");
    game.write("assets/data/prices.toml", "\u{feff}title = 'Sale'\r\nfactor = 2\r\nitems = [['hat', 3]]\r\n");
    let mut session = game.start();
    session.set("-", "shop.Desk.file", "data\\prices.toml");
    session.step(1);
    session.expect("-", "shop.Desk.prices", json!({"title": "Sale", "factor": 2, "items": [["hat", 3]]}));
    session.expect("-", "shop.Desk.file", "data/prices.toml");
    game.write("assets/data/prices.toml", "factor = 0.5");
    session.rescan();
    session.step(1);
    session.expect("-", "shop.Desk.prices", json!({"title": "", "factor": 0.5, "items": []}));
    session.assert_no_problems();
}

#[test]
fn a_data_file_with_a_mistake_gives_one_message_and_its_last_good_version() {
    let game = workshop("");
    let mut session = game.start();
    session.set("-", "shop.Desk.file", "prices.toml");
    session.step(100);
    assert_mentions(&session.problem("asset-error").message, &["prices.toml", "no such file"]);
    game.write("assets/prices.toml", "factor = 2");
    session.rescan();
    session.step(1);
    for (count, (text, cause)) in
        (2..).zip([("factor = 3\ntitel = ''", "did you mean `title`"), ("\nfactor =", "TOML")])
    {
        game.write("assets/prices.toml", text);
        session.rescan();
        session.step(100);
        session.expect("-", "shop.Desk.prices.factor", 2);
        let problems = session.all_problems();
        assert_eq!((problems.len(), problems[count - 1].count), (count, 1), "{problems:?}");
        assert_mentions(&problems[count - 1].message, &["prices.toml:2", cause]);
    }
}

#[test]
fn the_last_good_version_outlasts_a_time_without_use() {
    let game = workshop("");
    game.write("assets/prices.toml", "factor = 2");
    let mut session = game.start();
    for (file, frames) in [("prices.toml", 1), ("", 800)] {
        session.set("-", "shop.Desk.file", file);
        session.step(frames);
    }
    game.write("assets/prices.toml", "factor = [");
    session.set("-", "shop.Desk", json!({"file": "prices.toml", "prices": {"factor": 0}}));
    session.step(1);
    session.expect("-", "shop.Desk.prices.factor", 2);
}
