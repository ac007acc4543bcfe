//! Bringing in the changes made to an older copy of a text.

use std::ops::Range;

use crate::diff::{Splice, changed_lines};

#[derive(Debug, PartialEq, Eq)]
pub struct Merge {
    /// Whole lines of the current text, ascending and apart.
    pub splices: Vec<Splice>,
    /// How many changes the current text already had.
    pub same: usize,
}

/// What `changed` did to `base`, as changes to `current`. `None` if both changed the same lines.
pub fn merge(base: &str, current: &str, changed: &str) -> Option<Merge> {
    let mut ours = changed_lines(base, current).into_iter().peekable();
    let mut merge = Merge { splices: Vec::new(), same: 0 };
    // A place at which `base` and `current` line up.
    let (mut in_base, mut in_current) = (0, 0);
    for (gone, added) in changed_lines(base, changed) {
        while let Some((old, new)) = ours.next_if(|(old, _)| precedes(old, &gone)) {
            (in_base, in_current) = (old.end, new.end);
        }
        let insert = &changed[added];
        match ours.peek().filter(|(old, _)| !precedes(&gone, old)) {
            Some((old, new)) if *old == gone && current[new.clone()] == *insert => merge.same += 1,
            Some(_) => return None,
            None => {
                let start = in_current + (gone.start - in_base);
                let range = start..start + gone.len();
                // A last line may have no line end, and must not run into what follows it.
                let joins_before = start > 0 && !current[..start].ends_with('\n');
                let joins_after =
                    range.end < current.len() && !insert.is_empty() && !insert.ends_with('\n');
                let seam = |is_needed| if is_needed { "\n" } else { "" };
                let insert = [seam(joins_before), insert, seam(joins_after)].concat();
                merge.splices.push(Splice { range, insert });
            }
        }
    }
    Some(merge)
}

/// Two insertions at one place have no order.
fn precedes(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.end <= second.start && first != second
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(base: &str, current: &str, changed: &str) -> Option<String> {
        let mut text = current.to_owned();
        for splice in merge(base, current, changed)?.splices.iter().rev() {
            text.replace_range(splice.range.clone(), &splice.insert);
        }
        Some(text)
    }

    #[test]
    fn changes_to_different_lines_are_both_kept() {
        for (current, changed, merged) in [
            ("A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"),
            ("new\na\nb\nc\n", "a\nc\n", "new\na\nc\n"),
            ("a\nb\nC\n", "a\nb\nnew\nc\n", "a\nb\nnew\nC\n"),
            ("a\nB\nc\n", "a\nB\nc\nd\n", "a\nB\nc\nd\n"),
            ("a\nb\nC", "a\nb\nc\nd\n", "a\nb\nC\nd\n"),
            ("a\nb\nc\nd\n", "a\nb\nC", "a\nb\nC\nd\n"),
        ] {
            assert_eq!(check("a\nb\nc\n", current, changed).as_deref(), Some(merged));
        }
    }

    #[test]
    fn changes_to_the_same_lines_conflict() {
        for (current, changed) in
            [("a\nB\nc\n", "a\nb!\nc\n"), ("a\nc\n", "a\nB\nc\n"), ("a\nb\nc\nd\n", "a\nb\nc\ne\n")]
        {
            assert_eq!(check("a\nb\nc\n", current, changed), None);
        }
    }
}
