//! The part of a section to show for a hit.

use knotwork_model::text::push_search_key;

/// In UTF-16 units.
const LENGTH: usize = 160;
const CHARS_BEFORE: usize = 30;

/// An excerpt of `body` near the first place where its search key has `key_offset`.
pub(super) fn around(body: &str, key_offset: usize) -> String {
    let mut key = String::new();
    let is_past = |&(_, c): &(usize, char)| {
        push_search_key(&mut key, c);
        key.len() > key_offset
    };
    let hit = body.char_indices().find(is_past).map_or(0, |(offset, _)| offset);
    let start = match body[..hit].char_indices().rev().nth(CHARS_BEFORE) {
        Some((start, _)) => body[start..hit].find(' ').map_or(start, |space| start + space + 1),
        None => 0,
    };
    let excerpt = knotwork_markdown::cut_to_units(&body[start..], LENGTH - 2);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{excerpt}{}", ellipsis(start > 0), ellipsis(start + excerpt.len() < body.len()))
}
