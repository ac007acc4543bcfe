//! An attachment's bytes in the store. A row holds its place from before they are written until
//! after they are deleted, so a crash leaves no stray file.

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt};
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UploadId};
use knotwork_model::limits::Limit;
use knotwork_model::text;
use knotwork_model::time::DAY;
use object_store::ObjectStoreExt;
use tokio::io::AsyncWriteExt;

use super::{Attachment, sniff};
use crate::error::ensure;
use crate::store::upload_path as path;
use crate::{Core, Error, Result};

/// Enough to reach a JPEG's size behind its metadata.
const HEAD_BYTES: usize = 2 << 20;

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

pub async fn open(
    core: &Core,
    attachment: &Attachment,
) -> Result<BoxStream<'static, Result<Bytes>>> {
    Ok(core.files.get(&path(attachment.id)).await?.into_stream().err_into().boxed())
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

/// Deletes the files of purged notes and of uploads that never finished.
pub(crate) async fn delete_orphans(core: &Core) -> Result<()> {
    let orphans =
        sql!("SELECT id FROM uploads WHERE note_id IS NULL AND held_until <= $1", core.now());
    for id in orphans.all(&mut core.db.reader()).await? {
        discard(core, id).await?;
    }
    Ok(())
}

/// Deletes a file that belongs to no note.
pub(super) async fn discard(core: &Core, id: UploadId) -> Result<()> {
    match core.files.delete(&path(id)).await {
        Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
        Err(error) => return Err(error.into()),
    }
    sql!("DELETE FROM uploads WHERE id = $1", id).run(&mut core.db.writer()).await.map(drop)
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
