//! Notes, read and written whole.

use knotwork_core::attachments::{self, Attachment};
use knotwork_core::edits::copies::{self, Snapshot};
use knotwork_core::notes::{create, filing, lookup, transfer};
use knotwork_core::{Result, folders, trash};
use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, GroupId, NoteId};
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::notes::{Filing, MoveToGroup, NewNote, Note};
use knotwork_model::present;
use knotwork_model::threads::Marks;
use knotwork_model::time::Timestamp;
use serde_json::{Value, json};

use crate::tools::schema::Nullable;
use crate::tools::{Context, text};

pub(super) const MAX_MARKDOWN_BYTES: usize = 32 * 1024;

arguments! {
    /// Reads a whole note as Markdown, with its attachments' ids and the context_receipt that
    /// update_note takes. For a very long note, use read_note_outline instead.
    pub(super) struct Get {
        note_id: NoteId,
    }

    /// Adds a note to the end of a thread, or to the Inbox if you name no place. For a document that
    /// stands alone, give a title, with folder_id or group_id.
    pub(super) struct Create {
        content: Content,
        thread_id: Option<FolderId>,
        /// In a thread, the first line stands in if this is left out.
        title: Option<String>,
        folder_id: Option<FolderId>,
        group_id: Option<GroupId>,
    }

    /// Replaces a note's text. Call get_note first, change only what you were asked to, and send the
    /// whole text. What others changed in other lines is kept; stale_block means read it again.
    pub(super) struct Update {
        note_id: NoteId,
        /// From the get_note that you started from.
        context_receipt: String,
        content: Content,
    }

    /// Pins a note in its thread, or marks it done. What you leave out stays.
    pub(super) struct Mark {
        note_id: NoteId,
        properties: Properties,
    }

    struct Properties {
        /// A UTC time, such as now, or null to unpin.
        #[serde(default, deserialize_with = "present")]
        #[schemars(with = "Nullable<Timestamp>")]
        pinned_at: Option<Option<Timestamp>>,
        /// A UTC time, or null for not done.
        #[serde(default, deserialize_with = "present")]
        #[schemars(with = "Nullable<Timestamp>")]
        done_at: Option<Option<Timestamp>>,
    }

    /// Moves a note to another thread or folder. Moving it into a group cannot be undone.
    pub(super) struct Relocate {
        note_id: NoteId,
        /// A thread, or a folder.
        thread_id: FolderId,
    }

    pub(super) struct One {
        note_id: NoteId,
    }

    /// Markdown as a string. Or an object with one of markdown, text (shown with no formatting) and
    /// document (the content that get_note gives).
    #[serde(untagged, expecting = "content must be a string, or an object with markdown, text or document")]
    pub(super) enum Content {
        Markdown(String),
        Object(Forms),
    }

    pub(super) struct Forms {
        markdown: Option<String>,
        text: Option<String>,
        document: Option<Document>,
    }

    struct Document {
        markdown: String,
    }
}

impl Content {
    /// A document may always be as large as a write; the other forms, `max_bytes`.
    pub(super) fn into_markdown(self, max_bytes: usize) -> Result<String> {
        let (markdown, max_bytes) = match self {
            Self::Markdown(markdown)
            | Self::Object(Forms { markdown: Some(markdown), text: None, document: None }) => {
                (markdown, max_bytes)
            }
            Self::Object(Forms { markdown: None, text: Some(text), document: None }) => {
                (knotwork_markdown::from_plain(&text), max_bytes)
            }
            Self::Object(Forms { markdown: None, text: None, document: Some(document) }) => {
                (document.markdown, MAX_WRITE)
            }
            Self::Object(_) => {
                return Err(Code::InvalidBody
                    .because("content takes exactly one of markdown, text and document.")
                    .into());
            }
        };
        if markdown.len() > max_bytes {
            let mut refusal = Code::ContentTooLarge.over(max_bytes as i64);
            refusal.error.message = format!(
                "content is over {} KiB. A document can have 256 KiB; past that, work by section with edit_note.",
                max_bytes / 1024
            );
            return Err(refusal.into());
        }
        Ok(markdown)
    }
}

pub(super) async fn get(c: Context, Get { note_id }: Get) -> Result<Value> {
    let Snapshot { note, markdown, content_revision, base } =
        copies::read(&c.core, &c.actor, note_id).await?;
    let files = attachments::list(&c.core, &c.actor, note_id).await?.into_iter();
    let (images, files): (Vec<_>, Vec<_>) =
        files.partition(|file| file.mime_type.starts_with("image/"));
    let describe = |Attachment { id, name, mime_type, bytes, .. }| json!({ "id": id, "name": name, "mime_type": mime_type, "bytes": bytes });
    let mut described = place(&c, &note).await?;
    (described["content"], described["content_revision"]) =
        (json!({ "markdown": markdown }), content_revision.into());
    described["images"] = images.into_iter().map(describe).collect();
    described["files"] = files.into_iter().map(describe).collect();
    Ok(json!({ "note": described, "context_receipt": base }))
}

pub(super) async fn create(
    c: Context,
    Create { content, thread_id, title, folder_id, group_id }: Create,
) -> Result<()> {
    let content = content.into_markdown(MAX_MARKDOWN_BYTES)?;
    let (folder, group) = match (thread_id, folder_id, group_id) {
        (None, None, None) => {
            return create::capture(&c.core, &c.actor, title.as_deref(), content).await;
        }
        (None, None, group) => (None, group),
        (Some(id), None, group) | (None, Some(id), group) => {
            c.actor.require(Need::Append)?;
            (Some(id), group.or(folders::get(&c.core, &c.actor, id).await?.space.group_id()))
        }
        (Some(_), Some(_), _) => {
            return Err(Code::InvalidBody.because("Give thread_id or folder_id, not both.").into());
        }
    };
    let new = NewNote {
        id: None,
        title,
        content: Some(content),
        group_id: text(group),
        folder_id: text(folder),
    };
    create::create(&c.core, &c.actor, new).await.map(drop)
}

pub(super) async fn update(
    c: Context,
    Update { note_id, context_receipt, content }: Update,
) -> Result<()> {
    copies::update(&c.core, &c.actor, note_id, &context_receipt, &content.into_markdown(MAX_WRITE)?)
        .await
}

pub(super) async fn mark(
    c: Context,
    Mark { note_id, properties: Properties { pinned_at, done_at } }: Mark,
) -> Result<()> {
    filing::mark(&c.core, &c.actor, note_id, Marks { pinned_at, done_at }).await.map(drop)
}

pub(super) async fn relocate(c: Context, Relocate { note_id, thread_id }: Relocate) -> Result<()> {
    let (note, folder_id) =
        (lookup::by_id(&c.core, &c.actor, note_id).await?, text(Some(thread_id)));
    match folders::get(&c.core, &c.actor, thread_id)
        .await?
        .space
        .group_id()
        .filter(|_| note.group_id.is_none())
    {
        Some(group) => {
            transfer::move_to_group(
                &c.core,
                &c.actor,
                note_id,
                MoveToGroup { group_id: group.to_string(), folder_id },
            )
            .await
        }
        None => filing::file(&c.core, &c.actor, note_id, Filing { folder_id }).await,
    }
    .map(drop)
}

pub(super) async fn trash(c: Context, One { note_id }: One) -> Result<()> {
    trash::ensure_trashed(&c.core, &c.actor, note_id).await
}

pub(super) async fn restore(c: Context, One { note_id }: One) -> Result<()> {
    trash::restore_one(&c.core, &c.actor, note_id).await.map(drop)
}

/// A note without its text.
pub(super) async fn place(c: &Context, note: &Note) -> Result<Value> {
    let folder = match note.folder_id {
        Some(id) => folders::get(&c.core, &c.actor, id).await.ok(),
        None => None,
    };
    let id_if = |kind| folder.as_ref().filter(|folder| folder.kind == kind).map(|folder| folder.id);
    Ok(json!({
        "id": note.id,
        "title": (!note.untitled).then_some(&note.title),
        "thread_id": id_if(FolderKind::Thread),
        "folder_id": id_if(FolderKind::Folder),
        "group_id": note.group_id,
        "revision": note.revision,
        "pinned": note.pinned_at.is_some(),
        "done": note.done_at.is_some(),
        "pinned_at": note.pinned_at,
        "done_at": note.done_at,
        "created_at": note.created_at,
        "last_edited": note.last_edited,
        "url": c.core.origin() + &note.id.path(),
    }))
}
