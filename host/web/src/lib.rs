//! The engine in a browser: what `native` and `runtime` are on a desktop.
//!
//! The scripts in `page/` own all that is asynchronous, and call in here. They run one copy of this module for the
//! game, and one in each worker for a job.
#![cfg(target_family = "wasm")]

mod files;
mod game;
mod input;
mod jobs;
mod linking;
mod log;
mod screen;
mod sound;
mod worker;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    log::start();
    kumiki_base::files::fs::mount(&files::PageFiles);
    kumiki_builtins::jobs::run_jobs_with(jobs::start);
}
