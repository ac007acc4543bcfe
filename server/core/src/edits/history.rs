//! The edits made through the API, and taking them back.

use std::collections::HashMap;
use std::sync::Arc;

use knotwork_markdown::{self as markdown, Splice};
use knotwork_model::connections::label_for;
use knotwork_model::edits::{Edit, EditDiff, EditOp, Edited, Edits};
use knotwork_model::error::Code;
use knotwork_model::id::{EditId, NoteId};
use knotwork_model::time::Timestamp;

use super::place::Place;
use super::session::{Part, Session};
use crate::activity::undo::ensure_untouched;
use crate::db::{Conn, FromRow};
use crate::error::ensure;
use crate::live::View;
use crate::notes::access;
use crate::operations::KEPT_FOR;
use crate::rates::Budget;
use crate::{Actor, Core, Result, live};

/// How many rows the history shows. A connection's older ones stay for undoing.
const SHOWN: i64 = 100;

pub(super) struct Row {
    pub id: EditId,
    pub op: EditOp,
    pub section_id: Option<String>,
    pub text_before: String,
    pub text_after: String,
    pub place: Place,
    pub revert_of: Option<EditId>,
}

from_row!(Row { id, op, section_id, text_before, text_after, place, revert_of });
from_row!(EditDiff { before, after });

impl Row {
    fn revert(&self, note: &View) -> Option<Splice> {
        self.place.revert(note, note.fingerprint(), &self.text_before, &self.text_after)
    }

    fn reverted_by(&self, splice: Splice) -> Part {
        Part {
            op: EditOp::Revert,
            section: self.section_id.clone(),
            splice,
            revert_of: Some(self.id),
        }
    }
}

pub async fn list(core: &Core, actor: &Actor, note: NoteId) -> Result<Edits> {
    core.spend(Budget::ContentRead, actor.id())?;
    let db = &mut core.db.reader();
    access::readable(db, actor, note).await?;
    let listed = listed();
    let rows = sql!(
        "SELECT e.*, COALESCE(u.handle, '') AS by_handle, c.name AS connection_name, c.agent_label AS chosen_label
         FROM edits e LEFT JOIN users u ON u.id = e.author_id
         LEFT JOIN connections c ON c.id = e.connection_id AND c.revoked_at IS NULL
         WHERE {listed} ORDER BY e.position DESC",
        note,
    );
    let (rows, reading) = (rows.rows(db).await?, live::read(core, note).await?);
    let bytes = reading.text.len() * rows.len();
    let describe = move || {
        let headings: HashMap<_, _> =
            reading.sections().iter().map(|(id, section)| (id, &section.heading)).collect();
        let edits = rows.iter().map(|stored| {
            let (row, reverted_at) =
                (Row::from_row(stored)?, stored.get::<Option<Timestamp>>("reverted_at")?);
            let named =
                stored.get::<Option<String>>("connection_name")?.map(|name| label_for(&name));
            Ok(Edit {
                revertable: reverted_at.is_none()
                    && row.op != EditOp::Revert
                    && row.revert(&reading).is_some(),
                heading: row
                    .section_id
                    .as_ref()
                    .and_then(|id| headings.get(id).copied())
                    .cloned()
                    .unwrap_or_default(),
                by_handle: stored.get("by_handle")?,
                agent_label: stored
                    .get::<Option<_>>("chosen_label")?
                    .or(named)
                    .or(stored.get("agent_label")?),
                created_at: stored.get("created_at")?,
                id: row.id,
                op: row.op,
                section_id: row.section_id,
                reverted_at,
                revert_of: row.revert_of,
            })
        });
        Ok(Edits { edits: edits.collect::<Result<_>>()? })
    };
    core.compute(bytes, describe).await?
}

pub async fn diff(core: &Core, actor: &Actor, note: NoteId, id: EditId) -> Result<EditDiff> {
    let db = &mut core.db.reader();
    access::with_history(db, actor, note).await?;
    let edit = sql!(
        r#"SELECT text_before AS "before", text_after AS "after" FROM edits WHERE note_id = $1 AND id = $2"#,
        note,
        id
    );
    Ok(edit.optional(db).await?.ok_or(Code::NotFound)?)
}

pub async fn revert(core: &Core, actor: &Actor, note: NoteId, id: EditId) -> Result<Edited> {
    access::require(&mut core.db.reader(), actor, note, |may| may.edit).await?;
    core.spend(Budget::Edit, actor.id())?;
    live::retrying(|| async {
        let (db, session) = (&mut core.db.reader(), Session::open(core, actor, note).await?);
        let listed = listed();
        let stored = sql!("SELECT * FROM edits e WHERE {listed} AND e.id = $2", note, id)
            .rows(db)
            .await?
            .pop();
        let stored = stored.ok_or(Code::NotFound)?;
        let row = Row::from_row(&stored)?;
        ensure(
            row.op != EditOp::Revert && stored.get::<Option<i64>>("reverted_at")?.is_none(),
            Code::AlreadyReverted,
        )?;
        let reading = Arc::clone(&session.before);
        let plan = move || row.revert(&reading).map(|splice| row.reverted_by(splice));
        match core.compute(session.before.text.len(), plan).await? {
            Some(part) => session.commit(vec![part], None).await?.describe(core).await,
            None => Err(session.refuse_with_current(Code::Stale).await),
        }
    })
    .await
}

/// Reverts all the rows of one write, or none. Unlike `revert`, it takes back a revert too, and a
/// whole-note write wherever people have since changed only other lines.
pub(crate) async fn undo(core: &Core, actor: &Actor, note: NoteId, ids: &[EditId]) -> Result<()> {
    access::require(&mut core.db.reader(), actor, note, |may| may.edit).await?;
    live::retrying(|| async {
        let (db, session) = (&mut core.db.reader(), Session::open(core, actor, note).await?);
        let stored = sql!("SELECT * FROM edits WHERE note_id = $1 AND id IN ", note)
            .list(ids)
            .then(" ORDER BY position");
        let (stored, mut rows) = (stored.rows(db).await?, Vec::new());
        ensure(
            stored.len() == ids.len(),
            Code::NotFound.because("The note's history was cleared when it moved."),
        )?;
        for row in &stored {
            if row.get::<Option<i64>>("reverted_at")?.is_none() {
                rows.push(Row::from_row(row)?);
            }
        }
        let reading = Arc::clone(&session.before);
        let plan = move || {
            let by_merging = |row: &Row| {
                let merge = markdown::merge(&row.text_after, &reading.text, &row.text_before);
                Some(joined(
                    &reading.text,
                    &merge.filter(|_| row.op == EditOp::ReplaceAll)?.splices,
                ))
            };
            let parts = rows.iter().map(|row| {
                Some(row.reverted_by(row.revert(&reading).or_else(|| by_merging(row))?))
            });
            let mut parts: Vec<_> = parts.collect::<Option<_>>()?;
            parts.sort_by_key(|part| part.splice.range.start);
            parts
                .is_sorted_by(|one, next| one.splice.range.end <= next.splice.range.start)
                .then_some(parts)
        };
        match core.compute(session.before.text.len(), plan).await? {
            Some(parts) => session.commit(parts, None).await.map(drop),
            None => ensure_untouched(false),
        }
    })
    .await
}

/// One splice that does what several ascending ones do.
pub(super) fn joined(text: &str, splices: &[Splice]) -> Splice {
    let start = splices.first().map_or(0, |first| first.range.start);
    let mut whole = Splice { range: start..start, insert: String::new() };
    for splice in splices {
        whole.insert.extend([&text[whole.range.end..splice.range.start], &splice.insert]);
        whole.range.end = splice.range.end;
    }
    whole
}

pub(crate) async fn record_creation(
    core: &Core,
    tx: &mut Conn,
    actor: &Actor,
    note: NoteId,
    text: &str,
) -> Result<()> {
    let row = Row {
        id: core.new_id(),
        op: EditOp::ReplaceAll,
        section_id: None,
        text_before: String::new(),
        text_after: text.to_owned(),
        place: Place::whole(markdown::fingerprint(text)),
        revert_of: None,
    };
    insert(core, tx, actor, note, &[row], None).await
}

/// The note's space is locked.
pub(super) async fn insert(
    core: &Core,
    tx: &mut Conn,
    actor: &Actor,
    note: NoteId,
    rows: &[Row],
    base: Option<&str>,
) -> Result<()> {
    let mut position: i64 =
        sql!("SELECT COALESCE(MAX(position), 0) FROM edits WHERE note_id = $1", note)
            .one(tx)
            .await?;
    for row in rows {
        position += 1;
        let insert = sql!(
            "INSERT INTO edits (id, note_id, position, op, section_id, author_id, connection_id, agent_label,
                 text_before, text_after, place, base, created_at, revert_of)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
            row.id,
            note,
            position,
            row.op,
            row.section_id,
            actor.id(),
            actor.connection_id(),
            actor.agent_label(),
            row.text_before,
            row.text_after,
            row.place,
            base.map(str::to_owned),
            core.now(),
            row.revert_of,
        );
        insert.run(tx).await?;
        if let Some(original) = row.revert_of {
            mark_reverted(core, tx, original).await?;
        }
    }
    if position > SHOWN {
        let surplus = sql!(
            "DELETE FROM edits WHERE note_id = $1 AND position <= $2 AND revert_of IS NULL
                 AND (connection_id IS NULL OR created_at <= $3)
                 AND NOT EXISTS (SELECT 1 FROM edits later WHERE later.revert_of = edits.id
                     AND later.connection_id IS NOT NULL AND later.created_at > $3)",
            note,
            position - SHOWN,
            core.now() - KEPT_FOR,
        );
        surplus.run(tx).await?;
    }
    Ok(())
}

async fn mark_reverted(core: &Core, tx: &mut Conn, id: EditId) -> Result<()> {
    let mark = sql!(
        "UPDATE edits SET reverted_at = $2 WHERE id = $1 AND reverted_at IS NULL RETURNING base, revert_of",
        id,
        core.now()
    );
    let (base, revert_of): (Option<String>, Option<EditId>) =
        mark.optional(tx).await?.ok_or(Code::AlreadyReverted)?;
    if base.is_some() {
        sql!("UPDATE copies SET reverted = 1 WHERE base = $1", base).run(tx).await?;
    }
    // Undoing a revert puts its original back in force.
    if revert_of.is_some() {
        sql!("UPDATE edits SET reverted_at = NULL WHERE id = $1", revert_of).run(tx).await?;
    }
    Ok(())
}

fn listed() -> String {
    format!(
        "e.note_id = $1 AND e.position > (SELECT MAX(position) - {SHOWN} FROM edits WHERE note_id = $1)"
    )
}
