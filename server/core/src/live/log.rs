//! A note in storage: a snapshot, and a log of the updates since. Updates are numbered without
//! gaps, and a row has the number of the last one in it.

use std::collections::HashMap;

use bytes::Bytes;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::time::Timestamp;

use crate::Result;
use crate::db::{Conn, Param};

#[derive(Clone)]
pub(super) struct Entry {
    pub update: Vec<u8>,
    pub author: UserId,
    pub at: Timestamp,
    /// How many updates were merged into this one.
    count: i64,
}

impl Entry {
    pub fn new(update: Vec<u8>, author: UserId, at: Timestamp) -> Self {
        Self { update, author, at, count: 1 }
    }
}

impl AsRef<[u8]> for Entry {
    fn as_ref(&self) -> &[u8] {
        &self.update
    }
}

/// Merges each run of one author's keystrokes, since a row costs more to store than its bytes.
pub(super) fn merged(entries: &[Entry]) -> Vec<Entry> {
    // Merging takes time that grows faster than the number of updates.
    const LONGEST_RUN: usize = 32;
    const KEYSTROKE_BYTES: usize = 256;
    let is_keystroke = |entry: &Entry| entry.update.len() <= KEYSTROKE_BYTES;
    let runs = entries.chunk_by(|a, b| a.author == b.author && is_keystroke(a) && is_keystroke(b));
    let mut rows = Vec::new();
    for run in runs.flat_map(|run| run.chunks(LONGEST_RUN)) {
        match knotwork_sync::merged(run).zip(run.last()) {
            Some((update, last)) => rows.push(Entry { update, count: count(run), ..*last }),
            None => rows.extend_from_slice(run),
        }
    }
    rows
}

/// What storage holds after some point in the log.
pub(super) struct Tail {
    /// Perhaps a snapshot, then updates.
    pub updates: Vec<Bytes>,
    pub head_seq: i64,
    pub snapshot_seq: Option<i64>,
    pub derived_seq: i64,
}

/// `None` if the note does not exist.
pub(super) async fn read_after(conn: &mut Conn, note: NoteId, seq: i64) -> Result<Option<Tail>> {
    // One statement, so that a compaction cannot come between the snapshot and the log.
    let query = sql!(
        "SELECT CAST(0 AS BIGINT) AS part, derived_seq AS seq, CAST(NULL AS BYTEA) AS data
         FROM documents WHERE note_id = $1
         UNION ALL SELECT 1, seq, data FROM snapshots WHERE note_id = $1 AND seq > $2
         UNION ALL SELECT 2, seq, data FROM updates WHERE note_id = $1 AND seq > $2",
        note,
        seq,
    );
    let mut rows: Vec<(i64, i64, Option<Bytes>)> = query.all(conn).await?;
    rows.sort_unstable_by_key(|&(part, seq, _)| (part, seq));
    let mut rows = rows.into_iter();
    let Some((_, derived_seq, _)) = rows.next() else { return Ok(None) };
    let mut tail = Tail { updates: Vec::new(), head_seq: seq, snapshot_seq: None, derived_seq };
    for (part, seq, data) in rows {
        tail.snapshot_seq = tail.snapshot_seq.or((part == 1).then_some(seq));
        tail.head_seq = seq;
        tail.updates.extend(data);
    }
    Ok(Some(tail))
}

/// Locks each note's head and appends to its log. Returns the new heads, leaving out notes that
/// no longer exist.
pub(super) async fn append(
    tx: &mut Conn,
    batches: &[(NoteId, Vec<Entry>)],
) -> Result<HashMap<NoteId, i64>> {
    let mut by_length: HashMap<i64, Vec<NoteId>> = HashMap::new();
    for (note, entries) in batches {
        by_length.entry(count(entries)).or_default().push(*note);
    }
    let mut heads = HashMap::new();
    for (length, notes) in by_length {
        for notes in statements(&notes) {
            let advance =
                sql!("UPDATE documents SET head_seq = head_seq + $1 WHERE note_id IN ", length);
            let advance = advance.list(notes).then(" RETURNING note_id, head_seq");
            heads.extend(advance.all::<(NoteId, i64)>(tx).await?);
        }
    }

    let mut rows = Vec::new();
    for (note, entries) in batches {
        let Some(head) = heads.get(note) else { continue };
        let mut seq = head - count(entries);
        for entry in entries {
            seq += entry.count;
            rows.push((note, seq, entry));
        }
    }
    for rows in statements(&rows) {
        let rows = rows.iter().map(|(note, seq, entry)| -> [&dyn Param; 5] {
            [note, seq, &entry.author, &entry.at, &entry.update]
        });
        sql!("INSERT INTO updates (note_id, seq, author_id, created_at, data) ")
            .values(rows)
            .run(tx)
            .await?;
    }
    Ok(heads)
}

/// Replaces the log up to `seq` with `state`, once nothing is left to derive from it.
pub(super) async fn compact(tx: &mut Conn, note: NoteId, seq: i64, state: Vec<u8>) -> Result<bool> {
    let lock = sql!(
        "UPDATE documents SET size_bytes = $3 WHERE note_id = $1 AND derived_seq >= $2",
        note,
        seq,
        state.len(),
    );
    if lock.run(tx).await? == 0 {
        return Ok(false);
    }
    let snapshot = sql!(
        "INSERT INTO snapshots (note_id, seq, data) VALUES ($1, $2, $3)
         ON CONFLICT (note_id) DO UPDATE SET seq = excluded.seq, data = excluded.data
         WHERE snapshots.seq < excluded.seq",
        note,
        seq,
        state,
    );
    snapshot.run(tx).await?;
    sql!("DELETE FROM updates WHERE note_id = $1 AND seq <= $2", note, seq).run(tx).await?;
    Ok(true)
}

fn count(entries: &[Entry]) -> i64 {
    entries.iter().map(|entry| entry.count).sum()
}

/// Splits rows into a few fixed counts, since a statement of a new length must be parsed afresh,
/// which costs more than running it.
fn statements<T>(mut rows: &[T]) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || rows.split_off(..1 << rows.len().min(32).checked_ilog2()?))
}
