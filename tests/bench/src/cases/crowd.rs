//! Reloads and snapshots of a world with many objects.

use std::time::Duration;

use kumiki::Field;
use kumiki::value::Value;

use crate::harness::{Harness, artifact, library_name};
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

const PEOPLE: u32 = 10_000;

#[derive(Debug, Default, Field, PartialEq)]
struct Inventory {
    owner: String,
    items: Vec<u32>,
}

struct Crowd {
    harness: Harness,
    people: u32,
    runs_next_build: bool,
}

impl Crowd {
    fn new(people: u32) -> Self {
        Self::with_extras(people, 0)
    }

    fn with_extras(people: u32, extras: u32) -> Self {
        let harness = Harness::new("crowd", &format!("people = {people}, extras = {extras}"));
        Self { harness, people, runs_next_build: false }
    }

    /// Each way, `Health` gains a field and loses one.
    fn switch_build(&mut self) -> Duration {
        self.runs_next_build ^= true;
        let folder = if self.runs_next_build { "examples/" } else { "" };
        self.harness.reload(&artifact(&[folder, &library_name("crowd")].concat()))
    }

    fn assert_intact(&self) {
        let healths: Vec<Value> = self.harness.components("crowd.Health");
        let points = (0..self.people).map(|index| Some(Value::Int(index.into())));
        assert!(healths.iter().map(|health| health.field("points").cloned()).eq(points));
        assert!(healths.iter().all(|health| health.field("armor").is_some() == self.runs_next_build));
        let inventories =
            (0..self.people).map(|index| Inventory { owner: format!("person {index}"), items: vec![index; 4] });
        assert!(
            self.harness
                .components::<Inventory>("crowd.Inventory")
                .into_iter()
                .take(self.people as usize)
                .eq(inventories)
        );
    }
}

pub fn reload() -> Vec<Row> {
    let (mut small, mut large) = (Crowd::new(PEOPLE), Crowd::new(PEOPLE * 10));
    let mut mixed = Crowd::with_extras(PEOPLE / 10, PEOPLE * 10 - PEOPLE / 10);

    let [small_time, large_time, mixed_time] =
        best_times(21, [&mut || small.switch_build(), &mut || large.switch_build(), &mut || mixed.switch_build()]);

    small.assert_intact();
    large.assert_intact();
    mixed.assert_intact();
    vec![
        Row {
            what: "standing still at a reload, 10,000 objects",
            target: Target::Under(FRAME_MILLISECONDS),
            measured: small_time / 1e6,
            unit: " ms",
            detail: "the longest frame; six components each, one changing its fields".to_owned(),
        },
        Row {
            what: "the same with 100,000, against 10,000",
            target: Target::AtMost(12.0),
            measured: large_time / small_time,
            unit: "x",
            detail: format!("{:.1} ms", large_time / 1e6),
        },
        Row {
            what: "the same when 1% have the type that changes",
            target: Target::AtMost(0.1),
            measured: mixed_time / large_time,
            unit: "x",
            detail: format!("{:.1} ms", mixed_time / 1e6),
        },
    ]
}

pub fn snapshot() -> Vec<Row> {
    const NANOSECONDS_BETWEEN_SNAPSHOTS: f64 = 1e9;
    let mut crowd = Crowd::new(PEOPLE);
    let mut snapshot = Vec::new();

    let [best] = best_times(
        200,
        [&mut || {
            crowd.harness.step();
            time(|| snapshot = crowd.harness.game.simulation.snapshot().unwrap())
        }],
    );

    let mut restored = Crowd { people: PEOPLE, ..Crowd::new(0) };
    restored.harness.game.simulation.restore(&snapshot).unwrap();
    restored.assert_intact();
    vec![Row {
        what: "a snapshot a second, 10,000 objects",
        target: Target::Under(2.0),
        measured: 100.0 * best / NANOSECONDS_BETWEEN_SNAPSHOTS,
        unit: "%",
        detail: format!("{:.1} ms for {:.1} MB", best / 1e6, snapshot.len() as f64 / 1e6),
    }]
}
