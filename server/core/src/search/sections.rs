//! The searchable text of each section, kept within two seconds of the live note.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use knotwork_markdown as markdown;
use knotwork_model::id::NoteId;
use knotwork_model::text;

use crate::db::{Conn, Param};
use crate::live::View;
use crate::{Core, Result};

const POSITION_GAP: i64 = 1 << 20;

/// The text from one heading to the next, whatever its level.
pub(crate) struct SectionText {
    note: Arc<View>,
    range: Range<usize>,
    id: String,
    heading: String,
    fingerprint: String,
    /// Its plain text and its search key, which only a section that has changed needs.
    words: OnceLock<(String, String)>,
}

/// The fingerprints of sections that are likely to be stored already, sorted.
#[derive(Clone, Default)]
pub(crate) struct Known(Arc<[u64]>);

impl Known {
    pub fn of(sections: &[SectionText]) -> Self {
        let mut numbers = Vec::from_iter(sections.iter().map(SectionText::number));
        numbers.sort_unstable();
        Self(numbers.into())
    }
}

impl SectionText {
    fn number(&self) -> u64 {
        u64::from_str_radix(&self.fingerprint, 16).unwrap_or_default()
    }

    fn words(&self) -> &(String, String) {
        self.words.get_or_init(|| {
            let body = markdown::summary(&self.note.text[self.range.clone()], usize::MAX);
            let search_key = text::search_key(&body);
            (body, search_key)
        })
    }
}

/// The sections that have any words.
pub(crate) fn of(note: &Arc<View>, known: &Known) -> Vec<SectionText> {
    let starts = note.sections().iter().map(|(_, section)| section.range.start);
    let ends = starts.skip(1).chain([note.text.len()]);
    let texts = note.sections().iter().zip(ends).map(|((id, section), end)| SectionText {
        note: note.clone(),
        range: section.range.start..end,
        id: id.clone(),
        heading: markdown::cut_to_units(&section.heading, 200).to_owned(),
        fingerprint: markdown::fingerprint(&note.text[section.range.start..end]),
        words: OnceLock::new(),
    });
    let is_known = |section: &SectionText| known.0.binary_search(&section.number()).is_ok();
    texts.filter(|section| is_known(section) || !section.words().0.is_empty()).collect()
}

/// Writes only the sections that differ from those stored.
pub(crate) async fn store(
    core: &Core,
    tx: &mut Conn,
    note: NoteId,
    sections: &[SectionText],
) -> Result<()> {
    let stored =
        sql!("SELECT section_id, position, fingerprint FROM sections WHERE note_id = $1", note);
    let stored: Vec<(String, i64, String)> = stored.all(tx).await?;
    let mut stored: HashMap<_, _> = stored
        .into_iter()
        .map(|(id, position, fingerprint)| (id, (position, fingerprint)))
        .collect();
    let old: Vec<_> = sections.iter().map(|section| stored.remove(&section.id)).collect();
    let positions = place(
        &old.iter().map(|old| old.as_ref().map(|(position, _)| *position)).collect::<Vec<_>>(),
    );
    let changed: Vec<_> = (sections.iter().zip(positions).zip(old))
        .filter(|((section, position), old)| *old != Some((*position, section.fingerprint.clone())))
        .map(|(changed, _)| changed)
        .collect();

    for batch in changed.chunks(64) {
        let insert = sql!(
            "INSERT INTO sections (note_id, section_id, position, fingerprint, search_key, heading, body) "
        );
        let rows = batch.iter().map(|(section, position)| -> [&dyn Param; 7] {
            [
                &note,
                &section.id,
                position,
                &section.fingerprint,
                &section.words().1,
                &section.heading,
                &section.words().0,
            ]
        });
        let upsert = insert.values(rows).then(
            " ON CONFLICT (note_id, section_id) DO UPDATE SET position = excluded.position,
             fingerprint = excluded.fingerprint, search_key = excluded.search_key,
             heading = excluded.heading, body = excluded.body",
        );
        upsert.run(tx).await?;
    }
    let gone: Vec<_> = stored.into_keys().collect();
    for ids in gone.chunks(500) {
        sql!("DELETE FROM sections WHERE note_id = $1 AND section_id IN ", note)
            .list(ids)
            .run(tx)
            .await?;
    }
    if changed.is_empty() && gone.is_empty() {
        Ok(())
    } else {
        super::note_changed(core, tx, note).await
    }
}

/// Ascending positions that keep as many of the old ones as they can.
fn place(old: &[Option<i64>]) -> Vec<i64> {
    let mut kept = old.iter().flatten().copied().peekable();
    let mut previous = 0;
    let place_one = |old: &Option<i64>| {
        while kept.next_if(|&position| position <= previous).is_some() {}
        let step = kept.peek().map_or(POSITION_GAP, |next| ((next - previous) / 16).max(1));
        previous = old.filter(|&position| position > previous).unwrap_or(previous + step);
        previous
    };
    old.iter().map(place_one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_section_moves_others_only_when_there_is_no_room() {
        assert_eq!(
            place(&[None, Some(160), None, Some(320), None]),
            [10, 160, 170, 320, 320 + POSITION_GAP]
        );
        assert_eq!(place(&[Some(1), None, Some(2), Some(100)]), [1, 2, 8, 100]);
    }
}
