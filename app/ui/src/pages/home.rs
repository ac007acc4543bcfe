//! The first page: what was edited lately.

use icondata_lu::{LuFileText, LuNotebookPen, LuPlus};
use knotwork_model::folders::Space;
use knotwork_model::notes::Note;
use leptos::prelude::*;

use super::Page;
use crate::components::{Empty, Icon, When, editor_name};
use crate::organize::Actions;
use crate::workspace::{Listing, Workspace};

const SHOWN: usize = 12;

#[component]
pub fn HomePage() -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let row = move |note: Note| {
        let edit = note.last_edited.as_ref().filter(|edit| edit.agent_label.is_some());
        let assistant = edit.map(|edit| editor_name(&edit.by_handle, edit.agent_label.as_deref()));
        view! {
            <li>
                <a class="list-row" href=note.id.path()>
                    <Icon icon=LuFileText />
                    <span class="grow" dir="auto">{note.title.clone()}</span>
                    {assistant.map(|name| view! { <span class="badge wide-only">{name}</span> })}
                    <span class="muted wide-only">{workspace.space_name(note.space())}</span>
                    <span class="muted when"><When at=note.touched_at() /></span>
                </a>
            </li>
        }
    };
    let recent = Memo::new(move |_| {
        let ids = workspace.notes_in(Listing::Recent).into_iter().take(SHOWN);
        ids.filter_map(|id| workspace.note(id)).collect::<Vec<_>>()
    });
    let list = move || {
        match recent.get() {
        notes if notes.is_empty() => view! {
            <Empty icon=LuNotebookPen text=tr!(app.home.empty)>
                <button class="button primary" on:click=move |_| actions.create(Space::Personal, None)>
                    <Icon icon=LuPlus />
                    {tr!(app.home.first_note)}
                </button>
                <a href="/settings/files">{tr!(app.home.import)}</a>
                {workspace.user.read().is_admin.then(|| view! { <a href="/admin/users">{tr!(app.home.invite)}</a> })}
                <a href="/settings/connect">{tr!(assistants.setup.title)}</a>
            </Empty>
        }
        .into_any(),
        notes => view! { <ul class="list">{notes.into_iter().map(row).collect_view()}</ul> }.into_any(),
    }
    };
    view! { <Page title=tr!(app.home.title)>{list}</Page> }
}
