//! Notices when the text before the caret asks for the `/` menu or the `[[` picker.

use std::ops::Range;

use crate::{Document, Edit, Selection};

const MAX_QUERY_BYTES: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trigger {
    pub kind: TriggerKind,
    /// What a choice replaces: the trigger, the query and any closing brackets.
    pub range: Range<usize>,
    pub query: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerKind {
    Slash,
    Wikilink,
}

impl Trigger {
    /// Types the `/` that opens the menu, with the space that it needs after a word.
    pub fn open_menu(document: &Document, selection: Selection) -> Edit {
        let (caret, line) = (selection.end(), document.text().line_at(selection.end()));
        Edit::replace(
            caret..caret,
            if starts_word(&line.text[..caret - line.start]) { "/" } else { " /" },
        )
    }

    pub fn at(document: &Document, selection: Selection) -> Option<Self> {
        let caret = selection.head;
        if !selection.is_empty() || document.is_literal(caret) {
            return None;
        }
        let line = document.text().line_at(caret);
        let (before, after) = line.text.split_at(caret - line.start);
        let trigger = |kind, start: usize, query: &str, closing: usize| {
            let range = line.start + start..caret + closing;
            (query.len() <= MAX_QUERY_BYTES).then(|| Self { kind, range, query: query.into() })
        };
        if let Some((lead, query)) = before.rsplit_once("[[")
            && !query.contains([']', '|', '#'])
        {
            let closing = after.find("]]").filter(|&end| !after[..end].contains('['));
            // The middle of a finished link is being edited, not chosen.
            return match closing {
                Some(1..) => None,
                _ => trigger(TriggerKind::Wikilink, lead.len(), query, closing.map_or(0, |_| 2)),
            };
        }
        let (lead, query) = before.rsplit_once('/')?;
        let is_name =
            !query.starts_with(' ') && query.chars().all(|c| c.is_alphanumeric() || c == ' ');
        trigger(TriggerKind::Slash, lead.len(), query, 0).filter(|_| starts_word(lead) && is_name)
    }
}

fn starts_word(before: &str) -> bool {
    before.chars().next_back().is_none_or(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(marked: &str) -> Option<(TriggerKind, String, String)> {
        let (document, selection) = crate::marked::parse(marked);
        let trigger = Trigger::at(&document, selection)?;
        Some((trigger.kind, trigger.query, document.text().slice(trigger.range)))
    }

    #[test]
    fn a_slash_or_brackets_open_a_menu() {
        assert_eq!(found("a /ta‸"), Some((TriggerKind::Slash, "ta".into(), "/ta".into())));
        assert_eq!(
            found("[[笔记‸]] b"),
            Some((TriggerKind::Wikilink, "笔记".into(), "[[笔记]]".into()))
        );
    }

    #[test]
    fn a_button_can_open_the_menu_anywhere() {
        let open = |document: &Document, selection| Some(Trigger::open_menu(document, selection));
        crate::marked::check_edit(open, "«a»", "a /‸");
        crate::marked::check_edit(open, "‸", "/‸");
    }

    #[test]
    fn paths_code_and_finished_links_do_not() {
        for marked in ["and/or‸", "1 / 2‸", "`a /b‸`", "```\n/‸\n```", "[[a]] ‸", "[[a‸b]]"]
        {
            assert_eq!(found(marked), None, "{marked}");
        }
    }
}
