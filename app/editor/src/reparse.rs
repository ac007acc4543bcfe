//! Parsing no more of a note than an edit, or a look at one line, calls for.

use std::ops::Range;

use knotwork_markdown::front_matter;

use crate::Document;
use crate::definitions::Definitions;
use crate::syntax::{self, Line, LineKind, Slot};

/// Each call to the parser has a cost of its own, so lines this near each other share one.
const NEAR_LINES: usize = 16;

impl Document {
    /// Brings the syntax up to date with new `edited` lines, and returns those that may look
    /// different.
    pub(crate) fn reparse(&mut self, edited: &Range<usize>, removed: &[Slot]) -> Range<usize> {
        if let Some(rows) = self.reparse_rows(edited, removed) {
            self.fill(edited.start, rows);
            return edited.clone();
        }
        self.reparse_around(edited, removed).unwrap_or_else(|| self.reparse_all())
    }

    /// Parses the blocks around a line that has waited.
    pub(crate) fn parse_waiting(&self, index: usize) {
        let start = self.restart_before(index + 1);
        let ends = |&next: &usize| {
            let slot = &self.slots[next];
            slot.line.get().is_some() || slot.is_restart() && next > index + NEAR_LINES
        };
        let end = (index..self.slots.len()).find(ends).unwrap_or(self.slots.len());
        for (slot, line) in self.slots[start..].iter().zip(self.parse(start..end)) {
            slot.line.get_or_init(|| line);
        }
    }

    /// Parses both ends of the edit, and whatever between them cannot wait. Returns `None` if the
    /// edit can matter anywhere in the note.
    fn reparse_around(&mut self, edited: &Range<usize>, removed: &[Slot]) -> Option<Range<usize>> {
        // Whether a line starts a block can depend on the next, so that one must be unedited too.
        let first = self.restart_before(edited.start.saturating_sub(1));
        if first > 0 && self.has_unclosed_front_matter() {
            return None;
        }
        let is_due = |&index: &usize| self.slots[index].cannot_wait || index + 1 == edited.end;
        let due_near = |&index: &usize| (index + 1..edited.end).take(NEAR_LINES).rfind(is_due);
        let (mut runs, mut next, mut end) = (Vec::new(), Some((first, edited.start)), 0);
        while let Some((start, due)) = next {
            let lines = self.parse_past(start, std::iter::successors(Some(due), due_near).last()?);
            end = start + lines.len();
            runs.push((start, lines));
            next = (end..edited.end).find(is_due).map(|due| (self.restart_before(due + 1), due));
        }

        let before = [&self.slots[first..edited.start], removed, &self.slots[edited.end..end]];
        let before = before.into_iter().flatten().filter_map(|slot| slot.line.get());
        let after = || runs.iter().flat_map(|(start, lines)| (*start..).zip(lines));
        if !before
            .filter_map(|line| line.definition.as_ref())
            .eq(after().filter_map(|(_, line)| line.definition.as_ref()))
        {
            return None;
        }
        // The last line of a formula shows the whole of it, so it changes with any other.
        let differs = |(index, line): (usize, &Line)| {
            (line.kind == LineKind::Math || self.slots[index].line.get() != Some(line))
                .then_some(index)
        };
        let restyled = after().find_map(differs)?..after().filter_map(differs).last()? + 1;
        runs.into_iter().for_each(|(start, lines)| self.fill(start, lines));
        Some(restyled)
    }

    fn reparse_all(&mut self) -> Range<usize> {
        let lines = syntax::parse(&self.text.to_string(), true, "");
        self.definitions = Definitions::of(&lines);
        self.fill(0, lines);
        0..self.slots.len()
    }

    /// Parses from `start` and past `line`, until a block starts where its slot says that one does.
    fn parse_past(&self, start: usize, line: usize) -> Vec<Line> {
        let (count, mut reach) = (self.slots.len(), 1);
        loop {
            let mut restarts = (line + 1..count).filter(|&index| self.slots[index].is_restart());
            let end = restarts.clone().nth(reach - 1).map_or(count, |index| count.min(index + 2));
            let mut parsed = self.parse(start..end);
            if end == count {
                return parsed;
            }
            let is_cut_short = start == 0
                && self.may_open_front_matter()
                && front_matter(&self.source(&(0..end))).is_none();
            let rejoins = |&index: &usize| index + 1 >= end || parsed[index - start].is_restart;
            if let Some(index) = restarts.find(rejoins).filter(|&at| at + 1 < end && !is_cut_short)
            {
                parsed.truncate(index - start);
                return parsed;
            }
            reach *= 4;
        }
    }

    /// `lines` start at a restart, or at the top.
    fn parse(&self, lines: Range<usize>) -> Vec<Line> {
        self.sketch(&lines).unwrap_or_else(|| self.parse_stretches(&[lines]))
    }

    /// As if nothing stood between them.
    pub(crate) fn parse_stretches(&self, stretches: &[Range<usize>]) -> Vec<Line> {
        let source = Vec::from_iter(stretches.iter().map(|lines| self.source(lines))).join("\n");
        let starts_note = stretches[0].start == 0;
        let mut parsed = syntax::parse(&source, starts_note, &self.definitions.used_by(&source));
        parsed[0].is_restart = !starts_note;
        parsed
    }

    fn fill(&mut self, start: usize, lines: Vec<Line>) {
        self.slots[start..].iter_mut().zip(lines).for_each(|(slot, line)| slot.fill(line));
    }

    pub(crate) fn source(&self, lines: &Range<usize>) -> String {
        self.text.slice(self.text.span_of(lines))
    }

    pub(crate) fn restart_before(&self, line: usize) -> usize {
        self.slots[..line].iter().rposition(Slot::is_restart).unwrap_or(0)
    }

    pub(crate) fn has_unclosed_front_matter(&self) -> bool {
        self.may_open_front_matter()
            && self.slots[0].line.get().is_none_or(|line| line.kind != LineKind::FrontMatter)
    }

    fn may_open_front_matter(&self) -> bool {
        self.slots.len() > 1
            && self.text.line(0).text.trim_end() == "---"
            && !self.text.line(1).is_blank()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, samples};

    fn parsed_lines(document: &Document) -> usize {
        document.slots.iter().filter(|slot| slot.line.get().is_some()).count()
    }

    /// A third of them define nothing, since a new definition has the whole note parsed.
    fn sample(random: &mut fastrand::Rng, seed: u64, pieces: usize) -> String {
        let text = samples::markdown(random, pieces);
        match seed % 3 {
            0 => text
                .replace("]:", "]")
                .replace(['`', '<', '$'], if random.bool() { "\n\n" } else { "" }),
            1 => text.replace("]:", "]"),
            _ => text,
        }
    }

    #[test]
    fn parsing_in_parts_equals_a_full_parse() {
        for seed in 0..samples::seeds(150) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut source = sample(&mut random, seed, 160);
            if seed % 4 == 0 {
                source += random.choice(["\n|a|b|\n|-|-:|\n", "\n\n|a|\n|-|\n", "\n"]).unwrap();
                for _ in 0..60 {
                    let cells = samples::markdown(&mut random, 4).replace('\n', "");
                    source += &format!("|{cells}|[a]|\n");
                }
                source += &samples::markdown(&mut random, 10);
            }
            let mut document = Document::new(&source);
            for _ in 0..25 {
                let before = document.text.to_string();
                let start = document.text.clamp(random.usize(..=before.len()));
                let end = document.text.clamp(start + random.choice([0, 0, 1, 3, 30]).unwrap());
                let pieces = random.choice([0, 0, 1, 1, 1, 2, 2, 2, 150]).unwrap();
                let insert = match pieces {
                    ..3 => samples::markdown(&mut random, pieces),
                    _ => sample(&mut random, seed, pieces),
                };
                let change = Change::replace(start..end, insert);
                document.apply(&change);
                let words = document.word_count();
                let expected = syntax::parse(&document.text.to_string(), true, "");
                assert_eq!(document.slots.len(), expected.len());
                // Lines that are not looked at wait through the next edit.
                let odds = random.choice([1, 50, 1000]).unwrap();
                for (index, expected) in expected.iter().enumerate() {
                    if document.slots[index].line.get().is_some() || random.usize(..odds) == 0 {
                        let found = document.line(index);
                        assert_eq!(
                            found, expected,
                            "line {index}, seed {seed}: {change:?} on {before:?}"
                        );
                    }
                }
                assert_eq!(document.word_count(), words, "seed {seed}");
            }
        }
    }

    #[test]
    fn a_long_paste_is_parsed_where_it_must_be_and_where_it_is_looked_at() {
        let prose = "# Title\n\nSome *prose*.\n\n".repeat(500);
        let mut document = Document::new("");
        document.apply(&Change::replace(0..0, format!("{prose}```\n{prose}```\n\n{prose}")));
        assert!((2000..2100).contains(&parsed_lines(&document)));
        assert_eq!(document.word_count(), 3000);
        assert_eq!(
            [1000, 3001].map(|index| document.line(index).kind),
            [LineKind::Heading(1), LineKind::Code]
        );
        assert!(parsed_lines(&document) < 2200);
    }

    #[test]
    fn the_rows_of_a_long_table_are_parsed_when_they_are_looked_at() {
        let mut document = Document::new("");
        let table = format!("|a|b|\n|-|-|\n{}", "|c|[d](/e)|\n".repeat(1000));
        document.apply(&Change::replace(0..0, table));
        assert_eq!(document.link_at(document.text.line_start(500) + 4), Some("/e"));
        assert_eq!(document.outline(), []);
        let with_spans = |slot: &&Slot| {
            slot.row.get().is_some() || slot.line.get().is_some_and(|line| !line.spans.is_empty())
        };
        assert_eq!(document.slots.iter().filter(with_spans).count(), 2);
    }

    #[test]
    fn a_row_is_reparsed_alone_with_or_without_a_leading_pipe() {
        for row in ["|c|d|\n", "c | d\n"] {
            let document = Document::new(&format!("a | b\n-|-\n{}", row.repeat(100)));
            let rows = document.reparse_rows(&(50..51), &document.slots[50..51]);
            assert_eq!(rows, Some(vec![document.line(50).clone()]), "{row}");
        }
    }

    #[test]
    fn an_edit_to_a_row_can_end_its_table() {
        for (before, removed, added, after) in [
            ("[^a]: x\n\n    |a|\n    |-|\n", " ", "", "   |b|\n    |c|"),
            ("[^a]: x\n\n    |a|\n    |-|\n", "\x0c", "", "   |b|\n    |c|"),
            ("---\nk: v\n\n|a|\n|-|\n..", "", ".", ""),
            ("[a]: /u \"x | y\n-|-\nc | d", "", "\"", ""),
        ] {
            let mut document = Document::new(&[before, removed, after].concat());
            let row = document.text.line_index(before.len());
            assert!(matches!(document.line(row).kind, LineKind::Table(_)), "{before}");
            document.apply(&Change::replace(before.len()..before.len() + removed.len(), added));
            let expected = syntax::parse(&document.text.to_string(), true, "");
            assert!(!matches!(expected[row].kind, LineKind::Table(_)), "{before}");
            assert_eq!(Vec::from_iter(document.rough_lines(0).cloned()), expected);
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
