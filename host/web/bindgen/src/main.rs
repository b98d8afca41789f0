//! `kumiki-web-bindgen MODULE FOLDER` writes `engine.js`, its types and `engine.wasm.gz`.
//!
//! It is built beside the engine for browsers, from the same lock file, because both need the same wasm-bindgen.

use std::error::Error;
use std::fs::{self, File};
use std::num::NonZero;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;
use zopfli::{Format, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: kumiki-web-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    // Plugins import the table of functions and the stack pointer.
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).keep_lld_exports(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?;

    // Zopfli's gzip is 3% smaller than the usual one. More iterations gain little.
    let (bound, packed) = (Path::new(folder).join("engine_bg.wasm"), Path::new(folder).join("engine.wasm.gz"));
    let (options, mut bytes) = (Options { iteration_count: NonZero::<u64>::MIN, ..Options::default() }, Vec::new());
    zopfli::compress(options, Format::Gzip, File::open(&bound)?, &mut bytes)?;
    fs::write(packed, bytes)?;
    Ok(fs::remove_file(bound)?)
}
