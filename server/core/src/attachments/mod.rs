//! Files attached to notes.

pub mod preview;
mod sniff;

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt};
use knotwork_model::content::Upload;
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, SpaceId, UploadId};
use knotwork_model::limits::Limit;
use knotwork_model::text;
use knotwork_model::time::DAY;
use object_store::ObjectStoreExt;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::db::Conn;
use crate::error::ensure;
use crate::notes::access;
use crate::notes::create::PlaceRequest;
use crate::operations::{self, Entity};
use crate::rates::Budget;
use crate::store::upload_path as path;
use crate::{Actor, Core, Error, Result, folders, spaces};

/// Enough to reach a JPEG's size behind its metadata.
const HEAD_BYTES: usize = 2 << 20;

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
    if !text.contains("attachment:") && !text.contains("/api/uploads/") {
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

/// Stores the file. It belongs to no note until `attach`.
pub(crate) async fn receive(
    core: &Core,
    note_id: NoteId,
    name: &str,
    chunks: impl Stream<Item = Result<Bytes>>,
) -> Result<Attachment> {
    let limit = core.limit(Limit::UploadMaxBytes);
    let mut bytes = 0;
    let mut chunks = std::pin::pin!(chunks.fuse().map(|chunk| {
        let chunk = chunk?;
        bytes += chunk.len() as i64;
        ensure(bytes <= limit, Code::FileTooLarge.over(limit)).map(|()| chunk)
    }));
    let mut head = Vec::new();
    while head.len() < HEAD_BYTES
        && let Some(chunk) = chunks.try_next().await?
    {
        head.extend_from_slice(&chunk);
    }
    ensure(!head.is_empty(), Code::InvalidBody.because("The file is empty."))?;
    let mime_type = sniff::mime_type(&head)?.to_owned();
    let name = text::as_folder_name(name.rsplit(['/', '\\']).next().unwrap_or_default(), 200);
    let mut attachment = Attachment { id: core.new_id(), note_id, name, mime_type, bytes: 0 };

    reserve(core, &attachment).await?;
    let mut file = core.files.writer(path(attachment.id), limit as u64);
    file.put(head.into()).await?;
    while let Some(chunk) = chunks.next().await {
        match chunk {
            Ok(chunk) => file.put(chunk).await?,
            Err(error) => return file.abort().await.map_err(Error::from).and(Err(error)),
        }
    }
    file.shutdown().await.map_err(anyhow::Error::from)?;
    attachment.bytes = bytes;
    Ok(attachment)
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

pub async fn open(
    core: &Core,
    attachment: &Attachment,
) -> Result<BoxStream<'static, Result<Bytes>>> {
    Ok(core.files.get(&path(attachment.id)).await?.into_stream().err_into().boxed())
}

pub(crate) async fn find(core: &Core, id: UploadId) -> Result<Attachment> {
    let attachment = sql!("SELECT * FROM uploads WHERE id = $1 AND note_id IS NOT NULL", id);
    Ok(attachment.optional(&mut core.db.reader()).await?.ok_or(Code::NotFound)?)
}

pub(crate) async fn of_note(conn: &mut Conn, note: NoteId) -> Result<Vec<Attachment>> {
    sql!("SELECT * FROM uploads WHERE note_id = $1", note).all(conn).await
}

/// Copies the file. The copy belongs to no note until `attach`.
pub(crate) async fn duplicate(
    core: &Core,
    original: Attachment,
    note_id: NoteId,
) -> Result<Attachment> {
    let source = path(original.id);
    let copy = Attachment { id: core.new_id(), note_id, ..original };
    reserve(core, &copy).await?;
    core.files.copy(&source, &path(copy.id)).await?;
    Ok(copy)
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

/// Deletes the files of purged notes and of uploads that never finished.
pub(crate) async fn delete_orphans(core: &Core) -> Result<()> {
    let orphans =
        sql!("SELECT id FROM uploads WHERE note_id IS NULL AND held_until <= $1", core.now());
    for id in orphans.all(&mut core.db.reader()).await? {
        discard(core, id).await?;
    }
    Ok(())
}

async fn reserve(core: &Core, attachment: &Attachment) -> Result<()> {
    let row = sql!(
        "INSERT INTO uploads (id, name, mime_type, held_until) VALUES ($1, $2, $3, $4)",
        attachment.id,
        attachment.name,
        attachment.mime_type,
        core.now() + DAY,
    );
    row.run(&mut core.db.writer()).await.map(drop)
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

/// Deletes a file that belongs to no note.
async fn discard(core: &Core, id: UploadId) -> Result<()> {
    match core.files.delete(&path(id)).await {
        Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
        Err(error) => return Err(error.into()),
    }
    sql!("DELETE FROM uploads WHERE id = $1", id).run(&mut core.db.writer()).await.map(drop)
}

impl From<Attachment> for Upload {
    fn from(Attachment { id, mime_type, .. }: Attachment) -> Self {
        Self { id, url: format!("/api/uploads/{id}"), mime_type }
    }
}
