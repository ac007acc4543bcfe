//! Finds the note that an address names.

use icondata_lu::LuFileQuestion;
use knotwork_model::endpoint::Segment;
use knotwork_model::endpoints::{GetNote, GetNoteByGroupPath, GetNoteByPath};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::notes::Note;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use leptos_router::params::ParamsMap;

use super::page::NotePage;
use crate::api;
use crate::app::FirstNote;
use crate::components::Empty;
use crate::organize::Actions;
use crate::pages::TopBar;
use crate::workspace::Workspace;

/// What the server found at the first address. It is used once.
#[derive(Clone, Copy)]
pub struct Preloaded(pub StoredValue<Option<FirstNote>>);

#[component]
pub fn NoteRoute() -> impl IntoView {
    let (workspace, parameters) = (Workspace::get(), use_params_map());
    let Preloaded(preloaded) = expect_context();
    let found = RwSignal::new(preloaded.try_update_value(Option::take).flatten());
    let reopen = Trigger::new();
    Effect::new(move |previous: Option<()>| {
        reopen.track();
        let wanted = parameters.get();
        if previous.is_none() && found.read_untracked().is_some() {
            return;
        }
        let known = wanted.get("id").and_then(|id| untrack(|| workspace.note(id.parse().ok()?)));
        found.set(known.map(|note| Ok((String::new(), note))));
        if found.read_untracked().is_none() {
            spawn_local(async move {
                let outcome = look_up(&wanted).await;
                if parameters.try_get_untracked() == Some(wanted) {
                    found.try_set(Some(outcome.map(|note| (String::new(), note))));
                }
            });
        }
    });
    move || match found.get() {
        None => view! { <TopBar /> }.into_any(),
        Some(Ok((opening, note))) => view! { <NotePage note opening reopen /> }.into_any(),
        Some(Err(refusal)) => view! { <Missing refusal reopen /> }.into_any(),
    }
}

async fn look_up(parameters: &ParamsMap) -> api::Result<Note> {
    let slug = parameters.get("slug").unwrap_or_default();
    match (parameters.get("handle"), parameters.get("group")) {
        (Some(handle), _) => api::call(GetNoteByPath { handle, slug }).await,
        (_, Some(group)) => {
            api::call(GetNoteByGroupPath { group_id: Segment::from_segment(&group), slug }).await
        }
        _ => api::call(GetNote { id: parameters.get("id").unwrap_or_default() }).await,
    }
}

#[component]
fn Missing(refusal: Refusal, reopen: Trigger) -> impl IntoView {
    let (workspace, actions, trashed) = (Workspace::get(), Actions::get(), refusal.note_id);
    let (text, action) = match refusal.error.code {
        Code::NotFound => (tr!(app.note.missing).to_owned(), None),
        Code::InTrash => (tr!(app.note.in_trash).to_owned(), Some(tr!(app.note.restore))),
        _ => (refusal.to_string(), Some(tr!(app.retry))),
    };
    let act = move |_| {
        workspace.perform(async move {
            actions.restore(Vec::from_iter(trashed)).await.map(|()| reopen.notify())
        })
    };
    view! {
        <Title text=tr!(app.not_found) />
        <TopBar />
        <Empty icon=LuFileQuestion text>
            {action.map(|label| view! { <button class="button" on:click=act>{label}</button> })}
        </Empty>
    }
}
