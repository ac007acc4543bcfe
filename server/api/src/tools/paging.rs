//! Pages of lists that are read whole.

use base64::prelude::*;
use knotwork_core::{Error, Result};
use knotwork_model::error::Code;

const MARK: &str = "after ";

/// The items after `cursor` in the order of their keys, and the cursor of the next page.
pub fn page<T>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> String,
    cursor: Option<&str>,
    limit: usize,
) -> Result<(Vec<T>, Option<String>)> {
    if let Some(cursor) = cursor {
        let decoded = BASE64_URL_SAFE_NO_PAD
            .decode(cursor)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let after = decoded
            .as_deref()
            .and_then(|text| text.strip_prefix(MARK))
            .ok_or_else(foreign_cursor)?;
        items.retain(|item| *key(item) > *after);
    }
    items.sort_by_cached_key(&key);
    let has_more = items.len() > limit;
    items.truncate(limit);
    let next = items
        .last()
        .filter(|_| has_more)
        .map(|last| BASE64_URL_SAFE_NO_PAD.encode(format!("{MARK}{}", key(last))));
    Ok((items, next))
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
