//! The text with its syntax, which an edit updates by re-parsing only the blocks around it.

use std::ops::Range;

use knotwork_markdown::front_matter;

use crate::definitions::Definitions;
use crate::syntax::{self, Line, LineKind, Mark, Role, Span, TableRow};
use crate::{Bias, Change, Text};

pub struct Document {
    text: Text,
    lines: Vec<Line>,
    definitions: Definitions,
}

/// The lines that a change touched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// The lines whose text changed, numbered as before the change.
    pub replaced: Range<usize>,
    /// How many lines took their place.
    pub inserted: usize,
    /// The lines that may look different, numbered as after it.
    pub restyled: Range<usize>,
}

impl Damage {
    pub fn moves_lines(&self) -> bool {
        self.replaced.len() != self.inserted
    }

    /// The number that a line has after the change.
    pub fn shift(&self, line: usize) -> usize {
        if line >= self.replaced.end {
            line - self.replaced.len() + self.inserted
        } else {
            line.min(self.replaced.start + self.inserted)
        }
    }
}

impl Document {
    pub fn new(text: &str) -> Self {
        let lines = syntax::parse(text, true, "");
        Self { text: Text::from(text), definitions: Definitions::of(&lines), lines }
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn kind_at(&self, offset: usize) -> LineKind {
        self.lines[self.text.line_index(offset)].kind
    }

    /// Whether `offset` is in code or maths, where Markdown means nothing.
    pub fn is_literal(&self, offset: usize) -> bool {
        let is_code = |span: &Span| matches!(span.role, Role::Mark(Mark::Code | Mark::Math));
        self.kind_at(offset).is_literal() || self.spans_around(offset).any(is_code)
    }

    /// Where the link at `offset` leads, as written.
    pub fn link_at(&self, offset: usize) -> Option<&str> {
        let index = self.text.line_index(offset);
        let column = offset - self.text.line_start(index);
        self.lines[index].spans.iter().find_map(|span| match &span.role {
            Role::Mark(Mark::Link(address)) if span.range.contains(&column) => Some(&**address),
            _ => None,
        })
    }

    /// A piece of this note, with the definitions that it needs to render alone.
    pub fn standalone(&self, markdown: &str) -> String {
        match self.definitions.used_by(markdown) {
            definitions if definitions.is_empty() => markdown.into(),
            definitions => format!("{markdown}\n\n{definitions}"),
        }
    }

    pub(crate) fn line(&self, index: usize) -> &Line {
        &self.lines[index]
    }

    pub(crate) fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// Returns `None` for an empty change.
    pub(crate) fn apply(&mut self, change: &Change) -> Option<Damage> {
        let extent = change.extent()?;
        let replaced = self.text.line_index(extent.start)..self.text.line_index(extent.end) + 1;
        for part in change.replacements().iter().rev() {
            self.text.replace(part.range.clone(), &part.text);
        }
        let edited = replaced.start..self.text.line_index(change.map(extent.end, Bias::After)) + 1;
        let blank = std::iter::repeat_n(Line::default(), edited.len());
        let removed: Vec<_> = self.lines.splice(replaced.clone(), blank).collect();
        let restyled = self
            .reparse_rows(&edited, &removed)
            .or_else(|| self.reparse_around(&edited, &removed))
            .unwrap_or_else(|| self.reparse_all());
        Some(Damage { replaced, inserted: edited.len(), restyled })
    }

    fn spans_around(&self, offset: usize) -> impl Iterator<Item = &Span> {
        let index = self.text.line_index(offset);
        let column = offset - self.text.line_start(index);
        self.lines[index]
            .spans
            .iter()
            .filter(move |span| span.range.start < column && column < span.range.end)
    }

    /// A table is one block however long, but a row of its body depends only on its head.
    /// Returns `None` unless such rows have replaced such rows.
    fn reparse_rows(&mut self, edited: &Range<usize>, removed: &[Line]) -> Option<Range<usize>> {
        let is_row = |line: &Line, row| {
            (line.kind, line.quotes, line.list_depth, line.content_start)
                == (LineKind::Table(row), 0, 0, 0)
        };
        let is_body = |line: &Line| is_row(line, TableRow::Body);
        removed.iter().all(is_body).then_some(())?;
        let header =
            self.lines[..edited.start].iter().rposition(|line| !is_body(line))?.checked_sub(1)?;
        is_row(&self.lines[header], TableRow::Header).then_some(())?;
        let source = [&(header..header + 2), edited]
            .map(|lines| self.text.slice(self.text.span_of(lines)))
            .join("\n");
        let rows = syntax::parse(&source, false, &self.definitions.used_by(&source)).split_off(2);
        rows.iter().all(is_body).then_some(())?;
        self.lines.splice(edited.clone(), rows);
        Some(edited.clone())
    }

    /// Parses from a block before the edit until a block starts where one started before.
    /// Returns `None` if the edit can matter anywhere in the note.
    fn reparse_around(&mut self, edited: &Range<usize>, removed: &[Line]) -> Option<Range<usize>> {
        let count = self.lines.len();
        let may_open_front_matter = count > 1
            && self.text.line(0).text.trim_end() == "---"
            && !self.text.line(1).is_blank();
        if may_open_front_matter && self.lines[0].kind != LineKind::FrontMatter {
            return None;
        }
        // Whether a line starts a block can depend on the next, so that one must be unedited too.
        let start = (0..edited.start.saturating_sub(1))
            .rfind(|&index| self.lines[index].is_restart)
            .unwrap_or(0);
        let mut reach = 1;
        let mut parsed = loop {
            let mut starts_below =
                (edited.end..count).filter(|&index| self.lines[index].is_restart);
            let end = starts_below.nth(reach - 1).map_or(count, |index| count.min(index + 2));
            let source = self.text.slice(self.text.span_of(&(start..end)));
            let mut parsed = syntax::parse(&source, start == 0, &self.definitions.used_by(&source));
            if end == count {
                break parsed;
            }
            let is_cut_short =
                start == 0 && may_open_front_matter && front_matter(&source).is_none();
            let rejoins =
                |&index: &usize| self.lines[index].is_restart && parsed[index - start].is_restart;
            if let Some(index) = (edited.end..end - 1).find(rejoins).filter(|_| !is_cut_short) {
                parsed.truncate(index - start);
                break parsed;
            }
            reach *= 4;
        };

        let reparsed = start..start + parsed.len();
        let before = self.lines[start..edited.start]
            .iter()
            .chain(removed)
            .chain(&self.lines[edited.end..reparsed.end]);
        if !before
            .filter_map(|line| line.definition.as_ref())
            .eq(parsed.iter().filter_map(|line| line.definition.as_ref()))
        {
            return None;
        }
        parsed[0].is_restart = start > 0;
        // The last line of a formula shows the whole of it, so it changes with any other.
        let differs = |index: &usize| {
            let line = &parsed[index - start];
            edited.contains(index) || line.kind == LineKind::Math || *line != self.lines[*index]
        };
        let restyled = reparsed.clone().find(differs)?..reparsed.clone().rfind(differs)? + 1;
        self.lines.splice(reparsed, parsed);
        Some(restyled)
    }

    fn reparse_all(&mut self) -> Range<usize> {
        self.lines = syntax::parse(&self.text.to_string(), true, "");
        self.definitions = Definitions::of(&self.lines);
        0..self.lines.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples;

    #[test]
    fn incremental_parsing_equals_a_full_parse() {
        for seed in 0..samples::seeds(150) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut source = samples::markdown(&mut random, 120);
            if seed % 3 == 0 {
                source += &format!("\n|a|b|\n|-|-|\n{}", "|*c*|[a]|\n".repeat(40));
                source += &samples::markdown(&mut random, 10);
            }
            let mut document = Document::new(&source);
            for _ in 0..25 {
                let before = document.text.to_string();
                let start = document.text.clamp(random.usize(..=before.len()));
                let end = document.text.clamp(start + random.choice([0, 0, 1, 3, 30]).unwrap());
                let pieces = random.usize(..3);
                let change = Change::replace(start..end, samples::markdown(&mut random, pieces));
                document.apply(&change);
                let expected = Document::new(&document.text.to_string());
                assert_eq!(document.lines.len(), expected.lines.len());
                for (index, (found, expected)) in
                    document.lines.iter().zip(&expected.lines).enumerate()
                {
                    assert_eq!(
                        found, expected,
                        "line {index}, seed {seed}: {change:?} on {before:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_keystroke_reparses_only_its_neighbourhood() {
        let sections = "# Title\n\nProse with a [link][a].\n\n|a|b|\n|-|-|\n|c|d|\n\n".repeat(100);
        let list = "- item\n".repeat(500);
        let mut document =
            Document::new(&format!("---\nkey: value\n---\n\n{sections}{list}\n[a]: /a"));
        for line in [1, 6, 401, 406, 1000] {
            let offset = document.text.line_end(line);
            let damage = document.apply(&Change::replace(offset..offset, "x")).unwrap();
            assert!(damage.restyled.len() <= 4, "{damage:?}");
        }
        assert_eq!(document.link_at(document.text.line_start(406) + 15), Some("/a"));
    }
}
