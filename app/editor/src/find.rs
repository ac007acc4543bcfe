//! Find and replace over the whole note.

use std::ops::Range;

use crate::{Change, Text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    pub text: String,
    pub match_case: bool,
}

impl Query {
    /// Every match, in order and without overlaps.
    pub fn matches(&self, text: &Text) -> Vec<Range<usize>> {
        if self.text.is_empty() {
            return Vec::new();
        }
        let (needle, haystack) = (self.fold(self.text.clone()), self.fold(text.to_string()));
        haystack.match_indices(&needle).map(|(start, found)| start..start + found.len()).collect()
    }

    pub fn replace_all(&self, text: &Text, replacement: &str) -> Change {
        let mut change = Change::default();
        for range in self.matches(text) {
            change.push(range, replacement);
        }
        change
    }

    /// Lowers the case of letters that keep their length, so that offsets stay true.
    fn fold(&self, text: String) -> String {
        let lower = |letter: char| {
            letter.to_lowercase().next().filter(|lower| lower.len_utf8() == letter.len_utf8())
        };
        if self.match_case { text } else { text.chars().map(|c| lower(c).unwrap_or(c)).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Edit;
    use crate::marked::check_edit;

    fn query(text: &str, match_case: bool) -> Query {
        Query { text: text.into(), match_case }
    }

    #[test]
    fn case_is_ignored_unless_asked_for() {
        let text = Text::from("İ Été\nété");
        assert_eq!(query("été", false).matches(&text), [3..8, 9..14]);
        assert_eq!(query("Été", true).matches(&text).len(), 1);
        assert!(query("", false).matches(&text).is_empty());
    }

    #[test]
    fn replacing_all_keeps_the_caret_on_its_text() {
        let replace = |document: &crate::Document, selection| {
            Some(Edit::keeping(selection, query("a", false).replace_all(document.text(), "aa")))
        };
        check_edit(replace, "aA b‸ a", "aaaa b‸ aa");
    }
}
