//! A processor and a behavior in C++, beside the same in Rust.

use kumiki::Transform;

use crate::harness::Harness;
use crate::peers::{VELOCITY, assert_moved};
use crate::table::Row;
use crate::timing::best_times;

const OBJECTS: usize = 100_000;
const FRAMES: u32 = 500;

pub fn against_rust() -> Vec<Row> {
    let measure = |what, kind: &str| {
        let spawner = format!("{kind} = {OBJECTS}, velocity = {VELOCITY}");
        let [mut cpp, mut rust] = ["motion_cpp", "motion"].map(|plugin| Harness::new(plugin, &spawner));
        let times = best_times(FRAMES, [&mut || cpp.step(), &mut || rust.step()]);
        for side in [cpp, rust] {
            assert_moved(side.components::<Transform>("Transform").iter().map(|it| it.position), OBJECTS, FRAMES);
        }
        Row::against_best(what, 1.1, OBJECTS, times[0], &[("Rust", times[1])])
    };
    vec![measure("a processor in C++, against Rust", "drifters"), measure("a behavior in C++, against Rust", "movers")]
}
