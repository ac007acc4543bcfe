//! Modal dialogs. One is open for as long as it is rendered.

use icondata_lu::LuX;
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::{Field, Form, IconButton};
use crate::api;

#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<leptos::html::Dialog>::new();
    dialog.on_load(|dialog| _ = dialog.show_modal());
    let close = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
    let close_from_backdrop = move |event: MouseEvent| {
        if event.target() == event.current_target() {
            close();
        }
    };
    view! {
        <dialog
            class=format!("dialog {class}")
            node_ref=dialog
            aria-label=title.clone()
            on:close=move |_: web_sys::Event| _ = on_close.try_run(())
            on:mousedown=close_from_backdrop
        >
            <div class="dialog-body">
                <h2>{title.clone()}</h2>
                {children()}
                <IconButton icon=LuX label=tr!(app.close) on_click=move |_| close() />
            </div>
        </dialog>
    }
}

/// Asks for one line of text, and closes once `submit` has taken it.
#[component]
pub fn Prompt<F: Future<Output = api::Result<()>> + 'static>(
    title: &'static str,
    label: &'static str,
    action: &'static str,
    #[prop(optional)] initial: String,
    submit: impl Fn(String) -> F + Send + 'static,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let value = RwSignal::new(initial);
    let submit = move || submit(value.get_untracked());
    view! { <FormDialog title action submit on_close><Field label value /></FormDialog> }
}

/// The question before something that cannot be undone. Its children say what will happen.
#[component]
pub fn Confirm<F: Future<Output = api::Result<()>> + 'static>(
    #[prop(into)] title: String,
    action: &'static str,
    submit: impl Fn() -> F + Send + 'static,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    view! { <FormDialog title action class="danger" submit on_close>{children()}</FormDialog> }
}

/// A form in a dialog, which closes once `submit` has succeeded.
#[component]
pub fn FormDialog<F: Future<Output = api::Result<()>> + 'static>(
    #[prop(into)] title: String,
    #[prop(default = tr!(manage.save))] action: &'static str,
    #[prop(optional)] class: &'static str,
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
            <Form action class submit>{children()}</Form>
        </Dialog>
    }
}
