//! AI actions on the selection.

mod merge;
mod panel;
mod run;

use icondata_lu::LuSparkles;
use knotwork_model::ai::OfferedAction;
use knotwork_model::endpoints::ListOfferedActions;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::session::Session;
use super::toolbars::Tool;
use crate::api;

#[derive(Clone, Copy)]
pub struct Assist {
    session: Session,
    actions: RwSignal<Vec<OfferedAction>>,
    is_open: RwSignal<bool>,
}

impl Assist {
    pub fn new(session: Session) -> Self {
        Self { session, actions: RwSignal::default(), is_open: RwSignal::new(false) }
    }

    /// Asks once, when the note can first be written in.
    pub fn load_actions(self) {
        Effect::new(move |asked: Option<bool>| {
            let is_due = asked != Some(true) && self.session.is_writable();
            if is_due {
                spawn_local(async move {
                    _ = api::call(ListOfferedActions)
                        .await
                        .map(|offered| self.actions.try_set(offered.actions));
                });
            }
            is_due || asked == Some(true)
        });
    }

    /// The button that opens the panel, if there is any action to run.
    pub fn tool(self) -> impl IntoView {
        let is_offered =
            move || self.session.live.editable.get() && !self.actions.read().is_empty();
        move || {
            is_offered().then(
                || view! { <Tool label=tr!(ai.open) icon=LuSparkles on_use=move || self.open() /> },
            )
        }
    }

    pub fn view(self) -> impl IntoView {
        view! { <Show when=move || self.is_open.get()>{untrack(|| panel::panel(self))}</Show> }
    }

    fn open(self) {
        self.is_open.set(true);
    }

    fn close(self) {
        self.is_open.set(false);
    }
}

/// A built-in action is named in the reader's language until an admin renames it.
pub fn action_name(stored: &str) -> String {
    let name = match stored {
        "Rewrite" => tr!(ai.builtin.rewrite),
        "Translate" => tr!(ai.builtin.translate),
        "Summarize" => tr!(ai.builtin.summarize),
        "Continue writing" => tr!(ai.builtin.continue_writing),
        "Instruct" => tr!(ai.builtin.instruct),
        _ => stored,
    };
    name.to_owned()
}
