//! The cursors and page sizes of lists.

use base64::prelude::*;
use knotwork_core::{Error, Result};
use knotwork_model::error::Code;

const MARK: &str = "after ";

pub fn cursor(key: String) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(format!("{MARK}{key}"))
}

/// Without a cursor, the empty key, which comes before all others.
pub fn key(cursor: Option<String>) -> Result<String> {
    let Some(cursor) = cursor else { return Ok(String::new()) };
    let text =
        BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.and_then(|text| Some(text.strip_prefix(MARK)?.to_owned())).ok_or_else(foreign_cursor)
}

pub(super) fn limit(asked: Option<u32>, usual: u32, most: u32) -> Result<u32> {
    let limit = asked.unwrap_or(usual);
    let refusal = || Code::InvalidBody.because(format!("limit must be from 1 to {most}.")).into();
    (1..=most).contains(&limit).then_some(limit).ok_or_else(refusal)
}

pub(super) fn foreign_cursor() -> Error {
    Code::InvalidBody
        .because("That cursor did not come from this list. Start again without one.")
        .into()
}
