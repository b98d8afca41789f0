//! Measures the engine against its targets. Run it by `scripts/bench`, which builds what it loads.

mod cases;
mod chart;
mod counting;
mod harness;
mod peers;
mod table;
mod timing;

use std::process::ExitCode;

use cases::{AGAINST_BEVY, CASES};
use table::Row;

fn main() -> ExitCode {
    let filter = std::env::args().nth(1).unwrap_or_default();
    // This executable also stands in for `kumiki`, which saves building that.
    if ["vet-library", "run", "new", "dev", "edit", "pack", "check"].contains(&filter.as_str()) {
        return kumiki_host::main();
    }
    if filter == "draw" {
        return cases::bevy::draw(std::env::args().nth(2).and_then(|it| it.parse().ok()).expect("a number of frames"));
    }
    let cases = if filter.starts_with("bevy") { AGAINST_BEVY } else { CASES };
    let filters: Vec<String> = std::env::args().skip(2).chain([filter]).collect();
    let chosen: Vec<_> = cases.iter().filter(|(name, _)| filters.iter().any(|filter| name.contains(filter))).collect();
    if chosen.is_empty() {
        let names: Vec<&str> = CASES.iter().map(|&(name, _)| name).collect();
        eprintln!("usage: scripts/bench [FILTER]..., each a part of one of these names: {}", names.join(", "));
        return ExitCode::from(2);
    }
    start_threads();
    table::print_header();
    let rows: Vec<Row> = chosen.into_iter().flat_map(|(_, measure)| measure()).inspect(Row::print).collect();
    let chart = harness::artifact("performance.svg");
    std::fs::write(&chart, chart::draw(&rows)).expect("the chart can be written");
    println!("The chart is {}", chart.display());
    ExitCode::SUCCESS
}

fn start_threads() {
    // As in the engine, this thread is one of the pool's.
    rayon::ThreadPoolBuilder::new().num_threads(2).use_current_thread().build_global().expect("the threads start");
}
