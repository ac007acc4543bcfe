//! What a file is, judged by its first bytes alone.

use knotwork_model::error::Code;

use crate::Result;
use crate::error::ensure;

/// A reader's browser would need hundreds of megabytes to show more.
const MAX_PIXELS: usize = 100_000_000;
const RASTER_IMAGES: [&str; 5] =
    ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];
const UNKNOWN: &str = "application/octet-stream";

/// Only raster images get an `image/*` type, and only those are ever shown inline.
pub(super) fn mime_type(head: &[u8]) -> Result<&'static str> {
    let Some(kind) = infer::get(head) else { return Ok(UNKNOWN) };
    if !RASTER_IMAGES.contains(&kind.mime_type()) {
        return Ok(match kind.matcher_type() {
            infer::MatcherType::Image => UNKNOWN,
            infer::MatcherType::Text => "text/plain",
            _ => kind.mime_type(),
        });
    }
    let unreadable =
        Code::UnsupportedMediaType.because("The image is damaged: its size cannot be read.");
    let size = imagesize::blob_size(head).or(Err(unreadable))?;
    let too_large = Code::FileTooLarge.because("An image can have 100 megapixels at most.");
    ensure(size.width.saturating_mul(size.height) <= MAX_PIXELS, too_large)?;
    Ok(kind.mime_type())
}
