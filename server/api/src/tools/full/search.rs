//! One search over threads and notes.

use knotwork_core::folders::page::{Order, page};
use knotwork_core::search::{self, Within};
use knotwork_core::{Result, folders};
use knotwork_model::folders::{Folder, FolderKind};
use knotwork_model::id::FolderId;
use knotwork_model::search::{SearchMode, SearchQuery};
use knotwork_model::text::search_key;
use serde_json::{Value, json};

use super::{State, notes, threads};
use crate::tools::{Context, paging};

/// Starts a cursor that is still among the threads, and goes on with how many have been given.
const THREADS: &str = "threads.";

arguments! {
    /// Finds threads by title and description, and then notes by title and text. Every word must
    /// occur, in any order; case and accents do not count. Results are previews: read a note with get_note.
    pub(super) struct Search {
        /// From 1 to 200 characters.
        query: String,
        cursor: Option<String>,
        /// From 1 to 50; 20 if left out.
        limit: Option<u32>,
        /// `active` if left out.
        state: Option<State>,
        /// Only this thread.
        thread_id: Option<FolderId>,
        /// Only this folder, and all inside it.
        folder_id: Option<FolderId>,
    }
}

pub(super) async fn search(
    c: Context,
    Search { query, cursor, limit, state, thread_id, folder_id }: Search,
) -> Result<Value> {
    let (limit, state, folder) =
        (paging::limit(limit, 20, 50)?, state.unwrap_or_default(), thread_id.or(folder_id));
    let given = match cursor.as_deref().map(|cursor| cursor.strip_prefix(THREADS)) {
        Some(Some(count)) => Some(count.parse::<usize>().map_err(|_| paging::foreign_cursor())?),
        Some(None) => None,
        None => Some(0),
    };
    let mut results = Vec::new();
    if let Some(given) = given {
        let page: Vec<_> = matching_threads(&c, &query, state, folder)
            .await?
            .into_iter()
            .skip(given)
            .take(limit as usize)
            .collect();
        results = threads::describe(&c, &page).await?;
        results.iter_mut().for_each(|thread| thread["type"] = "thread".into());
    }
    let room = limit - results.len() as u32;
    let query = SearchQuery {
        q: query,
        limit: Some(room.max(1)),
        mode: Some(SearchMode::Words),
        cursor: cursor.filter(|_| given.is_none()),
        ..SearchQuery::default()
    };
    let is = |wanted| state == wanted || state == State::All;
    let within = Within {
        folder,
        active: is(State::Active),
        archived: is(State::Archived),
        trashed: is(State::Trash),
    };
    let found = search::search_within(&c.core, &c.actor, query, within).await?;
    if room == 0 {
        return Ok(
            json!({ "results": results, "next_cursor": format!("{THREADS}{}", given.unwrap_or(0) + limit as usize) }),
        );
    }
    for hit in found.hits {
        let mut note = notes::place(&c, &hit.note).await?;
        let preview = hit.matches.first().map_or(&hit.note.title, |section| &section.snippet);
        (note["type"], note["preview"], note["truncated"]) =
            ("note".into(), json!(preview), true.into());
        note["matches"] = json!(hit.matches);
        results.push(note);
    }
    Ok(json!({ "results": results, "next_cursor": found.next_cursor }))
}

async fn matching_threads(
    c: &Context,
    query: &str,
    state: State,
    within: Option<FolderId>,
) -> Result<Vec<Folder>> {
    let (key, filter, all) =
        (search_key(query), state.filter(FolderKind::Thread), u32::MAX as usize);
    let (mut threads, _) = page(&c.core, &c.actor, filter, Order::Oldest, "", all).await?;
    threads.retain(|thread| {
        let text = search_key(&format!(
            "{} {}",
            thread.name,
            thread.thread.as_ref().map_or("", |details| &details.description)
        ));
        !key.trim().is_empty() && key.split_whitespace().all(|word| text.contains(word))
    });
    if let Some(root) = within {
        let below = folders::below(&c.core, &c.actor, root).await?;
        threads.retain(|thread| below.iter().any(|folder| folder.id == thread.id));
    }
    Ok(threads)
}
