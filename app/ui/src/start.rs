//! Starts the app in the browser.

use leptos::prelude::document;

use crate::deferred;

pub fn start() {
    let is_marked =
        |name| document().document_element().is_some_and(|root| root.has_attribute(name));
    wasm_bindgen_futures::spawn_local(async move {
        if !is_marked("data-note-first") {
            deferred::load().await;
        }
        if is_marked("data-offline") {
            deferred::start_offline().await;
        } else {
            #[cfg(feature = "hydrate")]
            leptos::mount::hydrate_body(crate::App);
        }
    });
}
