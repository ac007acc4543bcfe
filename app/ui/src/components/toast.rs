//! Short messages at the foot of the window.

use std::sync::Arc;

use icondata_lu::LuX;
use knotwork_model::time::SECOND;
use leptos::prelude::*;

use super::IconButton;

#[derive(Clone, Copy)]
pub struct Toasts {
    shown: RwSignal<Vec<(u32, Toast)>>,
    last_id: StoredValue<u32>,
}

type Action = (&'static str, Arc<dyn Fn() + Send + Sync>);

#[derive(Clone)]
struct Toast {
    message: String,
    is_error: bool,
    action: Option<Action>,
}

impl Toasts {
    pub(crate) fn provide() -> Self {
        let toasts = Self { shown: RwSignal::default(), last_id: StoredValue::new(0) };
        provide_context(toasts);
        toasts
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn say(self, message: impl Into<String>) {
        self.flash(Toast { message: message.into(), is_error: false, action: None });
    }

    pub fn error(self, message: impl Into<String>) {
        self.flash(Toast { message: message.into(), is_error: true, action: None });
    }

    pub fn offer_undo(self, message: impl Into<String>, undo: impl Fn() + Send + Sync + 'static) {
        self.flash(Toast {
            message: message.into(),
            is_error: false,
            action: Some((tr!(app.undo), Arc::new(undo))),
        });
    }

    /// Stays until the person acts on it or closes it.
    pub fn insist(
        self,
        message: &str,
        label: &'static str,
        act: impl Fn() + Send + Sync + 'static,
    ) {
        self.add(Toast {
            message: message.to_owned(),
            is_error: true,
            action: Some((label, Arc::new(act))),
        });
    }

    pub(crate) fn view(self) -> impl IntoView {
        let toast = move |(id, Toast { message, is_error, action })| {
            let button = action.map(|(label, act)| {
                let act = move |_| {
                    act();
                    self.dismiss(id);
                };
                view! { <button class="toast-action" on:click=act>{label}</button> }
            });
            view! {
                <div class="toast" class:error=is_error>
                    <span>{message}</span>
                    {button}
                    <IconButton icon=LuX label=tr!(app.dismiss) on_click=move |_| self.dismiss(id) />
                </div>
            }
        };
        view! {
            <div class="toasts" aria-live="polite">
                <For each=move || self.shown.get() key=|(id, _)| *id children=toast />
            </div>
        }
    }

    fn flash(self, toast: Toast) {
        let seconds = if toast.is_error || toast.action.is_some() { 8 } else { 3 };
        let id = self.add(toast);
        set_timeout(move || self.dismiss(id), seconds * SECOND);
    }

    fn add(self, toast: Toast) -> u32 {
        let id = self.last_id.get_value() + 1;
        self.last_id.set_value(id);
        self.shown.write().push((id, toast));
        id
    }

    fn dismiss(self, id: u32) {
        self.shown.write().retain(|(shown, _)| *shown != id);
    }
}
