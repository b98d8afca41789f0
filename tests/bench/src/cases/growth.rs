//! Whether costs grow in step with the work, at ten times the size.

use std::time::Duration;

use kumiki::Field;

use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::best_times;

/// Above 10, because ten times the data spills out of a cache level. A quadratic cost would give 100.
const LIMIT: f64 = 15.0;
const CYCLES: u32 = 12;

#[derive(Default, Field)]
struct Tally {
    height: f64,
    dying: u64,
}

/// Times two games, of which one has ten times the work, over cycles of `frames` frames.
fn compare(what: &'static str, frames: u32, [small, large]: &mut [Harness; 2]) -> Row {
    let cycle = |harness: &mut Harness| (0..frames).map(|_| harness.step()).sum::<Duration>();
    let [small, large] = best_times(CYCLES, [&mut || cycle(small), &mut || cycle(large)]);
    let detail = format!("{:.2} ms; a tenth of it {:.3}", large / 1e6, small / 1e6);
    Row { what, target: Target::AtMost(LIMIT), measured: large / small, unit: "x", detail }
}

pub fn shapes() -> Vec<Row> {
    let measure = |what: &'static str, shape: &str, count: u64, height: fn(u64) -> u64| {
        let counts = [count / 10, count];
        let mut harnesses = counts.map(|count| Harness::new("family", &format!("count = {count}, shape = {shape:?}")));
        let row = compare(what, 5, &mut harnesses);
        for (harness, count) in harnesses.iter().zip(counts) {
            let Tally { height: measured, dying } = harness.resource("family.Tally");
            assert_eq!((measured as u64, dying), (height(count) * u64::from(CYCLES), count * u64::from(CYCLES)));
            assert_eq!(harness.count("family.Member"), 0);
        }
        row
    };
    vec![
        measure("growth to 100,000 destroyed from the front", "row", 100_000, |count| count),
        measure("growth to one parent of 100,000", "brood", 100_000, |count| 2 * count - 1),
        measure("growth to a chain 10,000 deep", "chain", 10_000, |count| count * (count + 1) / 2),
    ]
}

pub fn commands() -> Vec<Row> {
    let counts = [100_000, 1_000_000];
    let mut churning = counts.map(|count| Harness::new("churn", &format!("count = {count}")));
    let churn = compare("growth to 1,000,000 spawn, add, remove, destroy", 4, &mut churning);
    for (mut harness, count) in churning.into_iter().zip(counts) {
        assert_eq!(harness.count("churn.Health"), 0);
        harness.step();
        assert_eq!(harness.count("churn.Health"), count);
    }
    let archer = |count: usize| format!("[[object]]\narcher.Spawner = {{ count = {count}, stride = 1 }}\n");
    let mut sending = counts.map(|count| Harness::with_plugins("archer", &["quarry"], &archer(count)));
    let messages = compare("growth to 1,000,000 messages", 1, &mut sending);
    for harness in sending {
        assert!(harness.game.simulation.plugins().iter().all(|plugin| plugin.dropped_commands == 0));
        harness.assert_no_problems();
    }
    vec![churn, messages]
}

pub fn plugins() -> Vec<Row> {
    let herds = |count: usize| {
        let names: Vec<String> = (0..count).map(|number| format!("herd_{number:02}")).collect();
        let herd =
            |name: &String| format!("[[object]]\nTransform = {{}}\n{name}.Walker.velocity = [1, 0, 0]\n").repeat(10);
        let others: Vec<&str> = names[1..].iter().map(String::as_str).collect();
        Harness::with_plugins("herd_00", &others, &names.iter().map(herd).collect::<String>())
    };
    let mut harnesses = [10, 100].map(herds);
    let row = compare("growth to 100 plugins, in 600 frames", 600, &mut harnesses);
    for (harness, count) in harnesses.iter().zip([100, 1000]) {
        let transforms = harness.components::<kumiki::Transform>("Transform");
        assert_eq!(transforms.iter().filter(|it| it.position.x > 100.0).count(), count);
    }
    vec![row]
}
