//! The browser tab's title.

use leptos::prelude::*;
use leptos::text_prop::TextProp;

#[component]
pub fn Title(#[prop(into)] text: TextProp) -> impl IntoView {
    // The server writes the title after the render, when a signal may resolve in another
    // request's arena. So it is read now.
    let text = if cfg!(feature = "ssr") { text.get().to_string().into() } else { text };
    view! { <leptos_meta::Title text /> }
}
