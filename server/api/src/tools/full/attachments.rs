//! Images and files, inside calls.

use base64::prelude::*;
use knotwork_core::attachments::{self, preview};
use knotwork_core::{Result, versions};
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, UploadId, VersionId};
use serde_json::json;

use crate::tools::{Answer, Context};

arguments! {
    /// Uploads a PNG, JPEG or WebP image of up to 5 MB. To show it, write `![description](attachment:ID)`
    /// with the receipt's entity_id in a note, within a day.
    pub(super) struct Upload {
        thread_id: FolderId,
        #[schemars(extend("enum" = ["image/png", "image/jpeg", "image/webp"]))]
        mime_type: String,
        /// The SHA-256 of the image's bytes, in hex.
        checksum: String,
        /// The image in base64.
        data: String,
        /// The note that it is for, if that exists already.
        note_id: Option<NoteId>,
    }

    /// Shows one of the images that get_note lists, as a PNG of at most 1,600 pixels a side.
    pub(super) struct Image {
        note_id: NoteId,
        attachment_id: UploadId,
        /// The version in which you found it, if any.
        version_id: Option<VersionId>,
    }

    /// Reads one of the files that get_note lists: the text of a text file or PDF, up to 1 MB, or a
    /// preview of an image.
    pub(super) struct File {
        note_id: NoteId,
        file_id: UploadId,
        /// Whichever suits the file, if left out.
        form: Option<Form>,
    }

    enum Form {
        Preview,
        Text,
    }
}

pub(super) async fn upload(
    c: Context,
    Upload { thread_id, mime_type, checksum, data, note_id }: Upload,
) -> Result<()> {
    let image = BASE64_STANDARD
        .decode(data)
        .or(Err(Code::InvalidAttachment.because("data is not base64.")))?;
    preview::verify(&image, &mime_type, &checksum)?;
    attachments::upload_for_thread(&c.core, &c.actor, thread_id, note_id, image.into()).await
}

pub(super) async fn image(
    c: Context,
    Image { note_id, attachment_id, version_id }: Image,
) -> Result<Answer> {
    // A note keeps its attachments whatever its text shows, so the version need only exist.
    if let Some(version) = version_id {
        versions::by_id(&c.core, &c.actor, note_id, version).await?;
    }
    file(c, File { note_id, file_id: attachment_id, form: Some(Form::Preview) }).await
}

pub(super) async fn file(c: Context, File { note_id, file_id, form }: File) -> Result<Answer> {
    let (file, bytes) =
        preview::read(&c.core, &c.actor, note_id, file_id, preview::MAX_SOURCE_BYTES).await?;
    let mut fields = json!({ "id": file.id, "note_id": note_id, "name": file.name, "mime_type": file.mime_type, "bytes": file.bytes });
    match form.unwrap_or(if file.mime_type.starts_with("image/") {
        Form::Preview
    } else {
        Form::Text
    }) {
        Form::Preview => Ok(Answer {
            fields,
            image: Some(("image/png".to_owned(), preview::image(&c.core, bytes).await?)),
        }),
        Form::Text => {
            let preview::Text { text, truncated } = preview::text(&c.core, &file, bytes).await?;
            (fields["text"], fields["truncated"]) = (text.into(), truncated.into());
            Ok(fields.into())
        }
    }
}
