//! Taking a connection's changes back, as its person and through the ordinary operations.

use futures::FutureExt;
use knotwork_markdown as markdown;
use knotwork_model::connections::{Kept, Undo, Undone};
use knotwork_model::error::Code;
use knotwork_model::folders::FolderDeletion;
use knotwork_model::id::{ConnectionId, FolderId, NoteId};
use knotwork_model::notes::{Change, Filing};
use knotwork_model::threads::Marks;

use super::{Deed, Entry};
use crate::error::ensure;
use crate::folders::change::{self, Settings};
use crate::notes::{access, filing, rename};
use crate::{Actor, Core, Error, Result, edits, folders, live, reminders, trash};

pub async fn undo(core: &Core, actor: &Actor, id: ConnectionId, request: Undo) -> Result<Undone> {
    let db = &mut core.db.reader();
    let entries = super::select(db, actor, id).await?;
    let entries = match (request.activity_id, request.since) {
        (Some(one), None) => entries.then(" AND id = ").value(&one),
        (None, Some(since)) => entries.then(" AND created_at >= ").value(&since),
        _ => return Err(Code::InvalidBody.because("Give either activityId or since.").into()),
    };
    let entries: Vec<Entry> = entries.then(" ORDER BY position DESC").all(db).await?;
    ensure(request.activity_id.is_none() || !entries.is_empty(), Code::NotFound)?;

    let mut outcome = Undone { undone: Vec::new(), kept: Vec::new() };
    for entry in entries.iter().filter(|entry| entry.undone_at.is_none()) {
        match core.without_budgets(reverse(core, actor, &entry.deed).boxed()).await {
            Ok(()) => {
                let mark =
                    sql!("UPDATE activity SET undone_at = $2 WHERE id = $1", entry.id, core.now());
                mark.run(&mut core.db.writer()).await?;
                outcome.undone.push(entry.id);
            }
            Err(Error::Refused(refusal)) => outcome.kept.push(Kept {
                activity: super::present(db, actor, entry).await?,
                code: refusal.error.code,
                message: refusal.error.message,
            }),
            Err(error) => return Err(error),
        }
    }
    core.publish([actor.space()], Change::Connections);
    Ok(outcome)
}

async fn reverse(core: &Core, actor: &Actor, deed: &Deed) -> Result<()> {
    let db = &mut core.db.reader();
    match deed {
        Deed::CreatedNote { note, fingerprint, title } => {
            let found = access::find(db, actor, *note).await?.ok_or(Code::NotFound)?;
            if found.is_trashed {
                return Ok(());
            }
            let has_title = title.as_ref().is_none_or(|title| *title == found.note.title);
            ensure_untouched(
                has_title && markdown::fingerprint(&live::text(core, *note).await?) == *fingerprint,
            )?;
            trash::trash(core, actor, *note).await
        }
        Deed::Edited { note, edits } => edits::history::undo(core, actor, *note, edits).await,
        Deed::Renamed { note, from, to } => {
            rename::retitle(core, actor, *note, to, from.clone()).await
        }
        Deed::Filed { note, from, to } => refile(core, actor, *note, *to, *from).await,
        Deed::MovedToGroup { .. } => Err(Code::Forbidden
            .because("A note cannot leave a group. Copy it to your own notes instead.")
            .into()),
        Deed::Marked { note, from, to } => {
            let now = access::readable(db, actor, *note).await?.note;
            let pinned_at = back(&from.pinned_at, &to.pinned_at, Some(now.pinned_at))?;
            let done_at = back(&from.done_at, &to.done_at, Some(now.done_at))?;
            filing::mark(core, actor, *note, Marks { pinned_at, done_at }).await.map(drop)
        }
        Deed::TrashedNote { note } => trash::restore_one(core, actor, *note).await.map(drop),
        Deed::RestoredNote { note } => trash::ensure_trashed(core, actor, *note).await,
        Deed::CreatedFolder { folder } => {
            match folders::delete::trash(
                core,
                actor,
                *folder,
                FolderDeletion { only_if_empty: Some(true) },
            )
            .await
            {
                Err(error) if error.is(Code::FolderNotEmpty) => ensure_untouched(false),
                outcome => outcome,
            }
        }
        Deed::ChangedFolder { folder, from, to } => {
            let revert = |now: Settings| {
                Ok(Settings {
                    name: back(&from.name, &to.name, now.name)?,
                    parent: back(&from.parent, &to.parent, now.parent)?,
                    status: back(&from.status, &to.status, now.status)?,
                    description: back(&from.description, &to.description, now.description)?,
                    archived: back(&from.archived, &to.archived, now.archived)?,
                })
            };
            change::set(core, actor, *folder, revert).await.map(drop)
        }
        Deed::TrashedFolder { folder } => {
            folders::restore::restore(core, actor, *folder).await.map(drop)
        }
        Deed::RestoredFolder { folder } => {
            folders::delete::trash(core, actor, *folder, FolderDeletion::default()).await
        }
        Deed::Dissolved { folder, into, notes, folders } => {
            folders::restore::restore(core, actor, *folder).await?;
            // Whatever someone has since moved or deleted stays where they put it.
            let lenient = |outcome| match outcome {
                Err(Error::Refused(_)) => Ok(()),
                outcome => outcome,
            };
            for note in notes {
                lenient(refile(core, actor, *note, *into, Some(*folder)).await)?;
            }
            for child in folders {
                let put_back = |now: Settings| {
                    Ok(Settings { parent: back(&Some(*folder), into, now.parent)?, ..now })
                };
                lenient(change::set(core, actor, *child, put_back).await.map(drop))?;
            }
            Ok(())
        }
        Deed::Reminder { target, from, to } => {
            let now = reminders::get(core, actor, *target).await?.map(|reminder| reminder.rule);
            match back(from, to, now)? {
                Some(rule) => reminders::set(core, actor, *target, rule, true).await.map(drop),
                None => reminders::remove(core, actor, *target).await,
            }
        }
    }
}

async fn refile(
    core: &Core,
    actor: &Actor,
    note: NoteId,
    from: Option<FolderId>,
    to: Option<FolderId>,
) -> Result<()> {
    let now = access::readable(&mut core.db.reader(), actor, note).await?.note.folder_id;
    let folder_id = back(&to, &from, now)?.map(|id| id.to_string());
    filing::file(core, actor, note, Filing { folder_id }).await.map(drop)
}

/// The value to leave, where the connection changed `from` into `to` and it is `now`.
fn back<T: PartialEq + Clone>(from: &T, to: &T, now: T) -> Result<T> {
    if from == to {
        return Ok(now);
    }
    ensure_untouched(now == *to || now == *from).map(|()| from.clone())
}

pub(crate) fn ensure_untouched(is_untouched: bool) -> Result<()> {
    ensure(
        is_untouched,
        Code::Stale.because("Someone has changed it since, so it was left as it is."),
    )
}
