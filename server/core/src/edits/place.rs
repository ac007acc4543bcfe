//! Finding what an edit wrote again, after other changes.

use std::ops::Range;

use knotwork_markdown::Splice;
use knotwork_sync::Reading;
use serde::{Deserialize, Serialize};

/// This is a stored format.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Place {
    /// Of the whole note as the edit left it. While that holds, `offset` is exact.
    fingerprint: String,
    offset: usize,
    /// The identity of the character at `offset`. None at the end of the note.
    anchor: Option<String>,
    /// As much of the text on either side as made it unique.
    lead: String,
    trail: String,
}

stored_json!(Place);

impl Place {
    pub fn whole(fingerprint: String) -> Self {
        Self { fingerprint, ..Self::default() }
    }

    pub fn of(reading: &Reading, fingerprint: &str, written: Range<usize>) -> Self {
        let text = &reading.text;
        let around = |bytes: usize| {
            text.floor_char_boundary(written.start.saturating_sub(bytes))
                ..text.ceil_char_boundary(written.end + bytes)
        };
        let context = [0, 32, 128]
            .map(around)
            .into_iter()
            .find(|range| only_place(text, &text[range.clone()]).is_some());
        let context = context.unwrap_or(around(512));
        Self {
            fingerprint: fingerprint.to_owned(),
            offset: written.start,
            anchor: reading.id_at(written.start).map(|id| id.to_string()),
            lead: text[context.start..written.start].to_owned(),
            trail: text[written.end..context.end].to_owned(),
        }
    }

    /// What puts `before` back in place of `after`. `None` if the lines of `after` have changed.
    pub fn revert(
        &self,
        reading: &Reading,
        fingerprint: &str,
        before: &str,
        after: &str,
    ) -> Option<Splice> {
        let text = &reading.text;
        if fingerprint == self.fingerprint {
            return Some(Splice {
                range: self.offset..self.offset + after.len(),
                insert: before.to_owned(),
            });
        }
        let start = self.by_anchor(reading, after).or_else(|| self.by_context(text, after))?;
        let (left, right) = (&text[..start], &text[start + after.len()..]);
        let is_line_start = left.is_empty() || left.ends_with('\n');
        let ends_line = right.is_empty() || right.starts_with('\n');
        let is_intact = match after {
            "" => before.trim().is_empty() || !left.ends_with(before) && !right.starts_with(before),
            _ => (is_line_start || after.starts_with('\n')) && (ends_line || after.ends_with('\n')),
        };
        // Text that has come since must not run into what is put back.
        let joins_left = !is_line_start && !before.is_empty() && !before.starts_with('\n');
        let joins_right =
            !ends_line && !before.ends_with('\n') && (!before.is_empty() || !is_line_start);
        let seam = |is_needed| if is_needed { "\n\n" } else { "" };
        let insert = [seam(joins_left), before, seam(joins_right)].concat();
        is_intact.then_some(Splice { range: start..start + after.len(), insert })
    }

    fn by_anchor(&self, reading: &Reading, after: &str) -> Option<usize> {
        let (text, anchor) = (&reading.text, self.anchor.as_ref()?);
        let mut candidates: Vec<_> = match after {
            "" => [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            _ => text.match_indices(after).map(|(at, _)| at).collect(),
        };
        candidates.retain(|&at| at < text.len());
        let index = reading
            .ids_at(candidates.iter().copied())
            .iter()
            .position(|id| id.to_string() == *anchor)?;
        Some(candidates[index])
    }

    fn by_context(&self, text: &str, after: &str) -> Option<usize> {
        let found = only_place(text, &[&self.lead, after, &self.trail].concat())
            .map(|at| at + self.lead.len());
        // What was deleted from the end goes back to the end, after whatever was typed there.
        match after.is_empty() && self.anchor.is_none() {
            true => Some(found.filter(|&at| text[..at].ends_with('\n')).unwrap_or(text.len())),
            false => found,
        }
    }
}

fn only_place(text: &str, wanted: &str) -> Option<usize> {
    let first = text.find(wanted)?;
    (!wanted.is_empty() && !text[text.ceil_char_boundary(first + 1)..].contains(wanted))
        .then_some(first)
}
