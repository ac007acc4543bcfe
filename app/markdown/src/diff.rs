//! The small edits that turn one text into another.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

/// The most lines or words compared at once, which bounds the work. Longer texts are split, or
/// replaced whole where nothing shows how they line up.
const MAX_COMPARED: usize = 40_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// What to remove from the old text.
    pub range: Range<usize>,
    pub insert: String,
}

impl Splice {
    pub fn parts(&self) -> (Range<usize>, &str) {
        (self.range.clone(), &self.insert)
    }
}

/// Splices that turn `old` into `new`, ascending and apart. Lines are matched first, then the
/// words of lines that differ, so unchanged text keeps its identity and nobody's cursor moves.
pub fn diff(old: &str, new: &str) -> Vec<Splice> {
    let words = |text| str::split_word_bounds(text).collect::<Vec<_>>();
    let mut splices = Vec::new();
    for (old_lines, new_lines) in changed_lines(old, new) {
        let start = old_lines.start;
        let (before, after) = (&old[old_lines], &new[new_lines]);
        splices.extend(changes(&words(before), &words(after)).into_iter().map(|(gone, added)| {
            Splice { range: start + gone.start..start + gone.end, insert: after[added].to_owned() }
        }));
    }
    splices
}

/// The byte ranges of a run of pieces that differs, in the old text and in the new.
type Change = (Range<usize>, Range<usize>);

pub(crate) fn changed_lines(old: &str, new: &str) -> Vec<Change> {
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    changes(&lines(old), &lines(new))
}

fn changes(old: &[&str], new: &[&str]) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(old, new, (0, 0), &mut changes);
    changes
}

/// Adds the changes between `old` and `new`, which start at the byte offsets `at`.
fn compare(old: &[&str], new: &[&str], at: (usize, usize), changes: &mut Vec<Change>) {
    let bytes = |pieces: &[&str]| pieces.iter().map(|piece| piece.len()).sum::<usize>();
    let prefix = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (mut old_at, mut new_at) = (at.0 + bytes(&old[..prefix]), at.1 + bytes(&new[..prefix]));
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);

    if old.len() + new.len() > MAX_COMPARED {
        let Some((old_index, new_index)) = middle_anchor(old, new) else {
            return changes.push((old_at..old_at + bytes(old), new_at..new_at + bytes(new)));
        };
        compare(&old[..old_index], &new[..new_index], (old_at, new_at), changes);
        let at = (old_at + bytes(&old[..=old_index]), new_at + bytes(&new[..=new_index]));
        return compare(&old[old_index + 1..], &new[new_index + 1..], at, changes);
    }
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
}

/// Where to split two long texts: at a piece that each holds exactly once, near the middle.
fn middle_anchor(old: &[&str], new: &[&str]) -> Option<(usize, usize)> {
    let (in_old, in_new) = (only_places(old), only_places(new));
    // Keeping to the middle half makes each part a good deal shorter than the whole.
    let anchors: Vec<_> = old[old.len() / 4..old.len() * 3 / 4]
        .iter()
        .filter_map(|piece| Some((in_old[piece]?, (*in_new.get(piece)?)?)))
        .collect();
    anchors.get(anchors.len() / 2).copied()
}

/// Each piece's index, or `None` if it occurs more than once.
fn only_places<'a>(pieces: &[&'a str]) -> HashMap<&'a str, Option<usize>> {
    let mut places = HashMap::new();
    for (index, piece) in pieces.iter().enumerate() {
        places.entry(*piece).and_modify(|place| *place = None).or_insert(Some(index));
    }
    places
}
