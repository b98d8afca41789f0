//! `kumiki-web-bindgen MODULE FOLDER` writes `engine.js`, its types and `engine_bg.wasm`.
//!
//! It is built beside the engine for browsers, from the same lock file, because both need the same wasm-bindgen.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: kumiki-web-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    // Plugins import the table of functions and the stack pointer.
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).keep_lld_exports(true);
    Ok(bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?)
}
