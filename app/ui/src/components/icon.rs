//! Lucide icons.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

#[component]
pub fn Icon(icon: icondata_core::Icon) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data /> }
}

/// A button that shows only an icon.
#[component]
pub fn IconButton(
    icon: icondata_core::Icon,
    label: &'static str,
    /// Not `on:click`: Leptos keeps a component's first listener when a list is drawn again, so
    /// the button would act on the row that used to be in its place.
    on_click: impl Fn(MouseEvent) + 'static,
) -> impl IntoView {
    icon_button(icon, label, Box::new(on_click))
}

fn icon_button(
    icon: icondata_core::Icon,
    label: &'static str,
    on_click: Box<dyn Fn(MouseEvent)>,
) -> AnyView {
    view! {
        <button type="button" class="icon-button" aria-label=label title=label on:click=on_click>
            <Icon icon />
        </button>
    }
    .into_any()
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
