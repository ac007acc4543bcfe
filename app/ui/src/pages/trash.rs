//! Deleted notes, folders and threads, until they are restored or purged.

use icondata_lu::{LuFileText, LuTrash2};
use knotwork_model::endpoints::{
    ListTrash, ListTrashedFolders, PurgeFolder, PurgeNotes, RestoreNotes,
};
use knotwork_model::error::Code;
use knotwork_model::folders::Folder;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::trash::{MAX_BATCH, NoteIds, Trash, TrashItem};
use leptos::prelude::*;

use super::Page;
use crate::api;
use crate::components::{Confirm, Empty, Icon, IconButton, Remote, When};
use crate::organize::Actions;
use crate::sidebar::folder_icon;
use crate::workspace::Workspace;

type Contents = (Trash, Vec<Folder>);

#[derive(Clone)]
struct Purge {
    notes: Vec<NoteId>,
    folders: Vec<FolderId>,
}

#[component]
pub fn TrashPage() -> impl IntoView {
    let changed = Workspace::get().changed;
    let trash = Remote::new(move || {
        changed.track();
        async { Ok((api::call(ListTrash).await?, api::call(ListTrashedFolders).await?.folders)) }
    });
    let purging = RwSignal::new(None);
    let confirm = move |Purge { notes: ids, folders }| {
        let warning = match (ids.len(), folders.len()) {
            (1, 0) => tr!(manage.trash.purge_one).to_owned(),
            (number, 0) => tr!(manage.trash.purge_many, number),
            (0, 1) => tr!(threads.purge_folder).to_owned(),
            _ => tr!(threads.purge_all).to_owned(),
        };
        let submit = move || {
            let (ids, folders) = (ids.clone(), folders.clone());
            async move {
                for batch in ids.chunks(MAX_BATCH) {
                    api::send(PurgeNotes, NoteIds { ids: batch.to_vec() }).await?;
                }
                for id in folders {
                    // One that held only those notes has gone with them.
                    match api::call(PurgeFolder { id }).await {
                        Err(refusal) if refusal.error.code == Code::NotFound => {}
                        purged => purged?,
                    }
                }
                trash.reload();
                Ok(())
            }
        };
        view! {
            <Confirm title=tr!(manage.trash.purge_title) action=tr!(manage.trash.purge) submit on_close=move || purging.set(None)>
                <p>{warning}</p>
            </Confirm>
        }
    };
    let contents = move |(Trash { retention_days, items, truncated }, folders): Contents| {
        if items.is_empty() && folders.is_empty() {
            return view! { <Empty icon=LuTrash2 text=tr!(manage.trash.empty) /> }.into_any();
        }
        let retention = match retention_days {
            Some(days) => tr!(manage.trash.kept_for, days),
            None => tr!(manage.trash.kept).to_owned(),
        };
        let all = Purge {
            notes: items.iter().map(|item| item.id).collect(),
            folders: folders.iter().map(|folder| folder.id).collect(),
        };
        view! {
            <div class="row spread">
                <p class="muted">{retention}</p>
                <button class="button danger" on:click=move |_| purging.set(Some(all.clone()))>{tr!(manage.trash.purge_all)}</button>
            </div>
            <ul class="list">
                {folders.into_iter().map(|folder| folder_row(folder, purging)).collect_view()}
                {items.into_iter().map(|item| row(item, trash, purging)).collect_view()}
            </ul>
            {truncated.then(|| view! { <p class="muted">{tr!(manage.trash.truncated)}</p> })}
        }
        .into_any()
    };
    view! {
        <Page title=tr!(manage.trash.title)>
            {trash.view(contents)}
            {move || purging.get().map(confirm)}
        </Page>
    }
}

fn row(
    item: TrashItem,
    trash: Remote<Contents>,
    purging: RwSignal<Option<Purge>>,
) -> impl IntoView {
    let (workspace, id) = (Workspace::get(), item.id);
    let restore = move |_| {
        workspace.perform(trash.change(async move {
            for note in api::send(RestoreNotes, NoteIds { ids: vec![id] }).await?.restored {
                workspace.toasts.say(tr!(manage.trash.restored, title = note.title.clone()));
                workspace.put(note);
            }
            Ok(())
        }));
    };
    let space = item.group.map_or_else(|| tr!(app.sidebar.personal).to_owned(), |group| group.name);
    let place = [vec![space], item.folder_path].concat().join(" / ");
    let deleted = match item.deleted_by {
        Some(person) => tr!(manage.trash.deleted_by, name = person.display_name),
        None => tr!(manage.trash.deleted).to_owned(),
    };
    view! {
        <li class="list-row">
            <Icon icon=LuFileText />
            <span class="grow">
                <bdi>{item.title}</bdi>
                <small>{place} " · " {deleted} " " <When at=item.deleted_at /></small>
            </span>
            <button class="button small" on:click=restore>{tr!(manage.trash.restore)}</button>
            <IconButton icon=LuTrash2 label=tr!(manage.trash.purge) on_click=move |_| purging.set(Some(Purge { notes: vec![id], folders: Vec::new() })) />
        </li>
    }
}

fn folder_row(folder: Folder, purging: RwSignal<Option<Purge>>) -> impl IntoView {
    let (workspace, actions, id) = (Workspace::get(), Actions::get(), folder.id);
    let purge = move |_| purging.set(Some(Purge { notes: Vec::new(), folders: vec![id] }));
    view! {
        <li class="list-row">
            <Icon icon=folder_icon(&folder) />
            <span class="grow">
                <bdi>{folder.name}</bdi>
                <small>
                    {workspace.trail(folder.space, folder.parent_id)} " · " {tr!(manage.trash.deleted)} " "
                    {folder.deleted_at.map(|at| view! { <When at /> })}
                </small>
            </span>
            <button class="button small" on:click=move |_| workspace.perform(actions.restore_folder(id))>{tr!(manage.trash.restore)}</button>
            <IconButton icon=LuTrash2 label=tr!(manage.trash.purge) on_click=purge />
        </li>
    }
}
