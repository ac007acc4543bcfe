//! A cursor, then the keys of a list. Paging on from it gives each later key once, in order.

use std::collections::BTreeSet;

use anyhow::Result;
use knotwork_api::paging::page;
use knotwork_core::notes::list::parse_cursor;

pub const TIME_AND_ID: &str = "1893456000000_123e4567-e89b-42d3-a456-426614174000";
pub const AFTER_A_KEY: &str = "YWZ0ZXIgYQ";

pub fn check(input: &[u8]) -> Result<bool> {
    let Ok(input) = str::from_utf8(input) else { return Ok(false) };
    let (cursor, keys) = input.split_once('\n').unwrap_or((input, ""));
    if let Ok((time, id)) = parse_cursor(cursor) {
        assert_eq!(parse_cursor(&format!("{time}_{id}"))?, (time, id));
        return Ok(true);
    }
    let keys = Vec::from_iter(BTreeSet::from_iter(keys.split('\n').take(9)));
    let read = |cursor: &str| page(keys.clone(), ToString::to_string, Some(cursor), 2);
    let Ok((mut seen, mut next)) = read(cursor) else { return Ok(false) };
    while let Some(cursor) = next {
        let (more, after) = read(&cursor)?;
        seen.extend(more);
        next = after;
    }
    assert!(keys.ends_with(&seen), "{seen:?} is not the rest of {keys:?}");
    Ok(true)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    Ok(vec![TIME_AND_ID.into(), format!("{AFTER_A_KEY}\nd\n字\na\nb\nc").into()])
}
