//! Small services of the browser. Call them from effects and handlers, never while rendering.
//!
//! Their failures are dropped: each is a convenience that the page works without.

use std::time::Duration;

use js_sys::{Array, Date};
use knotwork_model::time::Timestamp;
pub use knotwork_surface::Listener;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, EventTarget, HtmlElement, Url};

/// Listens until the result is dropped.
pub fn listen<E: JsCast>(
    target: &EventTarget,
    event: &'static str,
    handle: impl Fn(E) + 'static,
) -> Listener {
    Listener::new(target, event, move |event| handle(event.unchecked_into()))
}

/// Handles an event of the window for as long as the calling component lives.
pub fn on_window<E: JsCast>(event: &'static str, handle: impl Fn(E) + Clone + 'static) {
    Effect::new(move |_| listen(&window(), event, handle.clone()));
}

pub fn now() -> Timestamp {
    Timestamp(Date::now() as i64)
}

pub async fn sleep(duration: Duration) {
    let (wake, woken) = futures::channel::oneshot::channel();
    set_timeout(move || _ = wake.send(()), duration);
    _ = woken.await;
}

/// Composes with the browser's Unicode tables, since ours would add a fifth to the download.
pub fn link_key(title: &str) -> String {
    let folded = knotwork_markdown::fold_title(title);
    js_sys::JsString::from(folded).normalize("NFC").into()
}

pub fn origin() -> String {
    location().origin().unwrap_or_default()
}

pub fn matches(media_query: &str) -> bool {
    window().match_media(media_query).ok().flatten().is_some_and(|query| query.matches())
}

/// The value of `name` in an address that ends `#name=value`.
pub fn fragment_value(name: &str) -> Option<String> {
    Some(location().hash().ok()?.strip_prefix(&format!("#{name}="))?.to_owned())
}

/// Loads a page afresh, leaving nothing of this person's in memory.
pub fn load_page(path: &str) {
    _ = location().assign(path);
}

/// Changes the address bar without navigating.
pub fn show_path(path: &str) {
    let url = format!("{path}{}", location().hash().unwrap_or_default());
    _ = window()
        .history()
        .and_then(|history| history.replace_state_with_url(&history.state()?, "", Some(&url)));
}

/// Returns whether it worked. Only secure pages have a clipboard.
pub async fn copy(text: String) -> bool {
    window().is_secure_context()
        && wasm_bindgen_futures::JsFuture::from(window().navigator().clipboard().write_text(&text))
            .await
            .is_ok()
}

pub fn download(name: &str, text: &str) {
    let save = || {
        let blob = Blob::new_with_str_sequence(&Array::of1(&text.into()))?;
        let url = Url::create_object_url_with_blob(&blob)?;
        save_as(name, &url)?;
        Url::revoke_object_url(&url)
    };
    _ = save();
}

/// With no name, the server names the file.
pub fn save_as(name: &str, url: &str) -> Result<(), JsValue> {
    let link: HtmlElement = document().create_element("a")?.unchecked_into();
    link.set_attribute("href", url)?;
    link.set_attribute("download", name)?;
    link.click();
    Ok(())
}

/// A preference of this browser.
pub fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("knotwork.{key}")).ok()?
}

pub fn remember(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(&format!("knotwork.{key}"), value);
    }
}

/// The elements under `root` that match.
pub fn select_all(root: &web_sys::Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(nodes) = root.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.item(index)?.dyn_into().ok()).collect()
}

pub fn has_focus(element: &web_sys::Element) -> bool {
    document().active_element().as_ref() == Some(element)
}

/// Whether a key belongs to an input method. Safari reports the confirming Enter only as 229.
pub fn is_composing(event: &web_sys::KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}
