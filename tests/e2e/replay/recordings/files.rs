//! Recordings that are cut, damaged or no recordings at all.

use std::fs;

use super::*;
use crate::support::assert_mentions;

#[cfg(target_os = "linux")]
#[test]
fn a_killed_game_leaves_every_frame() {
    let game = game();
    let mut session = game.start_with("run", &["--record", &file(&game, "run.rec")]);
    play(&mut session, "press D; step 47");
    let world = session.dump();
    crate::support::system::signal("KILL", session.process_id());
    session.finish();
    let mut session = replay(&game, &[]);
    assert_eq!(session.dump(), world);
    assert_mentions(&session.problem("replay-doubt").message, &["cut short", "47 frames"]);
    assert!(session.finish().success());
}

#[test]
fn a_cut_tail_is_played_and_anything_else_that_is_wrong_is_refused() {
    let game = game();
    record(&game, "run", &[], "press D; step 300");
    let whole = fs::read(file(&game, "run.rec")).unwrap();
    let outcome = |bytes: &[u8]| {
        game.write("run.rec", bytes);
        game.run("run", &["--headless", "--replay", &file(&game, "run.rec")])
    };
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x40;
        bytes
    };
    assert_mentions(&outcome(&whole[..whole.len() - 999]).success().stderr, &["cut short", "all as recorded"]);
    for (bytes, cause) in [
        (whole[..100].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        (b"name = 'Test'\n".to_vec(), "not a Kumiki recording"),
        (flipped(8), "format version 66"),
        // The size of the first record, which must not pass for a cut.
        (flipped(14), "damaged"),
        (flipped(whole.len() / 2), "damaged"),
        (flipped(whole.len() - 1), "damaged"),
    ] {
        assert_mentions(&outcome(&bytes).exits_with(1).stderr, &["run.rec: cannot replay", cause]);
    }
    let into_folder = game.run("run", &["--headless", "--frames", "1", "--record", &file(&game, "assets")]);
    assert_mentions(&into_folder.exits_with(1).stderr, &["cannot record", "not a file"]);
}

#[test]
fn a_recording_never_takes_the_place_of_another_file() {
    let game = game();
    let record =
        |name: &str, frames: &str| game.run("run", &["--headless", "--frames", frames, "--record", &file(&game, name)]);
    assert_mentions(&record("kumiki.toml", "1").exits_with(1).stderr, &["cannot record", "not a recording"]);
    record("run.rec", "7").success();
    let first = fs::read(file(&game, "run.rec")).unwrap();
    record("run.rec", "1").success();
    assert_eq!(fs::read(file(&game, "run.rec.previous")).unwrap(), first);
}
