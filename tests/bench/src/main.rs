//! Measures the engine against its targets. Run it by `scripts/bench`, which builds what it loads.

mod cases;
mod counting;
mod stage;
mod table;
mod timing;

use std::process::ExitCode;

use cases::CASES;

fn main() -> ExitCode {
    let filter = std::env::args().nth(1).unwrap_or_default();
    // This executable also stands in for `kumiki`, which saves building that.
    if ["vet-library", "run"].contains(&filter.as_str()) {
        return kumiki_host::main();
    }
    let chosen: Vec<_> = CASES.iter().filter(|(name, _)| name.contains(&filter)).collect();
    if chosen.is_empty() {
        let names: Vec<&str> = CASES.iter().map(|&(name, _)| name).collect();
        eprintln!("usage: scripts/bench [FILTER], with a part of one of these names: {}", names.join(", "));
        return ExitCode::from(2);
    }
    // As in the engine, this thread is one of the pool's.
    rayon::ThreadPoolBuilder::new().num_threads(2).use_current_thread().build_global().expect("the threads start");
    table::print_header();
    for (_, measure) in chosen {
        measure().iter().for_each(table::Row::print);
    }
    ExitCode::SUCCESS
}
