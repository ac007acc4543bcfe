//! Files attached to notes.

mod content;
pub mod preview;
mod sniff;

use bytes::Bytes;
use content::discard;
pub use content::open;
pub(crate) use content::{delete_orphans, duplicate, receive};
use futures::Stream;
use knotwork_model::content::Upload;
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, SpaceId, UploadId};
use serde_json::{Value, json};

use crate::db::Conn;
use crate::error::ensure;
use crate::notes::access;
use crate::notes::create::PlaceRequest;
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::{Actor, Core, Result, folders, spaces};

pub struct Attachment {
    pub id: UploadId,
    pub note_id: NoteId,
    pub name: String,
    pub mime_type: String,
    pub bytes: i64,
}

from_row!(Attachment { id, note_id, name, mime_type, bytes });

/// Proof that the actor may attach a file, got before any of it is read.
pub struct Permit(NoteId);

pub async fn permit(core: &Core, actor: &Actor, note: NoteId) -> Result<Permit> {
    let db = &mut core.db.reader();
    let space = access::require(db, actor, note, |may| may.edit).await?.space;
    core.spend(Budget::Upload, actor.id())?;
    spaces::check_quota(db, actor, space, None).await.map(|()| Permit(note))
}

pub async fn upload(
    core: &Core,
    actor: &Actor,
    Permit(note_id): Permit,
    name: &str,
    chunks: impl Stream<Item = Result<Bytes>>,
) -> Result<Upload> {
    keep(core, actor, receive(core, note_id, name, chunks).await?).await
}

/// Stores an image for a note in the thread. Without a note, it is held for a day, and goes to the
/// first note of the person's that shows it.
pub async fn upload_for_thread(
    core: &Core,
    actor: &Actor,
    thread: FolderId,
    note: Option<NoteId>,
    image: Bytes,
) -> Result<()> {
    let db = &mut core.db.reader();
    let folder = folders::visible(db, actor, thread).await?;
    let space = PlaceRequest::at(folder.space.group_id(), Some(thread))
        .check(db, actor, Code::Forbidden)
        .await?
        .space;
    let bytes = image.len() as i64;
    let chunks = futures::stream::iter([Ok(image)]);
    if let Some(note) = note {
        return upload(core, actor, permit(core, actor, note).await?, "image", chunks)
            .await
            .map(drop);
    }
    core.spend(Budget::Upload, actor.id())?;
    spaces::check_quota(db, actor, space, Some(bytes)).await?;
    let (id, mut tx) =
        (receive(core, NoteId::default(), "image", chunks).await?.id, core.db.begin().await?);
    sql!("UPDATE uploads SET held_for = $2, bytes = $3 WHERE id = $1", id, actor.id(), bytes)
        .run(&mut tx)
        .await?;
    operations::prove(core, &mut tx, actor, Entity::Folder(thread), receipt(core, id)).await?;
    tx.commit().await
}

/// Gives a note, whose space is locked, the held images that `text` shows.
pub(crate) async fn adopt_held(
    tx: &mut Conn,
    actor: &Actor,
    note: NoteId,
    space: SpaceId,
    text: &str,
) -> Result<()> {
    if !knotwork_markdown::may_name_upload(text) {
        return Ok(());
    }
    let held = sql!(
        "SELECT id, CAST($1 AS TEXT) AS note_id, name, mime_type, bytes FROM uploads WHERE note_id IS NULL AND held_for = $2",
        note,
        actor.id(),
    );
    let mut held: Vec<Attachment> = held.all(tx).await?;
    held.retain(|file| text.contains(&file.id.to_string()));
    attach(tx, actor, space, &held).await
}

pub async fn in_note(core: &Core, actor: &Actor, note: NoteId, id: UploadId) -> Result<Attachment> {
    Ok(list(core, actor, note)
        .await?
        .into_iter()
        .find(|file| file.id == id)
        .ok_or(Code::NotFound)?)
}

/// A note's attachments, for those who can read it.
pub async fn list(core: &Core, actor: &Actor, note: NoteId) -> Result<Vec<Attachment>> {
    let db = &mut core.db.reader();
    access::readable(db, actor, note).await?;
    of_note(db, note).await
}

fn receipt(core: &Core, id: UploadId) -> Value {
    json!({ "entity_id": id, "url": format!("{}/api/uploads/{id}", core.origin()), "reference": format!("attachment:{id}") })
}

/// Gives `note` its own copy of an attachment that the actor can read.
pub async fn copy(core: &Core, actor: &Actor, note: NoteId, id: UploadId) -> Result<Upload> {
    access::require(&mut core.db.reader(), actor, note, |may| may.edit).await?;
    let original = readable(core, actor, id).await?;
    if original.note_id == note {
        return Ok(original.into());
    }
    permit(core, actor, note).await?;
    keep(core, actor, duplicate(core, original, note).await?).await
}

pub async fn readable(core: &Core, actor: &Actor, id: UploadId) -> Result<Attachment> {
    let attachment = find(core, id).await?;
    // Its id cannot be guessed, so the refusal need not hide that it exists.
    let found = access::find(&mut core.db.reader(), actor, attachment.note_id).await?;
    ensure(found.is_some_and(|found| !found.is_trashed), Code::Forbidden).map(|()| attachment)
}

pub(crate) async fn find(core: &Core, id: UploadId) -> Result<Attachment> {
    let attachment = sql!("SELECT * FROM uploads WHERE id = $1 AND note_id IS NOT NULL", id);
    Ok(attachment.optional(&mut core.db.reader()).await?.ok_or(Code::NotFound)?)
}

pub(crate) async fn of_note(conn: &mut Conn, note: NoteId) -> Result<Vec<Attachment>> {
    sql!("SELECT * FROM uploads WHERE note_id = $1", note).all(conn).await
}

/// Gives stored files to their note, if they fit in its space, which is locked.
pub(crate) async fn attach(
    tx: &mut Conn,
    actor: &Actor,
    space: SpaceId,
    files: &[Attachment],
) -> Result<()> {
    spaces::check_quota(tx, actor, space, Some(files.iter().map(|file| file.bytes).sum())).await?;
    for file in files {
        let update = sql!(
            "UPDATE uploads SET note_id = $2, counted_for = $3, bytes = $4, held_until = 0, held_for = NULL
             WHERE id = $1 AND note_id IS NULL",
            file.id,
            file.note_id,
            actor.id(),
            file.bytes,
        );
        ensure(update.run(tx).await? > 0, Code::Conflict)?;
    }
    Ok(())
}

async fn keep(core: &Core, actor: &Actor, attachment: Attachment) -> Result<Upload> {
    let mut tx = core.db.begin().await?;
    let attached = async {
        let space = access::lock(&mut tx, actor, attachment.note_id, |may| may.edit).await?.space;
        attach(&mut tx, actor, space, std::slice::from_ref(&attachment)).await?;
        operations::prove(
            core,
            &mut tx,
            actor,
            Entity::Note(attachment.note_id),
            receipt(core, attachment.id),
        )
        .await
    };
    if let Err(error) = attached.await {
        drop(tx);
        return discard(core, attachment.id).await.and(Err(error));
    }
    tx.commit().await.map(|()| attachment.into())
}

impl From<Attachment> for Upload {
    fn from(Attachment { id, mime_type, .. }: Attachment) -> Self {
        Self { id, url: format!("/api/uploads/{id}"), mime_type }
    }
}
