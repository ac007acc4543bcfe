//! Controls that the admin pages share.

use icondata_lu::{LuEllipsis, LuPlus};
use leptos::prelude::*;

pub use crate::components::{Choice, FormDialog};
use crate::components::{Icon, IconButton, MenuItem, Menus};
use crate::workspace::Workspace;

#[component]
pub fn AddButton(label: &'static str, #[prop(into)] on_use: Callback<()>) -> impl IntoView {
    view! {
        <div>
            <button class="button" on:click=move |_| on_use.run(())>
                <Icon icon=LuPlus />
                {label}
            </button>
        </div>
    }
}

/// Turns on or off the thing that a row names.
#[component]
pub fn RowSwitch(
    name: String,
    is_on: bool,
    #[prop(into)] on_change: Callback<(bool,)>,
) -> impl IntoView {
    view! {
        <span class="toggle">
            <input
                type="checkbox"
                role="switch"
                aria-label=name
                prop:checked=as_stored(is_on)
                on:change=move |event| on_change.run((event_target_checked(&event),))
            />
        </span>
    }
}

#[component]
pub fn RowMenu(items: Vec<MenuItem>) -> impl IntoView {
    let menus = Menus::get();
    view! { <IconButton icon=LuEllipsis label=tr!(app.sidebar.actions) on_click=move |event| menus.open(&event, items.clone()) /> }
}

/// The state of a switch, which springs back when a change is refused.
pub fn as_stored(is_on: bool) -> Signal<bool> {
    let changed = Workspace::get().changed;
    Signal::derive(move || {
        changed.track();
        is_on
    })
}

pub fn badge(is_shown: bool, text: &'static str) -> Option<AnyView> {
    is_shown.then(|| view! { " " <span class="badge">{text}</span> }.into_any())
}

pub fn options<T, const N: usize>(named: [(T, &str); N]) -> Vec<(T, String)> {
    named.into_iter().map(|(value, name)| (value, name.to_owned())).collect()
}

/// What a field holds, unless it is blank.
pub fn filled(field: RwSignal<String>) -> Option<String> {
    Some(field.get_untracked()).filter(|typed| !typed.trim().is_empty())
}
