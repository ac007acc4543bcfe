//! Folders, which here are never threads.

use knotwork_core::Result;
use knotwork_core::folders::page::{Order, page};
use knotwork_core::folders::{self, change, create, delete, restore};
use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderChange, FolderDeletion, FolderKind, NewFolder, Space};
use knotwork_model::id::FolderId;
use serde_json::{Value, json};

use super::State;
use crate::tools::{Context, paging, text};

arguments! {
    /// Lists folders, each with its parent. For the threads in one, call list_threads.
    pub(super) struct List {
        cursor: Option<String>,
        /// From 1 to 50.
        limit: Option<u32>,
        /// `active` if left out.
        #[schemars(extend("enum" = ["active", "trash", "all"]))]
        state: Option<State>,
    }

    /// Creates a folder for threads and notes. Folders nest five deep.
    pub(super) struct Create {
        /// From 1 to 80 characters, unique among its siblings.
        name: String,
        /// The top of the person's own notes if left out.
        parent_id: Option<FolderId>,
    }

    /// Renames a folder.
    pub(super) struct Rename {
        folder_id: FolderId,
        name: String,
    }

    /// Moves a folder with all that it holds, within its own space. If it holds threads, the person must confirm.
    pub(super) struct Relocate {
        folder_id: FolderId,
        /// The top level if left out.
        parent_id: Option<FolderId>,
    }

    pub(super) struct One {
        folder_id: FolderId,
    }
}

pub(super) async fn list(c: Context, List { cursor, limit, state }: List) -> Result<Value> {
    let (limit, after) = (paging::limit(limit, 50, 50)? as usize, paging::key(cursor)?);
    let filter = state.unwrap_or_default().filter(FolderKind::Folder);
    let (page, next) = page(&c.core, &c.actor, filter, Order::Oldest, &after, limit).await?;
    let folders = page.iter().map(|folder| {
        let Folder { id, name, parent_id, space, revision, .. } = folder;
        json!({ "id": id, "name": name, "parent_id": parent_id, "space": space, "state": State::of(folder), "revision": revision })
    });
    Ok(json!({ "folders": Value::from_iter(folders), "next_cursor": next.map(paging::cursor) }))
}

pub(super) async fn create(c: Context, Create { name, parent_id }: Create) -> Result<()> {
    let new = NewFolder {
        name,
        parent_id: text(parent_id),
        space: parent_id.is_none().then_some(Space::Personal),
    };
    create::folder(&c.core, &c.actor, new).await.map(drop)
}

pub(super) async fn rename(c: Context, Rename { folder_id, name }: Rename) -> Result<()> {
    of_kind(&c, folder_id, FolderKind::Folder).await?;
    change::folder(&c.core, &c.actor, folder_id, FolderChange { name: Some(name), parent_id: None })
        .await
        .map(drop)
}

pub(super) async fn relocate(
    c: Context,
    Relocate { folder_id, parent_id }: Relocate,
) -> Result<()> {
    of_kind(&c, folder_id, FolderKind::Folder).await?;
    change::folder(
        &c.core,
        &c.actor,
        folder_id,
        FolderChange { name: None, parent_id: Some(text(parent_id)) },
    )
    .await
    .map(drop)
}

pub(super) async fn trash(c: Context, One { folder_id }: One) -> Result<()> {
    of_kind(&c, folder_id, FolderKind::Folder).await?;
    delete::trash(&c.core, &c.actor, folder_id, FolderDeletion::default()).await
}

pub(super) async fn dissolve(c: Context, One { folder_id }: One) -> Result<()> {
    delete::dissolve(&c.core, &c.actor, folder_id).await
}

pub(super) async fn restore(c: Context, One { folder_id }: One) -> Result<()> {
    of_kind(&c, folder_id, FolderKind::Folder).await?;
    restore::restore(&c.core, &c.actor, folder_id).await.map(drop)
}

pub(super) async fn of_kind(c: &Context, id: FolderId, kind: FolderKind) -> Result<Folder> {
    let folder = folders::get(&c.core, &c.actor, id).await?;
    if folder.kind == kind { Ok(folder) } else { Err(Code::FolderNotFound.into()) }
}
