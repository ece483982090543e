//! The WebAssembly side of the npm package. Its users see only the TypeScript in `web/src`, which
//! documents every call, so nothing here is a promise. On other targets the crate is empty.
#![cfg(target_arch = "wasm32")]

mod clock;
mod convert;
#[cfg(feature = "games")]
mod game;
mod math;
#[cfg(feature = "games")]
mod playground;
mod replay;
mod scene;
mod shape;
mod world;

use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsError>;

/// Without a hook, a panic reaches JavaScript as the single word "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("Samestep {panic}"))));
}

/// In the package, `web/bindgen` calls this in place of the panics that the compiler inserts.
#[wasm_bindgen]
pub fn failed_check() {
    wasm_bindgen::throw_str(
        "Samestep failed an internal check, which is a bug; please report it with a save or replay",
    );
}

/// The engine's [`SIMULATION_VERSION`](samestep::SIMULATION_VERSION).
#[wasm_bindgen]
pub fn simulation_version() -> u32 {
    samestep::SIMULATION_VERSION
}
