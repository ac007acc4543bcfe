//! AI actions on the selection. The panel's code is fetched when it is first opened.

mod merge;
mod panel;
mod run;

use icondata_lu::LuSparkles;
use knotwork_model::ai::OfferedAction;
use knotwork_model::endpoints::ListOfferedActions;
use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_split::{SplitLoaderError, wasm_split};

use super::session::Session;
use super::toolbars::Tool;
use crate::{api, language};

type Build = fn(Assist) -> AnyView;

#[derive(Clone, Copy)]
pub struct Assist {
    session: Session,
    actions: RwSignal<Vec<OfferedAction>>,
    /// What draws the panel, while it is open.
    panel: RwSignal<Option<Build>>,
}

impl Assist {
    pub fn new(session: Session) -> Self {
        let assist = Self { session, actions: RwSignal::default(), panel: RwSignal::new(None) };
        Effect::new(move |asked: Option<bool>| {
            let is_due =
                asked != Some(true) && session.live.editable.get() && session.live.synced.get();
            if is_due {
                spawn_local(async move {
                    _ = api::call(ListOfferedActions)
                        .await
                        .map(|offered| assist.actions.try_set(offered.actions));
                });
            }
            is_due || asked == Some(true)
        });
        assist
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
        move || self.panel.get().map(|build| untrack(|| build(self)))
    }

    fn open(self) {
        if self.panel.read_untracked().is_none() {
            spawn_local(async move {
                match load().await {
                    Ok(build) => _ = self.panel.try_set(Some(build)),
                    Err(_) => self
                        .session
                        .toasts
                        .error(language::translate(Code::Unreachable.into()).to_string()),
                }
            });
        }
    }

    fn close(self) {
        self.panel.set(None);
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

#[wasm_split(assist, wasm_split_path = ::leptos::wasm_split, fallible)]
fn load() -> Result<Build, SplitLoaderError> {
    Ok(panel::panel)
}
