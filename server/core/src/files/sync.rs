//! A file on its way back: merged into its note, or made into a new one.

use knotwork_markdown as markdown;
use knotwork_model::edits::{BaseProblem, RenameFailure, SyncResult, Synced};
use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::{NoteId, OperationId};
use knotwork_model::time::MINUTE;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Range;
use super::header::{self, Header};
use super::tokens::Transfer;
use crate::edits::copies::{self, Merged, unavailable};
use crate::error::ensure;
use crate::notes::create::{Draft, PlaceRequest};
use crate::notes::{access, links, rename};
use crate::operations::Operation;
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result, edits, folders};

pub async fn put(core: &Core, transfer: &Transfer, file: &[u8]) -> Result<Synced> {
    let (actor, range) = (&transfer.actor, transfer.range(true)?);
    let file = str::from_utf8(file)
        .or(Err(Code::InvalidBody
            .because("The file is not UTF-8. Save it as UTF-8, and send it again.")))?;
    let file = edits::incoming(file)?;
    match header::read(&file)? {
        (Header { copy: Some((id, base)), title, .. }, text) => {
            write_back(core, actor, range, id, &base, title, text).await
        }
        (header, text) => create(core, actor, range, header, text).await,
    }
}

async fn write_back(
    core: &Core,
    actor: &Actor,
    range: Range,
    id: NoteId,
    base: &str,
    title: Option<String>,
    text: &str,
) -> Result<Synced> {
    let db = &mut core.db.reader();
    let found = access::readable(db, actor, id).await?;
    range.remaining(db, actor).await?.require(&found.note)?;
    found.require(|may| may.edit)?;
    let copy = copies::find(core, actor, id, base).await?.map_err(unavailable)?;
    let changes_text = text != copy.markdown && copy.sent != Some(markdown::fingerprint(text));
    let title = title.filter(|title| *title != copy.title && *title != found.note.title);
    let was_renamed = found.note.title != copy.title && !found.note.untitled;
    match () {
        () if copy.reverted => return Err(unavailable(BaseProblem::Reverted)),
        () if changes_text && copy.sent.is_some() => {
            return Err(unavailable(BaseProblem::AlreadySent));
        }
        () if title.is_some() && was_renamed => return Err(unavailable(BaseProblem::NoteChanged)),
        () if !changes_text && title.is_none() => return unchanged(core, actor, id, 0),
        () => core.spend(Budget::TransferWrite, actor.id())?,
    }

    let mut merged = Merged::default();
    if changes_text {
        ensure(!markdown::public_text(text).trim().is_empty(), Code::EmptyContent)?;
        check_closed(&copy.markdown, text)?;
        edits::check(core, &copy.markdown, text).await?;
        merged = copies::merge(core, actor, &copy, text.to_owned(), true)
            .await?
            .ok_or(unavailable(BaseProblem::NoteChanged))?;
    }
    let Merged { edits: edit_ids, applied, same, unbound_wikilinks } = merged;
    if applied == 0 && title.is_none() {
        core.spend_many(Budget::TransferWrite, actor.id(), -1)?;
        return unchanged(core, actor, id, same);
    }
    let rename_failed = match &title {
        None => None,
        Some(_) => {
            // Where the first line stands in for the title, the text may just have changed it.
            let held = if found.note.untitled {
                access::readable(db, actor, id).await?.note.title
            } else {
                copy.title
            };
            match rename::retitle(core, actor, id, &held, title.clone()).await {
                Err(error) if applied == 0 && error.is(Code::Stale) => {
                    return Err(unavailable(BaseProblem::NoteChanged));
                }
                Err(error @ Error::Refused(_)) if applied > 0 => Some(failure(&error)),
                outcome => outcome.map(|()| None)?,
            }
        }
    };
    let (result, renamed) = (
        if applied > 0 { SyncResult::Applied } else { SyncResult::Renamed },
        title.is_some() && rename_failed.is_none(),
    );
    Ok(Synced {
        applied,
        same,
        edit_ids,
        renamed,
        rename_failed,
        unbound_wikilinks,
        ..synced(id, result)
    })
}

/// The same file again within half an hour is taken for a retry.
async fn create(
    core: &Core,
    actor: &Actor,
    range: Range,
    header: Header,
    text: &str,
) -> Result<Synced> {
    let (db, place) = (&mut core.db.reader(), place(core, actor, range, &header).await?);
    let identity = json!([range, header.folder, header.title, text]).to_string();
    let digest = Sha256::digest(&identity);
    let key: [u8; 16] = std::array::from_fn(|index| digest[index]);
    let operation = Operation::new(core, Some(OperationId::from(key)), &identity, 30 * MINUTE);
    loop {
        let title = header.title.clone();
        let write = async move |actor: Actor| {
            core.spend(Budget::TransferWrite, actor.id())?;
            check_closed("", text)?;
            let content = (!text.trim().is_empty() || title.is_none()).then(|| text.to_owned());
            Draft::new(core, &actor, core.new_id(), title, content)
                .await?
                .create(core, &actor, place)
                .await?;
            Ok(serde_json::Value::Null)
        };
        let outcome = operation.clone().once(core, actor, write).await?;
        let id = serde_json::from_value(outcome.answer["entity_id"].clone())
            .map_err(anyhow::Error::from)?;
        if !outcome.is_repeat {
            let unbound_wikilinks = links::count_unbound(db, actor, id, text).await?;
            return Ok(Synced {
                created: true,
                unbound_wikilinks,
                ..synced(id, SyncResult::Created)
            });
        }
        if access::find(db, actor, id).await?.is_some_and(|found| !found.is_trashed) {
            return unchanged(core, actor, id, 0);
        }
        operation.forget(core, actor).await?;
    }
}

/// The file's folder, else the token's folder or group, else the top of the person's own notes.
async fn place(core: &Core, actor: &Actor, range: Range, header: &Header) -> Result<PlaceRequest> {
    let db = &mut core.db.reader();
    let extent = range.remaining(db, actor).await?;
    let folder = header.folder.or(if let Range::Folder { folder_id } = range {
        Some(folder_id)
    } else {
        None
    });
    let space = match folder {
        Some(folder) => folders::visible(db, actor, folder).await?.space,
        None => extent.space.unwrap_or(Space::Personal),
    };
    let outside = Code::Forbidden.because("A new note cannot go there: it is outside this token's range, or among notes shared with you.");
    ensure(space != Space::Shared && extent.covers(space, folder), outside)?;
    let place = PlaceRequest::at(space.group_id(), folder);
    place.check(db, actor, Code::Forbidden).await.map(|_| place)
}

fn check_closed(old: &str, new: &str) -> Result<()> {
    Ok(edits::keeps_closed(old, new)
        .map_err(|reason| Code::InvalidBody.because(reason.to_string()))?)
}

fn failure(error: &Error) -> RenameFailure {
    match () {
        () if error.is(Code::NotFound) => RenameFailure::Gone,
        () if error.is(Code::Stale) => RenameFailure::TitleChanged,
        () => RenameFailure::OwnershipChanged,
    }
}

fn unchanged(core: &Core, actor: &Actor, id: NoteId, same: usize) -> Result<Synced> {
    core.spend(Budget::TokenRead, actor.id())
        .map(|()| Synced { same, ..synced(id, SyncResult::Unchanged) })
}

fn synced(id: NoteId, result: SyncResult) -> Synced {
    Synced {
        id,
        created: false,
        result,
        applied: 0,
        same: 0,
        edit_ids: Vec::new(),
        renamed: false,
        rename_failed: None,
        unbound_wikilinks: 0,
        base: None,
    }
}
