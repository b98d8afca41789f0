//! The game's end of a job that runs in a worker.

use std::sync::Arc;

use kumiki_base::diagnostic;
use kumiki_builtins::jobs::JobLink;
use kumiki_sim::Extension;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./jobs.js")]
extern "C" {
    #[wasm_bindgen(js_name = startJob)]
    fn start_job(plugin: &str, name: &str, arguments: Vec<u8>, job: Job);
}

pub fn start(extension: Arc<Extension>, arguments: Vec<u8>, link: JobLink) {
    start_job(extension.plugin(), &extension.info.name, arguments, Job { link, description: extension.description() });
}

#[wasm_bindgen]
pub struct Job {
    link: JobLink,
    description: &'static str,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(js_name = isCancelled)]
    pub fn is_cancelled(&self) -> bool {
        self.link.is_cancelled()
    }

    #[wasm_bindgen(js_name = hasRoom)]
    pub fn has_room(&self) -> bool {
        self.link.has_room()
    }

    pub fn send(&self, message: &str, value: &[u8]) {
        self.link.send(message, value);
    }

    pub fn receive(&self) -> Option<Vec<u8>> {
        self.link.try_receive()
    }

    #[wasm_bindgen(js_name = setResult)]
    pub fn set_result(&self, result: &[u8]) {
        self.link.set_result(result);
    }

    /// `error` is a whole message, and `trap` goes after the job's name.
    pub fn end(self, error: Option<String>, trap: Option<String>) {
        let error = error.or(trap.map(|trap| format!("{} {trap}", self.description)));
        self.link.end(error.map_or(Ok(()), |error| Err(diagnostic!("{error}"))));
    }
}
