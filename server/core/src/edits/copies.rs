//! A note as someone read it, kept so that the whole text that they send back can be merged in.

use std::sync::Arc;

use knotwork_markdown::{self as markdown, Splice};
use knotwork_model::edits::{BaseProblem, EditOp};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::{EditId, NoteId, UserId, VersionId};
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::notes::Note;

use super::history::joined;
use super::session::{Part, Sent, Session};
use crate::db::Conn;
use crate::error::ensure;
use crate::notes::access;
use crate::operations::KEPT_FOR;
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result, live, versions};

const KEPT_PER_PERSON: usize = 10;
/// A write that changes more places than this is one row, so that it does not flush the history.
const MAX_ROWS: usize = 50;

/// A note with its text at one moment.
pub struct Snapshot {
    pub note: Note,
    pub markdown: String,
    pub content_revision: i64,
    /// Names this copy: a file's `base`, or a `context_receipt`.
    pub base: String,
}

pub(crate) struct Copy {
    base: String,
    note_id: NoteId,
    user_id: UserId,
    pub title: String,
    pub markdown: String,
    pub sent: Option<String>,
    pub reverted: bool,
}

from_row!(Copy { base, note_id, user_id, title, markdown, sent, reverted });

#[derive(Default)]
pub(crate) struct Merged {
    pub edits: Vec<EditId>,
    pub applied: usize,
    pub same: usize,
    pub unbound_wikilinks: usize,
}

impl Snapshot {
    pub(crate) async fn take(core: &Core, actor: &Actor, note: Note) -> Result<Self> {
        let (markdown, content_revision) = live::peek(core, note.id).await?;
        let base = name(core, actor, &note, &markdown, content_revision);
        Ok(Self { note, markdown, content_revision, base })
    }

    /// Stores it, if it could be sent back.
    pub(crate) async fn keep(&self, core: &Core, tx: &mut Conn, actor: &Actor) -> Result<()> {
        if !self.note.permissions.edit || self.markdown.len() > MAX_WRITE {
            return Ok(());
        }
        let insert = sql!(
            "INSERT INTO copies (base, note_id, user_id, title, markdown, used_at)
             SELECT $1, id, $3, $4, $5, $6 FROM notes WHERE id = $2
             ON CONFLICT (base) DO UPDATE SET used_at = excluded.used_at",
            self.base,
            self.note.id,
            actor.id(),
            self.note.title,
            self.markdown,
            core.now(),
        );
        insert.run(tx).await?;
        let surplus = sql!(
            "DELETE FROM copies WHERE note_id = $1 AND user_id = $2 AND base NOT IN (SELECT base FROM copies
                 WHERE note_id = $1 AND user_id = $2 ORDER BY used_at DESC LIMIT {KEPT_PER_PERSON})",
            self.note.id,
            actor.id(),
        );
        surplus.run(tx).await.map(drop)
    }
}

/// Reads a note whole, in order to change it later.
pub async fn read(core: &Core, actor: &Actor, id: NoteId) -> Result<Snapshot> {
    let note = access::readable(&mut core.db.reader(), actor, id).await?.note;
    core.spend(Budget::ContentRead, actor.id())?;
    let (snapshot, mut tx) = (Snapshot::take(core, actor, note).await?, core.db.begin().await?);
    snapshot.keep(core, &mut tx, actor).await?;
    tx.commit().await?;
    live::show_assistant(core, actor, id, None).await;
    Ok(snapshot)
}

/// Makes the changes that `text` makes to the copy that was read, and keeps those of others.
pub async fn update(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    receipt: &str,
    text: &str,
) -> Result<()> {
    let (db, text) = (&mut core.db.reader(), super::incoming(text)?);
    access::require(db, actor, id, |may| may.edit).await?;
    let too_large = Code::ContentTooLarge
        .because("This note is over 256 KiB. Change it with read_note_section and edit_note.");
    let copy = match find(core, actor, id, receipt).await? {
        Err(_) if live::text(core, id).await?.len() > MAX_WRITE => return Err(too_large.into()),
        copy => copy.or(Err(Code::RereadRequired))?,
    };
    ensure(text.len() <= MAX_WRITE, too_large)?;
    core.spend(Budget::Edit, actor.id())?;
    super::check(core, &copy.markdown, &text).await?;
    merge(core, actor, &copy, text, false).await?.ok_or(Code::StaleBlock)?;
    Ok(())
}

/// Makes a version's text the note's, if the note is still as it was read.
pub async fn restore_version(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    version: VersionId,
    receipt: &str,
) -> Result<()> {
    access::require(&mut core.db.reader(), actor, id, |may| may.edit).await?;
    let (_, insert) = versions::by_id(core, actor, id, version).await?;
    core.spend(Budget::Edit, actor.id())?;
    live::retrying(|| async {
        let session = Session::open(core, actor, id).await?;
        let text = &session.before.text;
        ensure(receipt.starts_with(&text_part(core, actor, id, text)), Code::PreviewChanged)?;
        let splice = Splice { range: 0..text.len(), insert: insert.clone() };
        session
            .commit(
                vec![Part { op: EditOp::ReplaceAll, section: None, splice, revert_of: None }],
                None,
            )
            .await
            .map(drop)
    })
    .await
}

pub(crate) async fn find(
    core: &Core,
    actor: &Actor,
    note: NoteId,
    base: &str,
) -> Result<Result<Copy, BaseProblem>> {
    let copy = sql!(
        "UPDATE copies SET used_at = $2 WHERE base = $1 AND used_at > $3 RETURNING *",
        base,
        core.now(),
        core.now() - KEPT_FOR
    );
    Ok(match copy.optional::<Copy>(&mut core.db.writer()).await? {
        Some(copy) if (copy.note_id, copy.user_id) == (note, actor.id()) => Ok(copy),
        Some(_) => Err(BaseProblem::OtherNote),
        None => Err(BaseProblem::Expired),
    })
}

/// `None` if the note has changed in the same lines. With `uses_up`, no other text can follow it.
pub(crate) async fn merge(
    core: &Core,
    actor: &Actor,
    copy: &Copy,
    text: String,
    uses_up: bool,
) -> Result<Option<Merged>> {
    live::retrying(|| async {
        let sent =
            uses_up.then(|| Sent { base: &copy.base, fingerprint: markdown::fingerprint(&text) });
        let session = Session::open(core, actor, copy.note_id).await?;
        let (base, text, current) =
            (copy.markdown.clone(), text.clone(), Arc::clone(&session.before));
        let bytes = current.text.len() + text.len();
        let Some(markdown::Merge { mut splices, same }) =
            core.compute(bytes, move || markdown::merge(&base, &current.text, &text)).await?
        else {
            return Ok(None);
        };
        let applied = splices.len();
        if applied > MAX_ROWS {
            splices = vec![joined(&session.before.text, &splices)];
        }
        let parts = splices.into_iter().map(|splice| Part {
            op: EditOp::FileSync,
            section: None,
            splice,
            revert_of: None,
        });
        let written = session.commit(parts.collect(), sent.filter(|_| applied > 0)).await?;
        Ok(Some(Merged {
            edits: written.edits,
            applied,
            same,
            unbound_wikilinks: written.unbound_wikilinks,
        }))
    })
    .await
}

pub(crate) fn unavailable(reason: BaseProblem) -> Error {
    let cause = match reason {
        BaseProblem::NoteChanged => "The note has changed in the same lines since the download.",
        BaseProblem::AlreadySent => "This copy was already sent back with other changes.",
        BaseProblem::OtherNote => "The file's base belongs to another note or person.",
        BaseProblem::Expired => "The server no longer has the copy that was downloaded.",
        BaseProblem::Reverted => "What this copy wrote has been reverted.",
    };
    let mut refusal: Refusal = Code::BaseUnavailable
        .because(format!("{cause} Download the note again, and redo the change."));
    refusal.error.reason = Some(reason);
    refusal.into()
}

/// Its first half follows the text alone, so it shows whether a note changed with no copy stored.
fn name(core: &Core, actor: &Actor, note: &Note, text: &str, revision: i64) -> String {
    let start = text_part(core, actor, note.id, text);
    let rest = core
        .secret
        .sign("copy", &format!("{start} {} {} {revision} {}", note.id, actor.id(), note.title));
    start + &markdown::fingerprint(&rest)[8..]
}

fn text_part(core: &Core, actor: &Actor, note: NoteId, text: &str) -> String {
    let signed = core
        .secret
        .sign("copy text", &format!("{note} {} {}", actor.id(), markdown::fingerprint(text)));
    markdown::fingerprint(&signed)[..8].to_owned()
}
