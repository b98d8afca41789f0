//! Taking samples on a machine that does other things too.

use std::time::{Duration, Instant};

/// A contender's first run in a series refills the caches that the other contenders have evicted.
const RUNS_PER_TURN: u32 = 4;

pub const FRAME_MILLISECONDS: f64 = 1000.0 / 60.0;

/// The best time of each contender, in nanoseconds. Their runs are interleaved, so a slow period affects them all.
pub fn best_times<const N: usize>(runs: u32, mut contenders: [&mut dyn FnMut() -> Duration; N]) -> [f64; N] {
    let mut best = [Duration::MAX; N];
    for done in (0..runs).step_by(RUNS_PER_TURN as usize) {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            for _ in 0..RUNS_PER_TURN.min(runs - done) {
                *best = contender().min(*best);
            }
        }
    }
    best.map(|time| time.as_nanos() as f64)
}

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
