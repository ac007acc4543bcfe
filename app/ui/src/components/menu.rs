//! The pop-up menu. One at most is open.

use std::sync::Arc;

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::Icon;
use crate::browser;

#[derive(Clone)]
pub struct MenuItem {
    icon: icondata_core::Icon,
    label: String,
    is_dangerous: bool,
    act: Arc<dyn Fn() + Send + Sync>,
}

impl MenuItem {
    pub fn new(
        icon: icondata_core::Icon,
        label: impl Into<String>,
        act: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self { icon, label: label.into(), is_dangerous: false, act: Arc::new(act) }
    }

    pub fn dangerous(self) -> Self {
        Self { is_dangerous: true, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Menus(RwSignal<Option<Open>>);

#[derive(Clone)]
struct Open {
    items: Vec<MenuItem>,
    at: (f64, f64),
}

impl Menus {
    pub(crate) fn provide() {
        provide_context(Self(RwSignal::new(None)));
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Opens under the button that was clicked, or at the pointer for a context menu.
    pub fn open(self, event: &MouseEvent, items: Vec<MenuItem>) {
        event.prevent_default();
        event.stop_propagation();
        let button = event.current_target().filter(|_| event.type_() == "click");
        let at = match button
            .map(|button| button.unchecked_into::<web_sys::Element>().get_bounding_client_rect())
        {
            Some(bounds) => (bounds.left(), bounds.bottom() + 4.0),
            None => (event.client_x().into(), event.client_y().into()),
        };
        self.0.set((!items.is_empty()).then_some(Open { items, at }));
    }

    pub(crate) fn view(self) -> impl IntoView {
        move || self.0.get().map(|open| self.menu(open))
    }

    fn menu(self, Open { items, at: (x, y) }: Open) -> impl IntoView {
        // A modal dialog traps focus, closes on Escape and gives focus back.
        let dialog = NodeRef::<Dialog>::new();
        dialog.on_load(|dialog| _ = dialog.show_modal());
        let close = move || dialog.get_untracked().inspect(|dialog| dialog.close());
        let move_focus = move |event: KeyboardEvent| {
            let buttons = dialog
                .get_untracked()
                .map(|menu| browser::select_all(&menu, "button"))
                .unwrap_or_default();
            let current = buttons.iter().position(|button| browser::has_focus(button)).unwrap_or(0);
            let step = match event.key().as_str() {
                "ArrowDown" => 1,
                "ArrowUp" => buttons.len() - 1,
                _ => return,
            };
            event.prevent_default();
            _ = buttons[(current + step) % buttons.len()].focus();
        };
        let position =
            format!("--x: {}px; --y: {}px; --items: {}", x as i32, y as i32, items.len());
        let item = |MenuItem { icon, label, is_dangerous, act }| {
            let choose = move |_| {
                close();
                act();
            };
            view! {
                <button role="menuitem" class:danger=is_dangerous on:click=choose>
                    <Icon icon />
                    {label}
                </button>
            }
        };
        view! {
            <dialog class="menu" node_ref=dialog style=position on:click=move |_| _ = close() on:keydown=move_focus>
                <div role="menu">{items.into_iter().map(item).collect_view()}</div>
            </dialog>
        }
    }
}
