//! Listing and arranging folders.

use knotwork_core::folders::page::{Filter, Order, page};
use knotwork_core::folders::{change, create, delete};
use knotwork_core::{Result, trash};
use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderChange, FolderDeletion, NewFolder, Space};
use knotwork_model::id::{FolderId, GroupId};
use serde_json::{Value, json};

use super::shelf::{Shelf, group_names};
use crate::tools::schema::Nullable;
use crate::tools::{Context, paging, text};

arguments! {
    /// Lists folders with their paths: the person's own, those for notes shared with them, and their groups'.
    pub(super) struct List {
        /// Only this group's.
        group_id: Option<GroupId>,
        /// From the page before.
        cursor: Option<String>,
    }

    /// Creates a folder, at the top of the person's own notes unless you give one of parent_id,
    /// group_id and shared. Folders nest five deep.
    pub(super) struct Create {
        /// From 1 to 80 characters, unique among its siblings.
        name: String,
        parent_id: Option<FolderId>,
        group_id: Option<GroupId>,
        /// True for a folder in which to file notes shared with the person.
        shared: Option<bool>,
    }

    /// Renames a folder. The notes in it keep their addresses.
    pub(super) struct Rename {
        folder_id: FolderId,
        name: String,
    }

    /// Moves a folder, with all that it holds, within its own space.
    pub(super) struct Relocate {
        folder_id: FolderId,
        /// Null for the top level.
        parent_id: Nullable<FolderId>,
    }

    /// Deletes a folder and those inside it, and moves all their notes to the trash. Ask the person first.
    pub(super) struct Delete {
        folder_id: FolderId,
    }
}

pub(super) async fn list(c: Context, List { group_id, cursor }: List) -> Result<Value> {
    let filter = Filter { group: group_id, trashed: Some(false), ..Filter::default() };
    let (page, next) =
        page(&c.core, &c.actor, filter, Order::Space, &paging::key(cursor)?, 50).await?;
    let names = group_names(&c).await?;
    let is_known = |id: GroupId| {
        names.contains_key(&id)
            && c.actor.grant().is_none_or(|grant| grant.reaches_top_of(id.into()))
    };
    if page.is_empty() && !group_id.is_none_or(is_known) {
        return Err(Code::GroupNotFound.into());
    }
    let shelf = Shelf::load(&c, page.iter().flat_map(|folder| folder.parent_id).collect()).await?;
    let folders = Value::from_iter(page.iter().map(|folder| shelf.folder(folder, &names)));
    Ok(json!({ "folders": folders, "nextCursor": next.map(paging::cursor) }))
}

pub(super) async fn create(
    c: Context,
    Create { name, parent_id, group_id, shared }: Create,
) -> Result<Value> {
    let space = match (parent_id, group_id, shared == Some(true)) {
        (Some(_), None, false) => None,
        (None, Some(group_id), false) => Some(Space::Group { group_id }),
        (None, None, is_shared) => Some(if is_shared { Space::Shared } else { Space::Personal }),
        _ => {
            return Err(Code::InvalidBody
                .because("Give at most one of parent_id, group_id and shared.")
                .into());
        }
    };
    one(
        &c,
        create::folder(&c.core, &c.actor, NewFolder { name, parent_id: text(parent_id), space })
            .await?,
    )
    .await
}

pub(super) async fn rename(c: Context, Rename { folder_id, name }: Rename) -> Result<Value> {
    one(
        &c,
        change::folder(
            &c.core,
            &c.actor,
            folder_id,
            FolderChange { name: Some(name), parent_id: None },
        )
        .await?,
    )
    .await
}

pub(super) async fn relocate(
    c: Context,
    Relocate { folder_id, parent_id }: Relocate,
) -> Result<Value> {
    let change = FolderChange { name: None, parent_id: Some(text(parent_id.into_option())) };
    one(&c, change::folder(&c.core, &c.actor, folder_id, change).await?).await
}

pub(super) async fn delete(c: Context, Delete { folder_id }: Delete) -> Result<Value> {
    let deleted = delete::delete(&c.core, &c.actor, folder_id, FolderDeletion::default()).await?;
    let notes = deleted.trashed_note_ids;
    Ok(json!({
        "trashedNoteCount": notes.len(),
        "trashedNoteIds": notes[..notes.len().min(100)],
        "deletedFolderCount": deleted.deleted_folder_ids.len(),
        "purgeAt": trash::purge_time(&c.core).await?.filter(|_| !notes.is_empty()),
    }))
}

async fn one(c: &Context, folder: Folder) -> Result<Value> {
    let shelf = Shelf::load(c, Vec::from_iter(folder.parent_id)).await?;
    Ok(json!({ "folder": shelf.folder(&folder, &group_names(c).await?) }))
}
