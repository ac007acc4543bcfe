//! The question before something that cannot be undone.

use leptos::prelude::*;

use super::{Dialog, Form};
use crate::api;

/// Closes once `submit` has succeeded. Its children say what will happen.
#[component]
pub fn Confirm<F: Future<Output = api::Result<()>> + 'static>(
    #[prop(into)] title: String,
    action: &'static str,
    submit: impl Fn() -> F + Send + 'static,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let submit = move || {
        let submitted = submit();
        async move { submitted.await.map(|()| _ = on_close.try_run(())) }
    };
    view! {
        <Dialog title on_close>
            <Form class="danger" action submit>{children()}</Form>
        </Dialog>
    }
}
