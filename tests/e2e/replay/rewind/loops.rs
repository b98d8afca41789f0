//! Looping over a range of frames.

use super::*;

/// Frames 10 to 40, in 20 of which the hopper walks, and in one of which it hops.
fn looping(game: &Game) -> Session {
    let mut session = dev(game);
    play(&mut session, "step 15; press D; press Space; release Space; step 20; release D; step 15; loop 10 40");
    session.take_log();
    session
}

#[test]
fn a_loop_replays_the_recorded_input_and_after_a_reload_does_so_in_the_new_code() {
    let game = game();
    let mut session = looping(&game);
    play(&mut session, "press D; step 30");
    let world = session.dump();
    session.expect("hopper", WALKED, 20);
    assert_eq!((session.step(60), session.dump()), (40, world));
    session.step(7);
    game.install(&hopper(&["faster"]));
    session.rescan();
    for _ in 0..2 {
        assert_eq!(session.step(30), 40);
        session.expect("hopper", WALKED, 40);
    }
    assert_eq!(session.take_log(), ["[hopper] hop 1"], "only the first lap in new code is heard");
    play(&mut session, "loop off; step 5");
    session.expect("hopper", WALKED, 50);
    assert_mentions(&session.error("loop 20 999"), &["frames 0 to 45"]);
    assert_mentions(&session.error("loop 20 20"), &["must end after it starts"]);
}

#[test]
fn a_value_that_is_set_or_saved_in_the_scene_lasts_for_every_iteration() {
    let game = game();
    let mut session = looping(&game);
    play(&mut session, "step 28; set hopper hopper.Hopper.bonus 1; step 62");
    session.expect("hopper", WALKED, 40);
    game.write_scene("main", &HOPPER.replace("Hopper = {}", "Hopper.bonus = 4"));
    play(&mut session, "rescan; step 60");
    session.expect("hopper", WALKED, 100);
}
