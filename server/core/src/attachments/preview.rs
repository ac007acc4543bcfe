//! Attachments in the forms that a model can take in: a small image, or text.

use std::io::Cursor;

use bytes::Bytes;
use futures::TryStreamExt;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UploadId};
use sha2::{Digest, Sha256};

use super::Attachment;
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Actor, Core, Result};

const PREVIEW_SIDE: u32 = 1600;
const PREVIEW_BYTES: usize = 1 << 20;
const TEXT_BYTES: usize = 1_000_000;
/// Making a preview holds the whole file in memory.
pub const MAX_SOURCE_BYTES: i64 = 50 << 20;
const MAX_SENT_BYTES: usize = 5_000_000;
const MAX_SENT_PIXELS: usize = 20_000_000;

pub struct Text {
    pub text: String,
    pub truncated: bool,
}

/// One of a note's attachments, if it is no larger than `max_bytes`.
pub async fn read(
    core: &Core,
    actor: &Actor,
    note: NoteId,
    id: UploadId,
    max_bytes: i64,
) -> Result<(Attachment, Vec<u8>)> {
    core.spend(Budget::ContentRead, actor.id())?;
    let attachment = super::in_note(core, actor, note, id).await?;
    ensure(attachment.bytes <= max_bytes, Code::FileTooLarge.over(max_bytes))?;
    let chunks: Vec<Bytes> = super::open(core, &attachment).await?.try_collect().await?;
    Ok((attachment, chunks.concat()))
}

/// A PNG of at most 1600 pixels a side and 1 MiB.
pub async fn image(core: &Core, file: Vec<u8>) -> Result<Vec<u8>> {
    let unreadable = Code::InvalidAttachment
        .because("This file has no preview: it is not a PNG, JPEG, GIF or WebP image.");
    Ok(core.compute_in(&core.workers, move || shrink(&file)).await?.or(Err(unreadable))?)
}

/// The text of a UTF-8 file or a PDF.
pub async fn text(core: &Core, attachment: &Attachment, file: Vec<u8>) -> Result<Text> {
    let (text, cause) = match attachment.mime_type.as_str() {
        "application/pdf" => (
            core.compute_in(&core.workers, move || pdf_text(&file)).await?.ok(),
            "The PDF is damaged or needs a password.",
        ),
        _ => (
            String::from_utf8(file).ok().filter(|text| !text.contains('\0')),
            "This file has no text to read: it is not an image, a PDF or UTF-8 text.",
        ),
    };
    let text = text.ok_or(Code::InvalidAttachment.because(cause))?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(Text {
        text: text[..text.floor_char_boundary(TEXT_BYTES)].to_owned(),
        truncated: text.len() > TEXT_BYTES,
    })
}

/// Checks an image that came inside a call against what the call says of it.
pub fn verify(image: &[u8], mime_type: &str, sha256: &str) -> Result<()> {
    let invalid = |reason| Code::InvalidAttachment.because(reason);
    ensure(image.len() <= MAX_SENT_BYTES, Code::ContentTooLarge.over(MAX_SENT_BYTES as i64))?;
    let digest: String = Sha256::digest(image).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure(
        digest.eq_ignore_ascii_case(sha256),
        invalid("checksum is not the SHA-256, in hex, of the decoded data."),
    )?;
    let is_declared = infer::get(image).is_some_and(|kind| kind.mime_type() == mime_type);
    let is_allowed = ["image/png", "image/jpeg", "image/webp"].contains(&mime_type);
    ensure(
        is_declared && is_allowed,
        invalid("data must be a PNG, JPEG or WebP image, and mime_type must say which."),
    )?;
    let fits = imagesize::blob_size(image)
        .is_ok_and(|size| size.width.saturating_mul(size.height) <= MAX_SENT_PIXELS);
    ensure(fits, invalid("The image is damaged, or has more than 20 megapixels."))
}

fn shrink(file: &[u8]) -> image::ImageResult<Vec<u8>> {
    let mut decoder = ImageReader::new(Cursor::new(file)).with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let original = DynamicImage::from_decoder(decoder)?;
    let mut side = original.width().max(original.height()).min(PREVIEW_SIDE);
    loop {
        let (mut preview, mut png) = (original.thumbnail(side, side), Cursor::new(Vec::new()));
        preview.apply_orientation(orientation);
        preview.write_to(&mut png, ImageFormat::Png)?;
        if png.get_ref().len() <= PREVIEW_BYTES {
            return Ok(png.into_inner());
        }
        side = side * 2 / 3;
    }
}

fn pdf_text(file: &[u8]) -> lopdf::Result<String> {
    let (document, mut text) = (lopdf::Document::load_mem(file)?, String::new());
    for page in document.get_pages().into_keys() {
        if text.len() > TEXT_BYTES {
            break;
        }
        text += &document.extract_text_with_limit(&[page], 16 << 20)?;
    }
    Ok(text)
}
