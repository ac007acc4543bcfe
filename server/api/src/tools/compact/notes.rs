//! Finding, creating, moving and deleting notes.

use knotwork_core::notes::{create, filing, list, lookup, transfer};
use knotwork_core::search::{self, Within};
use knotwork_core::{Result, trash};
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, GroupId, NoteId};
use knotwork_model::notes::{CopyTarget, Filing, MoveToGroup, NewNote, NoteQuery};
use knotwork_model::search::{SearchMode, SearchQuery};
use knotwork_model::time::Timestamp;
use serde_json::{Value, json};

use super::shelf::{self, Shelf, with_path, with_title};
use crate::tools::schema::Nullable;
use crate::tools::{Context, paging, text};

arguments! {
    /// Lists the notes that the person can see, most recently changed first, without their text.
    /// To find one by its words, search instead.
    pub(super) struct List {
        /// From the page before.
        cursor: Option<String>,
        /// From 1 to 100; 50 if left out.
        limit: Option<u32>,
    }

    /// Finds notes by title and text, ignoring case and accents. Each hit names up to three
    /// sections, which read_note_section takes. There is no second page: narrow the query instead.
    pub(super) struct Search {
        /// From 1 to 200 characters.
        query: String,
        /// From 1 to 50; 20 if left out.
        limit: Option<u32>,
        /// `phrase` (the default) matches the query as it stands, and `words` each word in any order.
        #[schemars(with = "Option<String>", extend("enum" = ["phrase", "words"]))]
        mode: Option<SearchMode>,
        /// Only this folder, and those inside it.
        folder_id: Option<FolderId>,
    }

    /// Creates a note, at the top of the person's own notes unless you name a place. A folder of a
    /// group needs that group's id too.
    pub(super) struct Create {
        title: Option<String>,
        /// Markdown. Do not repeat the title in it.
        content: Option<String>,
        group_id: Option<GroupId>,
        folder_id: Option<FolderId>,
    }

    /// Copies a note with its attachments, to the person's own notes unless you name a group. The
    /// original stays as it is.
    pub(super) struct Copy {
        note_id: NoteId,
        group_id: Option<GroupId>,
        folder_id: Option<FolderId>,
    }

    /// Gives one of the person's own notes to a group. This cannot be undone, and it removes the
    /// note's shares, public link, versions and history. Ask first, or use copy_note.
    pub(super) struct Move {
        note_id: NoteId,
        group_id: GroupId,
        /// A folder of that group.
        folder_id: Option<FolderId>,
    }

    /// Files a note in a folder of its own space. Its address and who can see it stay the same.
    pub(super) struct File {
        note_id: NoteId,
        /// Null for the top level.
        folder_id: Nullable<FolderId>,
    }

    /// Moves a note to the trash, from which restore_note brings it back until purgeAt.
    pub(super) struct Delete {
        note_id: NoteId,
    }

    /// Brings a note back from the trash to where it was. list_trash gives the ids.
    pub(super) struct Restore {
        note_id: NoteId,
    }

    /// Lists the deleted notes that the person can restore, most recently deleted first.
    pub(super) struct ListTrash {
        /// From the page before.
        cursor: Option<String>,
    }
}

pub(super) async fn list(c: Context, List { cursor, limit }: List) -> Result<Value> {
    let query =
        NoteQuery { cursor, limit: Some(paging::limit(limit, 50, 100)?), ..NoteQuery::default() };
    let page = list::list(&c.core, &c.actor, query).await?;
    let shelf =
        Shelf::load(&c, page.notes.iter().flat_map(|note| note.folder_id).collect()).await?;
    Ok(
        json!({ "notes": Value::from_iter(page.notes.iter().map(|note| shelf.note(note))), "nextCursor": page.next_cursor }),
    )
}

pub(super) async fn search(
    c: Context,
    Search { query, limit, mode, folder_id }: Search,
) -> Result<Value> {
    let (query, within) = (
        SearchQuery { q: query, limit, mode, ..SearchQuery::default() },
        Within { folder: folder_id, ..Within::default() },
    );
    let found = search::search_within(&c.core, &c.actor, query, within).await?;
    let shelf =
        Shelf::load(&c, found.hits.iter().flat_map(|hit| hit.note.folder_id).collect()).await?;
    let notes = found.hits.iter().map(|hit| {
        let mut note = shelf.note(&hit.note);
        (note["matchedOn"], note["matches"]) = (json!(hit.matched_on), json!(hit.matches));
        note
    });
    Ok(json!({ "notes": Value::from_iter(notes), "truncated": found.next_cursor.is_some() }))
}

pub(super) async fn create(
    c: Context,
    Create { title, content, group_id, folder_id }: Create,
) -> Result<Value> {
    if !c.actor.allows(Need::Add) && group_id.is_none() && folder_id.is_none() {
        return create::capture(&c.core, &c.actor, title.as_deref(), content.unwrap_or_default())
            .await
            .map(|()| Value::Null);
    }
    let new =
        NewNote { id: None, title, content, group_id: text(group_id), folder_id: text(folder_id) };
    shelf::one(&c, &create::create(&c.core, &c.actor, new).await?).await
}

pub(super) async fn copy(c: Context, Copy { note_id, group_id, folder_id }: Copy) -> Result<Value> {
    let target = CopyTarget { group_id: text(group_id), folder_id: text(folder_id) };
    shelf::one(&c, &transfer::copy(&c.core, &c.actor, note_id, target).await?).await
}

pub(super) async fn move_to_group(
    c: Context,
    Move { note_id, group_id, folder_id }: Move,
) -> Result<Value> {
    let target = MoveToGroup { group_id: group_id.to_string(), folder_id: text(folder_id) };
    shelf::one(&c, &transfer::move_to_group(&c.core, &c.actor, note_id, target).await?).await
}

pub(super) async fn file(c: Context, File { note_id, folder_id }: File) -> Result<Value> {
    let filing = Filing { folder_id: text(folder_id.into_option()) };
    shelf::one(&c, &filing::file(&c.core, &c.actor, note_id, filing).await?).await
}

pub(super) async fn delete(c: Context, Delete { note_id }: Delete) -> Result<Value> {
    let note = lookup::by_id(&c.core, &c.actor, note_id).await?;
    trash::trash(&c.core, &c.actor, note_id).await?;
    Ok(with_title(
        json!({ "id": note_id, "purgeAt": trash::purge_time(&c.core).await? }),
        "title",
        &note.title,
    ))
}

pub(super) async fn restore(c: Context, Restore { note_id }: Restore) -> Result<Value> {
    if !trash::holds(&c.core, &c.actor, note_id).await? {
        return Err(knotwork_model::error::Code::NotFound
            .because("That note is not in the trash.")
            .into());
    }
    shelf::one(&c, &trash::restore_one(&c.core, &c.actor, note_id).await?).await
}

pub(super) async fn list_trash(c: Context, ListTrash { cursor }: ListTrash) -> Result<Value> {
    let read = |cursor: String| {
        cursor
            .split_once('_')
            .and_then(|(time, id)| Some((Timestamp(time.parse().ok()?), id.parse().ok()?)))
    };
    let after = cursor.map(|cursor| read(cursor).ok_or_else(paging::foreign_cursor)).transpose()?;
    let page = trash::page(&c.core, &c.actor, after, 100).await?;
    let next = page
        .items
        .last()
        .filter(|_| page.truncated)
        .map(|last| format!("{}_{}", last.deleted_at.0, last.id));
    let items = page.items.iter().map(|item| {
        with_path(
            with_title(json!(item), "title", &item.title),
            "folderPath",
            item.folder_path.clone(),
        )
    });
    Ok(
        json!({ "retentionDays": page.retention_days, "items": Value::from_iter(items), "truncated": page.truncated, "nextCursor": next }),
    )
}
