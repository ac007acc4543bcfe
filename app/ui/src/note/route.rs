//! Finds the note that an address names.

use icondata_lu::LuFileQuestion;
use knotwork_model::endpoint::Segment;
use knotwork_model::endpoints::{GetNote, GetNoteByGroupPath, GetNoteByPath};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::notes::Note;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_params_map;
use leptos_router::params::ParamsMap;

use super::page::NotePage;
use crate::components::{Empty, Title};
use crate::organize::Actions;
use crate::pages::TopBar;
use crate::workspace::Workspace;
use crate::{api, deferred, offline};

/// A note, after the start of its text.
type Found = Result<(String, Note), Refusal>;

/// What the server found at the first address. It is used once.
#[derive(Clone, Copy)]
pub struct Preloaded(pub StoredValue<Option<Found>>);

#[component]
pub fn NoteRoute() -> impl IntoView {
    let (workspace, parameters) = (Workspace::get(), use_params_map());
    let Preloaded(preloaded) = expect_context();
    let found = RwSignal::new(preloaded.try_update_value(Option::take).flatten());
    let reopen = Trigger::new();
    Effect::new(move |previous: Option<()>| {
        reopen.track();
        let wanted = parameters.get();
        // A note that the server did not find may have been made offline.
        let is_settled = |found: &Found| {
            found.as_ref().err().is_none_or(|refusal| refusal.error.code != Code::NotFound)
        };
        if previous.is_none() && found.read_untracked().as_ref().is_some_and(is_settled) {
            return;
        }
        let known = wanted.get("id").and_then(|id| untrack(|| workspace.note(id.parse().ok()?)));
        let is_known = known.is_some();
        if previous.is_some() || is_known {
            found.set(known.map(|note| Ok((String::new(), note))));
        }
        if !is_known {
            spawn_local(async move {
                let outcome = deferred::look_up(wanted.clone()).await;
                if parameters.try_get_untracked() == Some(wanted) {
                    found.try_set(Some(outcome.map(|note| (String::new(), note))));
                }
            });
        }
    });
    Effect::new(move || {
        if let Some(Ok((_, note))) = found.get() {
            spawn_local(offline::remember(note));
        }
    });
    move || match found.get() {
        None => view! { <TopBar /> }.into_any(),
        Some(Ok((opening, note))) => view! { <NotePage note opening reopen /> }.into_any(),
        Some(Err(refusal)) => deferred::missing_note(refusal, reopen),
    }
}

pub async fn look_up(parameters: ParamsMap) -> api::Result<Note> {
    let refusal = match ask_server(&parameters).await {
        Ok(note) => return Ok(note),
        Err(refusal) => refusal,
    };
    let id = parameters.get("id").and_then(|id| id.parse().ok());
    match offline::notes::find(id, &location().pathname().unwrap_or_default()).await {
        Some(note)
            if refusal.error.code == Code::Unreachable || offline::notes::is_new(note.id).await =>
        {
            Ok(note)
        }
        _ => Err(refusal),
    }
}

async fn ask_server(parameters: &ParamsMap) -> api::Result<Note> {
    let slug = parameters.get("slug").unwrap_or_default();
    match (parameters.get("handle"), parameters.get("group")) {
        (Some(handle), _) => api::call(GetNoteByPath { handle, slug }).await,
        (_, Some(group)) => {
            api::call(GetNoteByGroupPath { group_id: Segment::from_segment(&group), slug }).await
        }
        _ => api::call(GetNote { id: parameters.get("id").unwrap_or_default() }).await,
    }
}

pub fn missing(refusal: Refusal, reopen: Trigger) -> impl IntoView {
    let (workspace, actions, trashed) = (Workspace::get(), Actions::get(), refusal.note_id);
    let (text, action) = match refusal.error.code {
        Code::NotFound => (tr!(app.note.missing).to_owned(), None),
        Code::InTrash => (tr!(app.note.in_trash).to_owned(), Some(tr!(app.note.restore))),
        Code::Unreachable => (tr!(offline.not_kept).to_owned(), Some(tr!(app.retry))),
        _ => (refusal.to_string(), Some(tr!(app.retry))),
    };
    let act = move |_| {
        workspace.perform(async move {
            if let Some(note) = trashed {
                actions.restore(vec![note]).await?;
            }
            reopen.notify();
            Ok(())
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
