//! Whatever coroutines are doing, a reload of the same code, or a save and a load, at any frame gives the world of an
//! undisturbed run.
//!
//! `tests/fixtures/coroutine_programs.rs` runs the programs. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` explore further.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::support::{Game, Session, layer, object, plugin};

const FRAMES: usize = 50;

/// Starting a game and reloading cost far more than a frame does, so each game runs many programs.
const PROGRAMS: usize = 48;

const WAITS: [&str; 11] =
    ["frames", "seconds", "unscaled", "until", "until-charmed", "tween", "tween-charm", "ping", "bell", "gone", "join"];
const STEPS: [&str; 14] = [
    "roll",
    "clock",
    "name",
    "count",
    "bump",
    "read-charm",
    "edit-charm",
    "running",
    "stop",
    "send",
    "ring",
    "patch",
    "play",
    "listen",
];
const OF_MANY: [&str; 5] = ["sequence", "thrice", "choose", "first-of", "all-of"];
const OUTCOMES: [&str; 8] = ["first-a", "first-b", "all", "try", "caught", "start", "finished", "cut-short"];

/// Something between two frames that must change nothing.
#[derive(Clone, Copy, Debug)]
enum Disturbance {
    Reload,
    RemoveAndPutBack,
    LoadInNewProcess,
}

struct Run {
    game: Game,
    session: Session,
    rebuilds: u8,
    /// Commands that earlier processes dropped. The count is a statistic of the process, which no save holds.
    dropped_earlier: u64,
}

impl Run {
    fn start(programs: &[String], seed: u64) -> Self {
        let game = Game::new(&scene(programs), &[&library()]);
        Self { session: game.start_with("run", &["--seed", &seed.to_string()]), game, rebuilds: 0, dropped_earlier: 0 }
    }

    fn suffer(&mut self, disturbance: Disturbance) {
        match disturbance {
            Disturbance::Reload => self.install_other_build(),
            Disturbance::RemoveAndPutBack => {
                self.game.remove("game");
                self.session.rescan();
                self.install_other_build();
            }
            Disturbance::LoadInNewProcess => {
                let file = self.game.path().join("game.save").display().to_string();
                self.session.ok(&format!("save {file}"));
                self.dropped_earlier += self.session.dropped_commands();
                self.session = self.game.start_with("run", &["--load", &file]);
            }
        }
    }

    fn install_other_build(&mut self) {
        let build_number = |session: &mut Session| session.stats()["plugins"][0]["build"].as_u64();
        let before = build_number(&mut self.session);
        self.rebuilds += 1;
        self.game.install_rebuilt(&library(), self.rebuilds);
        self.session.rescan();
        assert!(build_number(&mut self.session) > before, "nothing was reloaded");
    }

    /// The dump, and the counts that it lacks.
    fn world(&mut self) -> Value {
        let (mut world, stats) = (self.session.dump(), self.session.stats());
        for key in ["frame", "coroutines", "effects"] {
            world[key] = stats[key].clone();
        }
        world["dropped_commands"] = (self.dropped_earlier + self.session.dropped_commands()).into();
        world
    }
}

fn library() -> PathBuf {
    plugin("game", "coroutine_programs", &[])
}

fn scene(programs: &[String]) -> String {
    let names: Vec<String> = (0..programs.len()).map(|index| format!("r{index}")).collect();
    let runners = names.iter().zip(programs).zip(["left", "right"].iter().cycle()).map(|((name, program), layer)| {
        object(name, &[&format!("layer = '{layer}'"), &format!("game.Runner.program = '{program}'"), "game.Charm = {}"])
    });
    let layers = ["sky", "left", "right"].map(|name| layer(name, &[]));
    layers.concat() + &object("weather", &[&format!("game.Weather.runners = {names:?}")]) + &runners.collect::<String>()
}

fn program() -> impl Strategy<Value = String> {
    let leaf = (prop_oneof![select(&WAITS), select(&STEPS)], 0..6_u32);
    let leaf = leaf.prop_map(|(word, number)| format!("{word}:{number}"));
    let node = |word: &str, children: Vec<String>| format!("{word}/{} {}", children.len(), children.join(" "));
    let tree = leaf.prop_recursive(4, 40, 3, move |inner| {
        prop_oneof![
            4 => (select(&OF_MANY), vec(inner.clone(), 1..=4)).prop_map(move |(word, children)| node(word, children)),
            3 => (select(&["first", "all"]), vec(inner.clone(), 2)).prop_map(move |(word, pair)| node(word, pair)),
            2 => (select(&["try", "start"]), vec(inner.clone(), 1)).prop_map(move |(word, child)| node(word, child)),
            1 => vec(inner, 2).prop_map(|pair| format!("sequence/3 start/1 {} {} join", pair[0], pair[1])),
        ]
    });
    // A failure ends only its own part, so that journals grow long.
    vec(tree.prop_map(|part| format!("try/1 {part}")), 1..=5).prop_map(move |parts| node("sequence", parts))
}

/// Where two values first differ.
fn difference(path: &str, expected: &Value, found: &Value) -> Option<String> {
    let inner = match (expected, found) {
        _ if expected == found => return None,
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().find_map(|(key, field)| difference(&format!("{path}.{key}"), field, &found[key]))
        }
        (Value::Array(items), Value::Array(_)) => {
            items.iter().enumerate().find_map(|(at, item)| difference(&format!("{path}[{at}]"), item, &found[at]))
        }
        _ => None,
    };
    inner.or_else(|| Some(format!("{path} is {found}, not {expected}")))
}

/// `disturbances` gives what happens before each frame.
fn check(cases: u32, disturbances: impl Strategy<Value = Vec<Option<Disturbance>>>) {
    let mut config = Config { failure_persistence: None, max_shrink_time: 60_000, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(cases.into());
    }
    let seen = RefCell::new(BTreeSet::new());
    let games = (vec(program(), PROGRAMS), (0..1000_u64).no_shrink(), disturbances);
    let result = TestRunner::new(config).run(&games, |(programs, seed, disturbances)| {
        let (mut calm, mut disturbed) = (Run::start(&programs, seed), Run::start(&programs, seed));
        let mut expected = calm.world();
        for (frame, disturbance) in disturbances.into_iter().enumerate() {
            if let Some(disturbance) = disturbance {
                disturbed.suffer(disturbance);
                let moment = format!("after {disturbance:?} at frame {frame}, world");
                prop_assert_eq!(difference(&moment, &expected, &disturbed.world()), None);
                prop_assert_eq!(disturbed.session.all_problems(), []);
            }
            calm.session.step(1);
            disturbed.session.step(1);
            expected = calm.world();
            prop_assert_eq!(
                difference(&format!("after frame {}, world", frame + 1), &expected, &disturbed.world()),
                None
            );

            let trace = expected["resources"]["game.Trace"]["lines"].as_array().unwrap().iter();
            seen.borrow_mut().extend(trace.map(|line| line.as_str().unwrap().split(' ').nth(1).unwrap().to_owned()));
        }
        prop_assert_eq!(calm.session.all_problems(), []);
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));

    // A join leaves its outcome in the trace, not its own word.
    let words = [&WAITS[..], &STEPS, &OF_MANY, &OUTCOMES].concat().into_iter().filter(|&word| word != "join");
    assert_eq!(words.filter(|&word| !seen.borrow().contains(word)).collect::<Vec<_>>(), [""; 0], "these never ran");
}

#[test]
fn reloading_the_same_code_before_every_frame_gives_the_world_of_an_undisturbed_run() {
    check(2, Just(vec![Some(Disturbance::Reload); FRAMES]));
}

#[test]
fn disturbances_at_random_frames_give_the_world_of_an_undisturbed_run() {
    let disturbance = prop_oneof![3 => Just(Disturbance::Reload), 1 => Just(Disturbance::RemoveAndPutBack), 2 => Just(Disturbance::LoadInNewProcess)];
    check(6, vec(proptest::option::weighted(0.15, disturbance), FRAMES));
}
