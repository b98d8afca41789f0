//! Effects on one thread and on two, beside C++20 generators.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::harness::{Harness, artifact};
use crate::table::{Row, Target};
use crate::timing::best_times;

const SPARKS: usize = 100_000;
const FRAMES: u32 = 2000;

pub fn sparks() -> Vec<Row> {
    let [mut serial, mut parallel] = [(); 2].map(|()| Harness::new("routines", &format!("sparks = {SPARKS}")));
    parallel.game.simulation.set_parallel(true);
    let mut peer = Generators::start();

    let times = best_times(FRAMES, [&mut || serial.step(), &mut || parallel.step(), &mut || peer.step()]);

    let expected = peer.ask("sum");
    for harness in [&serial, &parallel] {
        assert!((sum_of_draws(harness) / expected - 1.0).abs() < 1e-6, "the draws differ from the peer's");
    }
    let [serial, parallel, peer] = times.map(|time| time / SPARKS as f64);
    vec![
        Row {
            what: "effects, against C++20 generators",
            target: Target::AtMost(1.25),
            measured: serial / peer,
            unit: "x",
            detail: format!("{serial:.2} ns an effect; C++ {peer:.2}"),
        },
        Row {
            what: "effects, speed on two threads against one",
            target: Target::AtLeast(1.8),
            measured: serial / parallel,
            unit: "x",
            detail: format!("{parallel:.2} ns an effect"),
        },
    ]
}

fn sum_of_draws(harness: &Harness) -> f64 {
    harness.assert_no_problems();
    let simulation = &harness.game.simulation;
    let draws = simulation.effect_draws(simulation.world().layers.order()[0]).flatten();
    draws.map(|draw| f64::from(draw.transform().position.element_sum() + draw.color().a)).sum()
}

/// `peers/sparks.cpp`, which times itself.
struct Generators {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Generators {
    fn start() -> Self {
        let mut command = Command::new(artifact("sparks"));
        command.arg(SPARKS.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().expect("scripts/bench has built the C++ peer");
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn step(&mut self) -> Duration {
        Duration::from_nanos(self.ask("frame") as u64)
    }

    fn ask(&mut self, line: &str) -> f64 {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        answer.trim().parse().unwrap()
    }
}

impl Drop for Generators {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}
