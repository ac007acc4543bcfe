//! The inverted index, which narrows a search to the notes that could match.
//!
//! Its terms are grams: hashes of short runs of characters. They are made here, not by the
//! database, so one- and two-character queries and every script work alike on both engines.
//! A note that is being edited is left out until it goes quiet, and is searched directly.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Duration;

use knotwork_model::id::NoteId;
use tokio::time::Instant;

use crate::archive::import;
use crate::db::Conn;
use crate::{Core, Result, live};

const QUIET: Duration = Duration::from_secs(15);
/// Someone is waiting for an import, which would share the writer with the index.
const QUIET_DURING_IMPORT: Duration = Duration::from_mins(10);
const SLICE: Duration = Duration::from_millis(50);
/// The lengths indexed within a word. Nearly every note has a rare word's runs of three, so those
/// of five are needed to find it; those of four would add a third to the index, and little else.
const WORD_RUNS: [usize; 4] = [1, 2, 3, 5];
/// How many characters before and after a space are indexed with it.
const JUNCTIONS: [(usize, usize); 3] = [(2, 2), (2, 4), (3, 3)];
/// A query needs only enough grams to narrow it down.
const MAX_QUERY_GRAMS: usize = 12;

pub(crate) async fn note_changed(core: &Core, tx: &mut Conn, note: NoteId) -> Result<()> {
    let mark = sql!(
        "INSERT INTO search_entries (note_id, changes, changed_at) VALUES ($1, 1, $2)
         ON CONFLICT (note_id) DO UPDATE SET changes = search_entries.changes + 1, changed_at = $2",
        note,
        core.now(),
    );
    mark.run(tx).await.map(drop)
}

pub async fn index_quiet_notes(core: &Core) -> Result<()> {
    let (db, mut has_indexed, mut passed_over) = (&mut core.db.reader(), false, 0_usize);
    while !core.stopping.is_cancelled() {
        let quiet = if import::any_running(core).await? { QUIET_DURING_IMPORT } else { QUIET };
        let behind = sql!(
            "SELECT e.id, e.changes, e.changed_at, e.note_id FROM search_entries e
             WHERE e.changes > 0 AND e.changed_at <= $1
             ORDER BY e.changed_at, e.note_id LIMIT 32 OFFSET $2",
            core.now() - quiet,
            passed_over,
        );
        let behind = behind.all::<(i64, i64, i64, NoteId)>(db).await?;
        if behind.is_empty() {
            break;
        }
        let mut batch = Vec::new();
        for (entry, changes, changed_at, note) in behind {
            if live::has_underived_typing(core, note) {
                passed_over += 1;
                continue;
            }
            let keys = sql!(
                "SELECT search_key FROM sections WHERE note_id = $1 UNION ALL SELECT search_key FROM notes WHERE id = $1",
                note
            );
            let text = keys.all::<String>(db).await?.join(" ");
            batch.push((
                entry,
                changes,
                changed_at,
                core.compute(text.len(), move || grams_of_note(&text)).await?,
            ));
        }
        if batch.is_empty() {
            continue;
        }
        has_indexed = true;
        let (mut tx, mut started) = (core.db.begin().await?, Instant::now());
        for (entry, changes, changed_at, grams) in batch {
            let claim = sql!(
                "UPDATE search_entries SET changes = 0 WHERE id = $1 AND changes = $2 AND changed_at = $3",
                entry,
                changes,
                changed_at
            );
            if claim.run(&mut tx).await? > 0 {
                core.db.store_grams(entry, &grams).run(&mut tx).await?;
            }
            if started.elapsed() > SLICE {
                tx.commit().await?;
                (tx, started) = (core.db.begin().await?, Instant::now());
            }
        }
        tx.commit().await?;
    }
    if has_indexed { core.db.tidy_grams().await } else { Ok(()) }
}

/// Grams that every text containing all of `terms` has. The longest narrow a search the most.
pub(super) fn grams_of_query(terms: &[String]) -> Vec<u32> {
    let terms: Vec<Vec<_>> = terms.iter().map(|term| term.chars().collect()).collect();
    let mut runs = Vec::new();
    for term in &terms {
        runs.extend(junctions(term));
        for word in term.split(|&c| c == ' ') {
            let longest = WORD_RUNS.into_iter().rfind(|&length| length <= word.len());
            runs.extend(longest.into_iter().flat_map(|length| word.windows(length)));
        }
    }
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.into_iter().take(MAX_QUERY_GRAMS).map(hash).collect()
}

fn grams_of_note(text: &str) -> Vec<u32> {
    let chars: Vec<_> = text.chars().collect();
    let words: HashSet<_> = chars.split(|&c| c == ' ').collect();
    let in_words = words
        .into_iter()
        .flat_map(|word| WORD_RUNS.into_iter().flat_map(|length| word.windows(length)));
    let mut grams: Vec<_> = in_words.chain(junctions(&chars)).map(hash).collect();
    grams.sort_unstable();
    grams.dedup();
    grams
}

/// Each space with the characters around it. These tell a phrase from its words.
fn junctions(chars: &[char]) -> impl Iterator<Item = &[char]> {
    JUNCTIONS.into_iter().flat_map(|(before, after)| {
        chars.windows(before + 1 + after).filter(move |run| run[before] == ' ')
    })
}

/// These values are stored, so changing this needs a migration that marks every note changed.
fn hash(run: &[char]) -> u32 {
    let mix = |state: u64, &c: &char| {
        (state.rotate_left(23) ^ u64::from(c)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (run.iter().fold(1, mix) >> 44) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_the_grams_of_every_part_of_it() {
        let chars: Vec<_> = "deploy qa e-mail a::b 明年的预算已批准 😀 resume".chars().collect();
        let grams = grams_of_note(&String::from_iter(&chars));
        for part in (1..chars.len()).flat_map(|length| chars.windows(length)) {
            let query = grams_of_query(&[String::from_iter(part)]);
            assert!(query.iter().all(|gram| grams.contains(gram)), "{part:?}");
        }
        assert!(!grams_of_query(&["预订".to_owned()]).iter().all(|gram| grams.contains(gram)));
    }
}
