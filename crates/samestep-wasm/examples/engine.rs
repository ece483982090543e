//! The module for pages that use the engine alone. It is built without the default features.

use samestep_wasm as _;
