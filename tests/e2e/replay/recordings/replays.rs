//! A replay reproduces every external input of a run.

use std::fs;

use super::*;
use crate::support::assert_mentions;

#[test]
fn a_replay_needs_neither_the_settings_nor_the_saves_nor_the_profile_and_writes_none() {
    let game = game();
    let (profile, save) = (file(&game, "profile"), file(&game, "start.save"));
    let mut earlier = game.start_with("run", &["--profile", &profile, "--seed", "7"]);
    play(&mut earlier, &format!("press Space; step 20; press S; step 5; save {save}"));
    earlier.finish();
    let lines = format!(
        "press D; step 9; press L; step 3; press Space; release Space; press Space; window 640 480; step 4; \
        set hopper hopper.Hopper.bonus 5; step 2; load {save}; press S; step 70; scene main; step 3; \
        set hopper hopper.Hopper.bonus 9; problem save-failed"
    );
    let world = record(&game, "run", &["--profile", &profile, "--load", &save], &lines);
    assert_eq!(world["resources"]["hopper.Record"]["hops"], 3);
    fs::remove_dir_all(&profile).unwrap();
    fs::remove_file(&save).unwrap();
    game.write("kumiki.toml", "name = 'Test'\nscene = 'main'\nframe_rate = 30\n[actions]\nwalk = ['A']\n");

    let mut session = game.start_with("run", &["--replay", &file(&game, "run.rec"), "--profile", &profile]);
    play(&mut session, "step 5; press X; step 100000; problem save-failed");
    assert_eq!(session.dump(), world);
    assert!(session.problems("replay-doubt").is_empty());
    assert!(session.finish().success(), "{}", session.stderr());
    assert_mentions(&session.stderr(), &["replayed 91 frames, all as recorded"]);
    assert!(!fs::exists(&profile).unwrap());
}

#[test]
fn rewinds_loops_reloads_and_edited_files_are_part_of_a_recording() {
    let game = game();
    let mut session = game.start_with("dev", &["--record", &file(&game, "run.rec")]);
    play(&mut session, "press D; step 30; rewind 12; release D; step 5; loop 10 20; step 25; loop off; step 3");
    game.write_scene("main", &HOPPER.replace("Hopper = {}", "Hopper.bonus = 3"));
    game.write("kumiki.toml", SETTINGS.replace("'D'", "'A'"));
    game.install_rebuilt(&hopper(&[]), 1);
    play(&mut session, "rescan; press A; step 10; rewind 2");
    session.expect("hopper", "hopper.Hopper.walked", 15 + 8 * 4);
    let world = session.dump();
    session.finish();
    let mut session = replay(&game, &[]);
    assert_eq!(session.dump(), world);
    assert_mentions(&session.error("set hopper hopper.Hopper.bonus 1"), &["a replay cannot be changed"]);
    assert!(session.problems("replay-differs").is_empty());
    assert_mentions(&session.stderr(), &["these assets are not", "scenes/main.toml"]);
}

#[test]
fn other_code_is_named_with_the_first_frame_and_the_type_that_differ() {
    let game = game();
    record(&game, "run", &[], "step 41; press D; step 30");
    game.install(&hopper(&["faster"]));
    let outcome = game.run("run", &["--headless", "--replay", &file(&game, "run.rec")]).exits_with(1);
    assert_mentions(&outcome.stderr, &["libraries are not", "first differs at frame 42, in `hopper.Hopper`\n"]);
}

#[test]
fn a_replay_leads_into_the_crash() {
    for subcommand in ["run", "dev"] {
        let (game, script) = (game(), "press D\nstep 75\npress X\nstep 1\nrelease X\nstep 5\n");
        let (recording, script) = (file(&game, "run.rec"), game.write("script", script).display().to_string());
        let first = game.run(subcommand, &["--headless", "--record", &recording, "--script", &script]);
        assert_mentions(&first.stderr, &["plugin-crashed"]);
        let mut session = game.start_with(subcommand, &["--replay", &recording]);
        session.step(75);
        session.expect("hopper", "hopper.Hopper.walked", 75);
        assert_eq!(session.problems("replay-doubt").len(), usize::from(subcommand == "run"));
        session.send("step 1");
        assert!(!session.finish().success());
        assert_mentions(&session.stderr(), &["plugin-crashed", "abort"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_replays_what_was_recorded_without_one() {
    use crate::support::{Display, run};

    let (game, display) = (game(), Display::start());
    game.write("kumiki.toml", format!("{SETTINGS}[window]\nwidth = 160\nheight = 90\n"));
    record(&game, "run", &[], "press D; step 10; window 200 100; step 10");
    let outcome = run(display.attach(&mut game.command("run", &["--replay", &file(&game, "run.rec")]))).success();
    assert_mentions(&outcome.stderr, &["replayed 20 frames, all as recorded"]);
}
