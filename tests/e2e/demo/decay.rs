//! Looping through title, arena and result. `scripts/decay` runs this with `KUMIKI_LOOPS` set, and shows the figures.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{arena, scene, type_key};
use crate::support::Session;
use crate::support::system::status;

/// Plays one loop to its end, with screenshots if `draws` is set. Returns the counts in each scene, and a time.
fn go_round(session: &mut Session, draws: bool) -> (Vec<Value>, Duration) {
    let mut counts = Vec::new();
    let mut count = |session: &mut Session, expected_scene: &str| {
        assert_eq!(scene(session), expected_scene);
        if draws {
            session.screenshot();
        }
        let stats = session.stats();
        let keys = ["objects", "coroutines", "effects", "sounds", "assets", "gpu_resources"];
        let mut all: Value = keys.into_iter().map(|key| (key, stats[key].clone())).collect();
        all["bodies"] = session.get("-", "physics.Counts.bodies");
        all["colliders"] = session.get("-", "physics.Counts.colliders");
        counts.push(all);
    };
    session.step(2);
    count(session, "title");
    type_key(session, "Enter");
    // This waits for the loader threads, which would otherwise share the cores with the frames being timed.
    session.stats();
    let started = Instant::now();
    session.step(130);
    let time = started.elapsed() / 130;
    session.tap("swing");
    count(session, "arena");
    session.set("player", "combat.Health.points", 1);
    session.set("player", "Transform.position", json!([0, -9, 0]));
    session.step(125);
    count(session, "result");
    type_key(session, "Enter");
    (counts, time)
}

#[test]
fn a_later_loop_holds_no_more_than_the_first() {
    let asked: Option<u32> = std::env::var("KUMIKI_LOOPS").ok().map(|count| count.parse().expect("it is a number"));
    let loops = asked.unwrap_or(4);
    let game = arena();
    let start = || {
        let mut session = game.start();
        session.ok("window 160 90");
        let (counts, _) = go_round(&mut session, true);
        (session, counts)
    };
    let resident = |session: &Session| status(session.process_id(), "VmRSS").unwrap().parse::<i64>().unwrap();
    let (mut session, first) = start();
    let kilobytes = resident(&session);
    (2..loops).for_each(|round| _ = go_round(&mut session, round % 10 == 0));
    assert_eq!(go_round(&mut session, true).0, first);
    session.assert_no_problems();
    let is_counted = |key: &str| first[1][key].as_u64() > Some(0);
    assert!(first[1].as_object().unwrap().keys().all(|key| is_counted(key)), "{}", first[1]);
    if asked.is_none() {
        return;
    }

    let grown = resident(&session) - kilobytes;
    // A fresh game is timed alternately with the old one, so that a slow period affects both.
    let (mut fresh, _) = start();
    let times = (0..40).map(|_| [&mut session, &mut fresh].map(|session| go_round(session, false).1));
    let [old, new] = times.reduce(|best, next| [best[0].min(next[0]), best[1].min(next[1])]).unwrap();
    let ratio = old.div_duration_f64(new);
    println!(
        "after {loops} loops, as after the first:\n  title: {}\n  arena: {}\n  result: {}",
        first[0], first[1], first[2]
    );
    println!(
        "resident memory has grown by {grown} kB; a frame takes {old:.0?}, {ratio:.3} times as long as in a new game"
    );
    assert!(grown < 5000 && ratio < 1.05);
}
