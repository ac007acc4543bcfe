//! Versions that save themselves, and thin out with age.

use std::collections::HashSet;
use std::time::Duration;

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, VersionId};
use knotwork_model::time::{DAY, MINUTE, Timestamp};
use knotwork_model::versions::{VersionKind, VersionSettings};

use super::settings;
use super::store::Head;
use crate::db::Conn;
use crate::live::Writer;
use crate::{Core, Result};

/// Less than this is not worth a version of its own when it is deleted.
pub(crate) const MIN_RESCUED_BYTES: usize = 200;

/// A note that is edited without a pause still gets a version this often.
const LONGEST_STRETCH: Duration = MINUTE.saturating_mul(30);

/// Records who wrote the log after `after_seq`. `rescued` is a text that they mostly deleted.
pub(crate) async fn note_edits(
    core: &Core,
    tx: &mut Conn,
    note: NoteId,
    after_seq: i64,
    rescued: Option<&str>,
) -> Result<()> {
    let editors = sql!(
        "INSERT INTO unversioned_edits (note_id, user_id, agent_label, since)
         SELECT note_id, author_id, COALESCE(agent_label, ''), MIN(created_at) FROM updates WHERE note_id = $1 AND seq > $2
         GROUP BY note_id, author_id, agent_label ON CONFLICT DO NOTHING",
        note,
        after_seq,
    );
    editors.run(tx).await?;
    if let Some(text) = rescued {
        rescue(core, tx, note, text).await?;
    }
    Ok(())
}

pub(crate) async fn save_due(core: &Core) -> Result<()> {
    let db = &mut core.db.reader();
    let wait = settings::read(db).await?.auto_wait_minutes * MINUTE;
    let due = sql!(
        "SELECT e.note_id FROM unversioned_edits e JOIN notes n ON n.id = e.note_id
         WHERE n.edited_at <= $1 OR e.since <= $2 GROUP BY e.note_id ORDER BY MIN(e.since) LIMIT 100",
        core.now() - wait,
        core.now() - LONGEST_STRETCH.max(wait),
    );
    let mut outcome = Ok(());
    for note in due.all(db).await? {
        match save(core, note).await {
            Err(error) if error.is(Code::NotFound) => {}
            saved => outcome = outcome.and(saved),
        }
    }
    outcome
}

pub(crate) async fn thin_all(core: &Core) -> Result<()> {
    let db = &mut core.db.reader();
    let recent = core.now() - settings::read(db).await?.keep_all_days * DAY;
    let crowded = sql!(
        "SELECT note_id FROM versions WHERE kind = 'auto' AND created_at <= $1 GROUP BY note_id HAVING COUNT(*) > 1",
        recent
    );
    for note in crowded.all(db).await? {
        if !core.stopping.is_cancelled() && !surplus(core, db, note).await?.is_empty() {
            let mut tx = core.db.begin().await?;
            Head::lock(&mut tx, note).await?;
            thin(core, &mut tx, note).await?;
            tx.commit().await?;
        }
    }
    Ok(())
}

pub(super) async fn thin(core: &Core, tx: &mut Conn, note: NoteId) -> Result<()> {
    for ids in surplus(core, tx, note).await?.chunks(500) {
        sql!("DELETE FROM versions WHERE kind = 'auto' AND id IN ").list(ids).run(tx).await?;
    }
    Ok(())
}

async fn save(core: &Core, note: NoteId) -> Result<()> {
    let mut writer = Writer::open(core, note).await?;
    let (view, mut tx) = (writer.read(), core.db.begin().await?);
    append_if_new(core, &mut tx, note, &view.text).await?.mark_clean(&mut tx).await?;
    writer.commit(tx).await
}

/// Call before storing a change that removes most of `text`.
pub(crate) async fn rescue(core: &Core, tx: &mut Conn, note: NoteId, text: &str) -> Result<()> {
    append_if_new(core, tx, note, text).await.map(drop)
}

async fn append_if_new(core: &Core, tx: &mut Conn, note: NoteId, text: &str) -> Result<Head> {
    let head = Head::lock(tx, note).await?;
    if head.auto_enabled && head.is_dirty(&markdown::fingerprint(text)) {
        head.append(core, tx, VersionKind::Auto, text).await?;
    }
    Ok(head)
}

/// The automatic versions that a newer one of the same day or week stands in for.
async fn surplus(core: &Core, conn: &mut Conn, note: NoteId) -> Result<Vec<VersionId>> {
    let (settings, now) = (settings::read(conn).await?, core.now());
    let versions = sql!(
        "SELECT v.id, v.created_at, d.base_id FROM versions v JOIN documents d ON d.note_id = v.note_id
         WHERE v.note_id = $1 AND v.kind = 'auto' ORDER BY v.seq DESC",
        note,
    );
    let versions: Vec<(VersionId, Timestamp, Option<VersionId>)> = versions.all(conn).await?;
    let mut periods = HashSet::new();
    let is_surplus = |(id, at, base): &(_, _, _)| {
        period(settings, now, *at).is_some_and(|period| !periods.insert(period))
            && Some(*id) != *base
    };
    Ok(versions.into_iter().filter(is_surplus).map(|(id, ..)| id).collect())
}

#[derive(PartialEq, Eq, Hash)]
enum Period {
    Day(i64),
    Week(i64),
}

/// `None` while every version is kept.
fn period(settings: VersionSettings, now: Timestamp, at: Timestamp) -> Option<Period> {
    let (age, day) = (now.since(at), at.0 / DAY.as_millis() as i64);
    match age {
        _ if age < settings.keep_all_days * DAY => None,
        _ if age < settings.daily_until_days * DAY => Some(Period::Day(day)),
        // 1970 began on a Thursday, and weeks begin on Monday.
        _ => Some(Period::Week((day + 3) / 7)),
    }
}
