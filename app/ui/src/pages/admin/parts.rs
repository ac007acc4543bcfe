//! Controls that the admin pages share.

use icondata_lu::{LuEllipsis, LuPlus};
use leptos::prelude::*;

use crate::api;
use crate::components::{Dialog, Form, Icon, IconButton, MenuItem, Menus, Select};
use crate::workspace::Workspace;

/// A form in a dialog, which closes once `submit` has succeeded.
#[component]
pub fn FormDialog<F: Future<Output = api::Result<()>> + 'static>(
    #[prop(into)] title: String,
    submit: impl Fn() -> F + Send + 'static,
    on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let submit = move || {
        let submitted = submit();
        async move { submitted.await.map(|()| _ = on_close.try_run(())) }
    };
    view! {
        <Dialog title on_close>
            <Form action=tr!(manage.save) submit>{children()}</Form>
        </Dialog>
    }
}

/// A choice with its label on show.
#[component]
pub fn Choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    value: RwSignal<T>,
) -> impl IntoView {
    view! {
        <div class="field">
            <span>{label}</span>
            <Select label options value on_change=move |choice| value.set(choice) />
        </div>
    }
}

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
