//! A cursor that is read names one place in its list, and is written back as the same.

use anyhow::Result;
use knotwork_api::paging;
use knotwork_core::notes::list::parse_cursor;

pub const TIME_AND_ID: &str = "1893456000000_123e4567-e89b-42d3-a456-426614174000";
pub const AFTER_A_KEY: &str = "YWZ0ZXIgYQ";

pub fn check(input: &[u8]) -> Result<bool> {
    let Ok(cursor) = str::from_utf8(input) else { return Ok(false) };
    if let Ok((time, id)) = parse_cursor(cursor) {
        assert_eq!(parse_cursor(&format!("{time}_{id}"))?, (time, id));
        return Ok(true);
    }
    let Ok(key) = paging::key(Some(cursor.to_owned())) else { return Ok(false) };
    assert_eq!(paging::cursor(key), cursor);
    Ok(true)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    Ok(vec![TIME_AND_ID.into(), AFTER_A_KEY.into()])
}
