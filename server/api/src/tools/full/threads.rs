//! Threads and their statuses.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use knotwork_core::folders::page::{Filter, Order, page};
use knotwork_core::folders::{self, change, create, delete, restore};
use knotwork_core::{Result, threads};
use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderDeletion, FolderKind, Space};
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, GroupId};
use knotwork_model::text::cut;
use knotwork_model::threads::{
    Entry, NewThread, StatusQuery, Statuses, ThreadChange, TimelineQuery,
};
use serde_json::{Value, json};

use super::State;
use super::folders::of_kind;
use crate::tools::{Context, paging, text};

const PREVIEW_CHARS: usize = 500;

arguments! {
    /// Lists threads, most recently active first. The Inbox is one of them, once it has been used.
    pub(super) struct List {
        cursor: Option<String>,
        /// From 1 to 50.
        limit: Option<u32>,
        /// `active` if left out.
        state: Option<State>,
        /// Only the threads directly in this folder.
        folder_id: Option<FolderId>,
    }

    /// Gives a thread with previews of its 12 newest notes, oldest first, and of those that are
    /// pinned. Read a truncated one with get_note before you rely on it.
    pub(super) struct Get {
        thread_id: FolderId,
        /// Leads to older notes.
        cursor: Option<String>,
    }

    /// Lists the statuses that a thread can have. The first is the default, and only people change the list.
    pub(super) struct ListStatuses {
        /// For a group's threads.
        group_id: Option<GroupId>,
    }

    /// Creates a thread. Check list_threads first, since titles need not be unique.
    pub(super) struct Create {
        /// From 1 to 200 characters.
        title: String,
        /// The folder to put it in. The top of the person's own notes if left out.
        destination_id: Option<FolderId>,
    }

    /// Changes a thread's title, status or description. What you leave out stays.
    pub(super) struct Update {
        thread_id: FolderId,
        properties: Properties,
    }

    struct Properties {
        title: Option<String>,
        /// An id or a name from list_statuses.
        status: Option<String>,
        /// Up to 500 characters. Empty clears it.
        description: Option<String>,
    }

    /// Moves a thread into a folder of its own space.
    pub(super) struct Relocate {
        thread_id: FolderId,
        /// The top level if left out.
        folder_id: Option<FolderId>,
    }

    pub(super) struct One {
        thread_id: FolderId,
    }
}

pub(super) async fn list(
    c: Context,
    List { cursor, limit, state, folder_id }: List,
) -> Result<Value> {
    let (limit, can_read) = (paging::limit(limit, 50, 50)? as usize, c.actor.allows(Need::Read));
    if let Some(id) = folder_id {
        folders::get(&c.core, &c.actor, id).await?;
    }
    let state = state.unwrap_or_default();
    if state != State::Active {
        c.actor.require(Need::Read)?;
    }
    let filter = Filter { parent: folder_id, ..state.filter(FolderKind::Thread) };
    let order = if can_read { Order::LastActive } else { Order::Id };
    let (page, next) = page(&c.core, &c.actor, filter, order, &paging::key(cursor)?, limit).await?;
    let threads = match can_read {
        true => describe(&c, &page).await?,
        false => {
            page.iter().map(|thread| json!({ "id": thread.id, "title": thread.name })).collect()
        }
    };
    Ok(json!({ "threads": threads, "next_cursor": next.map(paging::cursor) }))
}

pub(super) async fn get(c: Context, Get { thread_id, cursor }: Get) -> Result<Value> {
    let timeline =
        threads::timeline(&c.core, &c.actor, thread_id, TimelineQuery { cursor, limit: Some(12) })
            .await?;
    Ok(json!({
        "thread": describe(&c, &[folders::get(&c.core, &c.actor, thread_id).await?]).await?.pop(),
        "notes": Value::from_iter(timeline.entries.iter().map(preview)),
        "pinned": Value::from_iter(timeline.pinned.iter().map(preview)),
        "next_cursor": timeline.next_cursor,
    }))
}

pub(super) async fn statuses(c: Context, ListStatuses { group_id }: ListStatuses) -> Result<Value> {
    Ok(json!({ "statuses": statuses_in(&c, group_id).await?.statuses, "next_cursor": null }))
}

pub(super) async fn create(c: Context, Create { title, destination_id }: Create) -> Result<()> {
    let new = NewThread {
        title,
        parent_id: text(destination_id),
        space: destination_id.is_none().then_some(Space::Personal),
    };
    create::thread(&c.core, &c.actor, new).await.map(drop)
}

pub(super) async fn update(c: Context, Update { thread_id, properties }: Update) -> Result<()> {
    let Properties { title, status, description } = properties;
    apply(c, thread_id, ThreadChange { title, status, description, ..ThreadChange::default() })
        .await
}

pub(super) async fn relocate(
    c: Context,
    Relocate { thread_id, folder_id }: Relocate,
) -> Result<()> {
    apply(
        c,
        thread_id,
        ThreadChange { parent_id: Some(text(folder_id)), ..ThreadChange::default() },
    )
    .await
}

pub(super) async fn archive(c: Context, One { thread_id }: One, archived: bool) -> Result<()> {
    apply(c, thread_id, ThreadChange { archived: Some(archived), ..ThreadChange::default() }).await
}

pub(super) async fn trash(c: Context, One { thread_id }: One) -> Result<()> {
    of_kind(&c, thread_id, FolderKind::Thread).await?;
    delete::trash(&c.core, &c.actor, thread_id, FolderDeletion::default()).await
}

pub(super) async fn restore(c: Context, One { thread_id }: One) -> Result<()> {
    of_kind(&c, thread_id, FolderKind::Thread).await?;
    restore::restore(&c.core, &c.actor, thread_id).await.map(drop)
}

pub(super) async fn describe(c: &Context, threads: &[Folder]) -> Result<Vec<Value>> {
    let (mut statuses, mut described) = (HashMap::new(), Vec::new());
    for thread in threads {
        let (group, details) =
            (thread.space.group_id(), thread.thread.as_ref().ok_or(Code::FolderNotFound)?);
        let statuses = match statuses.entry(group) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(statuses_in(c, group).await?),
        };
        described.push(json!({
            "id": thread.id,
            "title": thread.name,
            "status": statuses.find(details.status_id.as_deref()),
            "description": details.description,
            "folder_id": thread.parent_id,
            "group_id": group,
            "is_inbox": details.is_inbox,
            "state": State::of(thread),
            "revision": thread.revision,
            "last_activity_at": details.last_activity_at,
            "url": c.core.origin() + &thread.id.path(),
        }));
    }
    Ok(described)
}

async fn apply(c: Context, id: FolderId, change: ThreadChange) -> Result<()> {
    change::thread(&c.core, &c.actor, id, change).await.map(drop)
}

async fn statuses_in(c: &Context, group: Option<GroupId>) -> Result<Statuses> {
    threads::statuses::get(&c.core, &c.actor, StatusQuery { group_id: text(group) }).await
}

fn preview(Entry { note, markdown, truncated, by_handle, agent_label, .. }: &Entry) -> Value {
    let preview = cut(markdown, PREVIEW_CHARS);
    json!({
        "id": note.id,
        "title": (!note.untitled).then_some(&note.title),
        "preview": preview,
        "truncated": *truncated || preview.len() < markdown.len(),
        "pinned": note.pinned_at.is_some(),
        "done": note.done_at.is_some(),
        "revision": note.revision,
        "author": { "handle": by_handle, "agent_label": agent_label },
        "created_at": note.created_at,
    })
}
