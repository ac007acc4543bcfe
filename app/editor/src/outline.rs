//! The note's headings and its length in words.

use crate::Document;
use crate::syntax::{LineKind, Role, Slot};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heading {
    pub level: u8,
    pub title: String,
    pub line: usize,
}

impl Document {
    /// The headings outside lists and quotes.
    pub fn outline(&self) -> Vec<Heading> {
        let lines = self
            .rough_lines(0)
            .enumerate()
            .filter(|(_, line)| line.quotes == 0 && line.list_depth == 0);
        lines
            .filter_map(|(index, line)| match line.kind {
                LineKind::Heading(level) => {
                    Some(Heading { level, title: self.without_markers(index), line: index })
                }
                _ => None,
            })
            .filter(|heading| !heading.title.is_empty())
            .collect()
    }

    /// The words of the prose: not of markup, code blocks or front matter.
    pub fn word_count(&self) -> usize {
        self.slots.iter().map(Slot::words).sum()
    }

    fn without_markers(&self, index: usize) -> String {
        let text = self.text().line(index).text;
        let (mut plain, mut from) = (String::new(), 0);
        for span in
            self.line(index).spans.iter().filter(|span| matches!(span.role, Role::Marker { .. }))
        {
            plain.push_str(text.get(from..span.range.start).unwrap_or(""));
            from = from.max(span.range.end);
        }
        (plain + &text[from..]).trim().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outline_has_plain_top_level_headings() {
        let document = Document::new("# **A** [b](/c) #\n> # quoted\n```\n# code\n```\nD\n---");
        let outline: Vec<_> = document
            .outline()
            .into_iter()
            .map(|heading| (heading.level, heading.title, heading.line))
            .collect();
        assert_eq!(outline, [(1, "A b".into(), 0), (2, "D".into(), 5)]);
    }

    #[test]
    fn words_are_counted_without_markup() {
        let document = Document::new(
            "---\na: b\n---\n# It's un**real**\n- [one](/not/this) — 笔记\n```\ncode\n```",
        );
        assert_eq!(document.word_count(), 5);
        let marked = "12. [x] <kbd>a</kbd> 3 < 4 > 2\n\n|b|c|\n|-|-|\n\n    code";
        assert_eq!(Document::new(marked).word_count(), 6);
    }
}
