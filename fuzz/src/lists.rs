//! A cursor, given to the list that the first byte picks. It may be refused, but nothing may fail.

use anyhow::Result;
use serde_json::{Value, json};

use crate::cursors::{AFTER_A_KEY, TIME_AND_ID};
use crate::site::{self, Site};

/// Each list, with a cursor in its own form. One that starts with `/` is a path, and the rest
/// are an MCP address and a tool.
const LISTS: [(&str, &str); 12] = [
    ("/api/notes?", TIME_AND_ID),
    ("/api/threads/{thread}/notes?", TIME_AND_ID),
    ("/api/auth/tokens/{token}/activity?", "12"),
    ("api/mcp list_notes", TIME_AND_ID),
    ("api/mcp list_trash", TIME_AND_ID),
    ("api/mcp list_folders", AFTER_A_KEY),
    ("mcp list_folders", AFTER_A_KEY),
    ("mcp list_threads", AFTER_A_KEY),
    ("mcp list_requests", TIME_AND_ID),
    ("mcp get_thread", TIME_AND_ID),
    ("mcp get_note_history", "12"),
    // Without the prefix, this cursor is one of the signed ones that `/api/search` takes.
    ("mcp search", "threads.1"),
];

pub fn check(input: &[u8]) -> Result<bool> {
    let Some((&choice, cursor)) = input.split_first() else { return Ok(false) };
    let (list, _) = LISTS[usize::from(choice) % LISTS.len()];
    site::with(async |site| ask(site, list, &String::from_utf8_lossy(cursor)).await)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let seed = |(choice, (_, cursor)): (u8, (_, &str))| [&[choice], cursor.as_bytes()].concat();
    Ok((0..).zip(LISTS).map(seed).collect())
}

async fn ask(site: &Site, list: &str, cursor: &str) -> Result<bool> {
    if let Some((address, tool)) = list.split_once(' ') {
        let mut arguments = match tool {
            "get_thread" => json!({ "thread_id": site.thread }),
            "get_note_history" => json!({ "note_id": site.note }),
            "search" => json!({ "query": "word", "limit": 1 }),
            _ => json!({}),
        };
        arguments["cursor"] = Value::from(cursor);
        return Ok(site.tool(&format!("/{address}"), tool, arguments).await?.is_some());
    }
    let path = list.replace("{thread}", &site.thread).replace("{token}", &site.token_id)
        + &serde_urlencoded::to_string([("cursor", cursor)])?;
    Ok(site.send(None, ("GET", &path), "application/json", Vec::new()).await?.status().is_success())
}
