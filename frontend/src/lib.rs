//! The WASM entry point.

#![cfg(target_arch = "wasm32")]
// As in the UI crate, whose views this hydrates.
#![recursion_limit = "256"]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    knotwork_ui::start();
}
