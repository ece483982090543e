//! `samestep/game`: rules in JavaScript, on the match layer that Rust games use.

mod failure;
mod local;
mod log;
mod numbers;
mod options;
mod peer;
mod relay;
mod script;
mod sync_test;

use std::cell::{Ref, RefCell, RefMut};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::Result;

fn bytes(bytes: &[u8]) -> JsValue {
    Uint8Array::from(bytes).into()
}

/// The rules run within a borrow of whatever runs them, and may try to call it.
fn borrow<T>(cell: &RefCell<T>) -> Result<Ref<'_, T>> {
    cell.try_borrow().map_err(|_| in_tick())
}

fn borrow_mut<T>(cell: &RefCell<T>) -> Result<RefMut<'_, T>> {
    cell.try_borrow_mut().map_err(|_| in_tick())
}

fn in_tick() -> JsError {
    JsError::new("the game is in a tick; its rules must use only what they are given")
}
