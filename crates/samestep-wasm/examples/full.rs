//! The module with everything, from which `web/bindgen` cuts those for games and the playground.

use samestep_wasm as _;
