//! Going back to a checkpoint, which leaves sleeping coroutines alone.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{CoroutineGame, logged};

#[test]
fn only_the_coroutines_that_have_run_since_are_restored() {
    let mut run = CoroutineGame::new();
    run.direct("start ann hold sleeper 6; start bob hold early 2");
    let checkpoint = run.simulation().checkpoint().unwrap();
    // Bob goes to another table, and his coroutine ends.
    assert_eq!(run.play("remove-dials bob; start ann hold late 9", 2), ["3 early", "dropped early"]);

    run.simulation().rewind(&checkpoint).unwrap();

    assert_eq!(logged(&mut run), ["dropped late"]);
    assert_eq!(run.run(12), ["3 early", "dropped early", "7 sleeper", "dropped sleeper"]);
}

const CUES: &[&str] = &[
    "",
    "start ann wait frames=3 frames=9",
    "start bob wait seconds=0.1 next",
    "start cub wait message message",
    "start director wait listen frames=4 message",
    "start director wait gone=bob",
    "start ann wait join=0",
    "start cub tick a 3",
    "start ann first frames=5 message",
    "stop 0",
    "stop 1",
    "ping-all 1",
    "ping cub 2",
    "active bob false",
    "active bob true",
    "remove-dials ann",
    "remove-actor ann",
    "move ann front",
    "paused back true",
    "paused back false",
    "play",
];

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Each step is a cue, whether a checkpoint follows it, and the checkpoint to go back to after that.
    #[test]
    fn a_rewind_has_the_outcome_of_a_whole_restore(steps in vec((select(CUES), any::<bool>(), 0..24_usize), 1..30)) {
        let [in_place, whole] = [true, false].map(|is_in_place| {
            let (mut run, mut checkpoints, mut log) = (CoroutineGame::new(), Vec::new(), Vec::new());
            for &(cue, is_taken, earlier) in &steps {
                log.extend(run.direct(cue));
                checkpoints.extend(is_taken.then(|| run.simulation().checkpoint().unwrap()));
                match checkpoints.get(earlier) {
                    Some(checkpoint) if is_in_place => run.simulation().rewind(checkpoint).unwrap(),
                    Some(checkpoint) => run.simulation().restore(&checkpoint.encode()).unwrap(),
                    None => {}
                }
            }
            log.extend(run.play("paused back false; destroy bob", 12));
            log.retain(|line| !line.starts_with("dropped") && line != "effect");
            let checkpoint = run.simulation().checkpoint().unwrap().encode();
            assert!(checkpoint == run.simulation().snapshot().unwrap());
            (log, run.dump(), checkpoint)
        });
        prop_assert_eq!(in_place, whole);
    }
}
