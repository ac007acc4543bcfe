//! The browser's notifications. Where it has none, or they are not allowed, nothing happens.

use js_sys::{Object, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

// Bound here because web-sys has no way to call these where they may be missing.
#[wasm_bindgen]
extern "C" {
    type Notification;

    #[wasm_bindgen(constructor, catch)]
    fn new(title: &str, options: &Object) -> Result<Notification, JsValue>;

    #[wasm_bindgen(static_method_of = Notification, js_name = requestPermission, catch)]
    fn request_permission() -> Result<Promise, JsValue>;

    #[wasm_bindgen(static_method_of = Notification, getter, catch)]
    fn permission() -> Result<String, JsValue>;

    #[wasm_bindgen(method, setter)]
    fn set_onclick(this: &Notification, handle: &JsValue);
}

pub fn is_undecided() -> bool {
    Notification::permission().is_ok_and(|permission| permission == "default")
}

pub async fn ask_permission() {
    if let Some(Ok(answer)) = is_undecided().then(Notification::request_permission) {
        _ = JsFuture::from(answer).await;
    }
}

/// Of several tabs' notifications with one `tag`, the browser shows one.
pub fn show(title: &str, tag: &str, open: impl FnOnce() + 'static) -> Option<()> {
    let options = Object::new();
    Reflect::set(&options, &"tag".into(), &tag.into()).ok()?;
    Reflect::set(&options, &"body".into(), &tr!(threads.reminders.reminder).into()).ok()?;
    Notification::new(title, &options).ok()?.set_onclick(&Closure::once_into_js(move || {
        _ = window().focus();
        open();
    }));
    Some(())
}
