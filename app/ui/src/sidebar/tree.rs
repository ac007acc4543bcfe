//! The notes of each space.

use icondata_lu::LuFileText;
use knotwork_model::folders::Space;
use leptos::prelude::*;

use crate::components::Icon;
use crate::note::Actions;
use crate::workspace::{Listing, Progress, Workspace};

#[component]
pub fn Tree() -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let row = move |id: knotwork_model::id::NoteId| {
        view! {
            <a class="nav-row" href=id.path() aria-current=move || (actions.current.get() == Some(id)).then_some("page")>
                <Icon icon=LuFileText />
                <span class="grow" dir="auto">{move || workspace.note(id).map(|note| note.title)}</span>
            </a>
        }
    };
    let section = move |space| {
        let listing = Listing::Top(space);
        view! {
            <h2 class="nav-row space">{workspace.space_name(space)}</h2>
            <For each=move || workspace.notes_in(listing) key=|id| *id children=row />
            <Show when=move || matches!(workspace.progress.read().get(&listing), Some(Progress::Partial(_)))>
                <button class="nav-row" on:click=move |_| workspace.load(listing)>{tr!(app.sidebar.more)}</button>
            </Show>
        }
    };
    view! { <div class="tree">{[Space::Personal, Space::Shared].map(section)}</div> }
}
