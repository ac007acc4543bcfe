//! Lucide icons.

use leptos::prelude::*;

#[component]
pub fn Icon(icon: icondata_core::Icon) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data /> }
}

/// A button that shows only an icon. Give it `on:click`.
#[component]
pub fn IconButton(icon: icondata_core::Icon, label: &'static str) -> impl IntoView {
    view! {
        <button type="button" class="icon-button" aria-label=label title=label>
            <Icon icon />
        </button>
    }
}

#[component]
pub fn Logo() -> impl IntoView {
    view! {
        <span class="logo">
            <span aria-hidden="true" inner_html=include_str!("../../../../public/icon.svg") />
            "Knotwork"
        </span>
    }
}
