//! Runs a job in a worker, which has its own copy of the engine and of the job's plugin.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::cell::{Cell, OnceCell};
use std::ffi::c_void;
use std::sync::Arc;

use kumiki::abi::extensions::RawRun;
use kumiki::abi::jobs::JobThreads;
use kumiki::abi::{Capability, Sink, Slice, Text};
use kumiki_base::{Context, Failure};
use kumiki_builtins::jobs::OUTPUT_LIMIT;
use kumiki_sim::{Extension, Module};
use wasm_bindgen::prelude::*;

use crate::linking;

// A function that suspends must be imported without a wrapper.
#[link(wasm_import_module = "./mailbox.js")]
unsafe extern "C" {
    #[link_name = "waitForValue"]
    safe fn wait_for_value(seconds: f64);
    #[link_name = "waitForRoom"]
    safe fn wait_for_room();
}

#[wasm_bindgen(raw_module = "./mailbox.js")]
extern "C" {
    /// Returns how many messages the game has yet to take.
    #[wasm_bindgen(js_name = postOutput)]
    fn post_output(message: &str, value: Vec<u8>) -> usize;
    #[wasm_bindgen(js_name = postResult)]
    fn post_result(result: Vec<u8>);
    #[wasm_bindgen(js_name = postEnd)]
    fn post_end(error: Option<String>);
    #[wasm_bindgen(js_name = takeValue)]
    fn take_value() -> Option<Vec<u8>>;
}

thread_local! {
    static PLUGIN: OnceCell<Module> = const { OnceCell::new() };
    static NEXT: Cell<Option<(Arc<Extension>, Vec<u8>)>> = const { Cell::new(None) };
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub fn is_running_job() -> bool {
    IS_RUNNING.get()
}

#[wasm_bindgen(js_name = connectWorker)]
pub fn connect_worker(find: usize) -> Result<(), JsError> {
    let module = linking::connect(find, find_capability, 0).map_err(crate::game::to_js)?;
    PLUGIN.with(|plugin| _ = plugin.set(module));
    Ok(())
}

/// Chooses what `kumiki_run_job` runs.
#[wasm_bindgen(js_name = prepareJob)]
pub fn prepare_job(name: &str, encoded: Vec<u8>) -> Result<(), JsError> {
    let job = PLUGIN.with(|plugin| plugin.get()?.extensions.iter().find(|it| it.info.name == name).cloned());
    NEXT.set(Some((job.context("its plugin has no such job").map_err(crate::game::to_js)?, encoded)));
    Ok(())
}

/// Where and why the job panicked.
#[wasm_bindgen(js_name = takePanic)]
pub fn take_panic() -> Option<String> {
    Some(Failure::take()).filter(|failure| !failure.location.is_empty()).map(|failure| failure.to_string())
}

/// Exported without a wrapper, so that it can suspend.
#[unsafe(no_mangle)]
extern "C" fn kumiki_run_job() {
    let Some((job, encoded)) = NEXT.take() else { return };
    IS_RUNNING.set(true);
    // SAFETY: the functions below ignore the pointer.
    let outcome = unsafe { job.run(&(), &encoded) };
    post_end(outcome.err().map(|error| error.to_string()));
}

unsafe extern "C" fn find_capability(name: *const u8, name_len: usize) -> *const c_void {
    static TABLE: JobThreads = JobThreads { is_cancelled, send, receive, finish };
    // SAFETY: the plugin passes a name of this length.
    unsafe {
        match std::slice::from_raw_parts(name, name_len) == JobThreads::ID.as_bytes() {
            true => (&raw const TABLE).cast(),
            false => kumiki_builtins::find_capability(name, name_len),
        }
    }
}

/// The worker of a cancelled job is terminated.
extern "C" fn is_cancelled(_: *const RawRun) -> bool {
    false
}

extern "C" fn send(_: *const RawRun, message: Text<'_>, value: Slice<'_, u8>) {
    if post_output(message.get(), value.get().to_vec()) >= OUTPUT_LIMIT {
        wait_for_room();
    }
}

extern "C" fn receive(_: *const RawRun, seconds: f64, mut out: Sink<'_>) {
    wait_for_value(seconds);
    out.append(&take_value().unwrap_or_default());
}

extern "C" fn finish(_: *const RawRun, result: Slice<'_, u8>) {
    post_result(result.get().to_vec());
}
