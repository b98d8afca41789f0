//! Plugins as WebAssembly modules in the engine's memory: room for them, what they import, and connecting them.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::alloc::{self, Layout};
use std::sync::Arc;

use kumiki::abi::root::FindCapability;
use kumiki_base::{Failure, Result};
use kumiki_sim::Module;
use wasm_bindgen::prelude::*;

use crate::worker;

type Function = unsafe extern "C" fn(*mut u8);

#[link(wasm_import_module = "./linking.js")]
unsafe extern "C" {
    /// Returns whether the call was ended by something other than a panic.
    fn crashes(function: Function, data: *mut u8) -> bool;
    /// Frees the module's memory and its entries in the table of functions.
    safe fn unlink(find: usize);
}

/// Keeps a module linked.
struct Library {
    find: usize,
}

impl Drop for Library {
    fn drop(&mut self) {
        unlink(self.find);
    }
}

/// `find` is the table index that `link` in `linking.js` returned. Each can be connected once.
pub fn connect(find: usize, engine: FindCapability, hash: u32) -> Result<Module> {
    // SAFETY: a function pointer is a table index, and the page put the plugin's entry point at this one. It stays
    // there until the `Library` is dropped.
    unsafe {
        Module::connect(
            std::mem::transmute::<usize, FindCapability>(find),
            engine,
            Arc::new(Library { find }),
            hash.into(),
            false,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kumiki_try(function: Function, data: *mut u8) {
    // SAFETY: the caller vouches for the function and its data.
    unsafe {
        // A job cannot wait with JavaScript on its stack, and the worker catches its trap anyway.
        if worker::is_running_job() {
            function(data);
        } else if crashes(function, data) {
            _ = Failure::new("it ran out of stack, or used memory that does not exist", "", 0).set_last_error();
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kumiki_call(function: Function, data: *mut u8) {
    // SAFETY: these are the arguments of `kumiki_try`.
    unsafe { function(data) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kumiki_alloc(size: usize, align: usize) -> *mut u8 {
    // SAFETY: the caller keeps to the rules of `GlobalAlloc`, here and below.
    unsafe { alloc::alloc(Layout::from_size_align_unchecked(size, align)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kumiki_realloc(block: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8 {
    // SAFETY: as in `kumiki_alloc`.
    unsafe { alloc::realloc(block, Layout::from_size_align_unchecked(size, align), new_size) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kumiki_dealloc(block: *mut u8, size: usize, align: usize) {
    // SAFETY: as in `kumiki_alloc`.
    unsafe { alloc::dealloc(block, Layout::from_size_align_unchecked(size, align)) }
}

/// A plugin that the page has linked, and the file that it came from.
#[wasm_bindgen]
pub struct Linked {
    pub(crate) path: String,
    pub(crate) find: usize,
    pub(crate) hash: u32,
}

#[wasm_bindgen]
impl Linked {
    #[wasm_bindgen(constructor)]
    pub fn new(path: String, find: usize, hash: u32) -> Self {
        Self { path, find, hash }
    }
}
