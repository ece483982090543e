//! Turns the compiled bindings into what JavaScript loads:
//! `samestep-bindgen FULL.wasm ENGINE.wasm DIRECTORY`.
//!
//! It writes the glue, and three modules that the glue can drive. `playground.wasm` has everything,
//! `game.wasm` lacks what only the playground calls, and `samestep_bg.wasm` is the engine alone.
//! That one is linked by itself, since strings and trait objects cannot be cut out afterwards.
//! The last two are downloads, so they are also made to compress well.

mod checks;
mod exits;
mod order;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use wasm_bindgen_cli_support::Bindgen;

/// The classes of `crates/samestep-wasm/src/playground`, as they appear in the names of exports.
const PLAYGROUND_CLASSES: [&str; 4] = ["anyreplay", "doctor", "match", "practice"];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [full, engine, directory] = arguments.as_slice() else {
        return Err("usage: samestep-bindgen FULL.wasm ENGINE.wasm DIRECTORY".into());
    };
    let (engine, engine_glue) = bind(engine, directory)?;
    let (full, glue) = bind(full, directory)?;
    let offered = imports(&glue);
    if let Some(import) = imports(&engine_glue).iter().find(|import| !offered.contains(import)) {
        return Err(format!("the engine imports what the full module does not: {import}").into());
    }
    fs::write(directory.join("playground.wasm"), &full)?;
    package(&full, &directory.join("game.wasm"))?;
    package(&engine, &directory.join("samestep_bg.wasm"))
}

/// Writes the glue and its types, and gives the module and the glue.
fn bind(input: &Path, directory: &Path) -> Result<(Vec<u8>, String), Box<dyn Error>> {
    Bindgen::new()
        .input_path(input)
        .out_name("samestep")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate(directory)?;
    let module = fs::read(directory.join("samestep_bg.wasm"))?;
    Ok((module, fs::read_to_string(directory.join("samestep.js"))?))
}

/// The source of each function that a glue gives its module. Some names are only numbers, so two
/// modules might mean different things by one.
fn imports(glue: &str) -> Vec<&str> {
    let functions = glue.split("\n        __wb").skip(1);
    functions.filter_map(|text| Some(text.split_once("\n        }")?.0)).collect()
}

fn package(bytes: &[u8], file: &Path) -> Result<(), Box<dyn Error>> {
    let mut module = walrus::Module::from_buffer(bytes)?;
    checks::merge(&mut module)?;
    let exports = module.exports.iter().filter(|export| is_for_playground(&export.name));
    for id in exports.map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(id);
    }
    walrus::passes::gc::run(&mut module);
    order::name_by_likeness(&mut module, bytes);
    Ok(module.emit_wasm_file(file)?)
}

fn is_for_playground(export: &str) -> bool {
    let class = export.trim_start_matches("__wbg_").split('_').next();
    class.is_some_and(|class| PLAYGROUND_CLASSES.contains(&class))
}
