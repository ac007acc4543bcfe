//! A note's earlier versions.

use knotwork_core::edits::copies;
use knotwork_core::{Result, versions};
use knotwork_model::id::{NoteId, VersionId};
use knotwork_model::versions::{Version, VersionQuery};
use serde_json::{Value, json};

use crate::tools::{Context, paging};

arguments! {
    /// Lists the saved versions of a note, newest first. One is saved after a few quiet minutes.
    pub(super) struct List {
        note_id: NoteId,
        cursor: Option<String>,
    }

    /// Reads the text of one version from get_note_history.
    pub(super) struct Get {
        note_id: NoteId,
        version_id: VersionId,
    }

    /// Makes a version's text the note's text. Call get_note first: if the note has changed since,
    /// this answers preview_changed and writes nothing.
    pub(super) struct Restore {
        note_id: NoteId,
        version_id: VersionId,
        /// From get_note.
        context_receipt: String,
    }
}

pub(super) async fn list(c: Context, List { note_id, cursor }: List) -> Result<Value> {
    let before =
        cursor.map(|cursor| cursor.parse()).transpose().map_err(|_| paging::foreign_cursor())?;
    let page = versions::list(
        &c.core,
        &c.actor,
        note_id,
        VersionQuery { before, ..VersionQuery::default() },
    )
    .await?;
    Ok(
        json!({ "versions": Value::from_iter(page.versions.iter().map(describe)), "next_cursor": page.next_before.map(|seq| seq.to_string()) }),
    )
}

pub(super) async fn get(c: Context, Get { note_id, version_id }: Get) -> Result<Value> {
    let (version, markdown) = versions::by_id(&c.core, &c.actor, note_id, version_id).await?;
    let mut version = describe(&version);
    version["content"] = json!({ "markdown": markdown });
    Ok(json!({ "version": version }))
}

pub(super) async fn restore(
    c: Context,
    Restore { note_id, version_id, context_receipt }: Restore,
) -> Result<()> {
    copies::restore_version(&c.core, &c.actor, note_id, version_id, &context_receipt).await
}

fn describe(Version { id, kind, name, editors, created_at, .. }: &Version) -> Value {
    json!({ "id": id, "kind": kind, "name": name, "editors": editors, "created_at": created_at })
}
