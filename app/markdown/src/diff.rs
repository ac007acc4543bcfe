//! The small edits that turn one text into another.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

/// Above this many differing lines or words, they are replaced as one, which bounds the work.
const MAX_COMPARED: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// What to remove from the old text.
    pub range: Range<usize>,
    pub insert: String,
}

/// Splices that turn `old` into `new`, ascending and apart. Lines are matched first, then the
/// words of lines that differ, so unchanged text keeps its identity and nobody's cursor moves.
pub fn diff(old: &str, new: &str) -> Vec<Splice> {
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    let words = |text| str::split_word_bounds(text).collect::<Vec<_>>();
    let mut splices = Vec::new();
    for (old_lines, new_lines) in changes(&lines(old), &lines(new)) {
        let start = old_lines.start;
        let (before, after) = (&old[old_lines], &new[new_lines]);
        splices.extend(changes(&words(before), &words(after)).into_iter().map(|(gone, added)| {
            Splice { range: start + gone.start..start + gone.end, insert: after[added].to_owned() }
        }));
    }
    splices
}

/// The byte ranges of each run of pieces that differs, in the old text and in the new.
fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let bytes = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let start = bytes(&old[..prefix]);
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
    if old.len() + new.len() > MAX_COMPARED {
        return vec![(start..start + bytes(old), start..start + bytes(new))];
    }

    let mut changes: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let (mut old_at, mut new_at) = (start, start);
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let gone = old_at..old_at + bytes(&old[operation.old_range()]);
        let added = new_at..new_at + bytes(&new[operation.new_range()]);
        (old_at, new_at) = (gone.end, added.end);
        match changes.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if last.0.end == gone.start => (last.0.end, last.1.end) = (old_at, new_at),
            _ => changes.push((gone, added)),
        }
    }
    changes
}
