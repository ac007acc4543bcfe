//! Every thread, with its status. Archived ones are found only here.

use std::collections::{BTreeSet, HashMap};

use icondata_lu::{LuMessagesSquare, LuPlus};
use knotwork_model::folders::{Folder, Space};
use knotwork_model::threads::Statuses;
use leptos::prelude::*;

use super::statuses;
use crate::api;
use crate::components::{Empty, Icon, Remote, When};
use crate::organize::{Actions, Ask, Place};
use crate::pages::Page;
use crate::workspace::Workspace;

#[component]
pub fn ThreadsPage() -> impl IntoView {
    let (workspace, actions, shows_archived) =
        (Workspace::get(), Actions::get(), RwSignal::new(false));
    let threads = Memo::new(move |_| {
        let mut threads = workspace.folders.get();
        threads.retain(|folder| folder.thread.is_some() && !folder.is_inbox());
        threads
            .sort_by_key(|folder| folder.thread.as_ref().map(|thread| -thread.last_activity_at.0));
        threads
    });
    let statuses =
        Remote::new(move || load(threads.read().iter().map(|thread| thread.space).collect()));
    let row = move |folder: Folder| {
        let (id, space, parent) = (folder.id, folder.space, folder.parent_id);
        let (name, activity) =
            (folder.name.clone(), folder.thread.as_ref().map(|thread| thread.last_activity_at));
        view! {
            <li>
                <a class="list-row" href=id.path()>
                    <span class="grow">
                        <bdi>{name}</bdi>
                        <small>{workspace.trail(space, parent)} " · " {activity.map(|at| view! { <When at /> })}</small>
                    </span>
                    <span class="row muted">{move || statuses::label(statuses.get()?.get(&space)?, &folder)}</span>
                </a>
            </li>
        }
    };
    let list = move || {
        let mut shown = threads.get();
        shown.retain(|thread| thread.is_archived() == shows_archived.get());
        if shown.is_empty() {
            let text =
                if shows_archived.get() { tr!(threads.none_archived) } else { tr!(threads.none) };
            return view! { <Empty icon=LuMessagesSquare text /> }.into_any();
        }
        view! { <ul class="list">{shown.into_iter().map(row).collect_view()}</ul> }.into_any()
    };
    let filter = move |(is_archived, label): (bool, &'static str)| {
        let is_pressed = move || (shows_archived.get() == is_archived).to_string();
        view! { <button class="chip" aria-pressed=is_pressed on:click=move |_| shows_archived.set(is_archived)>{label}</button> }
    };
    let create =
        move |_| actions.ask(Ask::NewThread(Place { space: Space::Personal, folder: None }));
    view! {
        <Page title=tr!(threads.title)>
            <div class="row spread">
                <div class="chips">{[(false, tr!(threads.active)), (true, tr!(threads.archived))].map(filter)}</div>
                <button class="button" on:click=create>
                    <Icon icon=LuPlus />
                    {tr!(threads.new_thread)}
                </button>
            </div>
            {list}
        </Page>
    }
}

async fn load(spaces: BTreeSet<Space>) -> api::Result<HashMap<Space, Statuses>> {
    let mut lists = HashMap::new();
    for space in spaces {
        lists.insert(space, statuses::load(space).await?);
    }
    Ok(lists)
}
