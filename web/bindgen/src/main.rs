//! Turns the compiled bindings into what JavaScript loads: `samestep-bindgen INPUT.wasm DIRECTORY`.
//!
//! It writes the glue, and two modules that the glue can drive: `playground.wasm` with everything,
//! and `samestep_bg.wasm` for the package, without what only the playground calls. That one
//! is a download, so it is also made to compress well.

mod checks;
mod order;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use wasm_bindgen_cli_support::Bindgen;

/// The classes of `crates/samestep-wasm/src/playground`, as they appear in the names of exports.
const PLAYGROUND_CLASSES: [&str; 4] = ["anyreplay", "doctor", "match", "practice"];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, directory] = arguments.as_slice() else {
        return Err("usage: samestep-bindgen INPUT.wasm DIRECTORY".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name("samestep")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate(directory)?;
    let package = directory.join("samestep_bg.wasm");
    fs::copy(&package, directory.join("playground.wasm"))?;

    let bytes = fs::read(&package)?;
    let mut module = walrus::Module::from_buffer(&bytes)?;
    checks::merge(&mut module)?;
    let exports = module.exports.iter().filter(|export| is_for_playground(&export.name));
    for id in exports.map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(id);
    }
    walrus::passes::gc::run(&mut module);
    order::name_by_likeness(&mut module, &bytes);
    Ok(module.emit_wasm_file(package)?)
}

fn is_for_playground(export: &str) -> bool {
    let class = export.trim_start_matches("__wbg_").split('_').next();
    class.is_some_and(|class| PLAYGROUND_CLASSES.contains(&class))
}
