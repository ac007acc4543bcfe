//! A line that may not be parsed yet, and what a glance at its text tells.
//!
//! Most blocks end at a blank line and mean nothing to any other, so they can wait until they are
//! looked at.

use std::cell::OnceCell;

use memchr::{memchr_iter, memmem};

use super::Line;
use super::words::count_words;

#[derive(Default)]
pub struct Slot {
    pub line: OnceCell<Line>,
    /// The whole parse of a row whose `line` is a sketch.
    pub row: OnceCell<Box<Line>>,
    /// It follows a blank line and is not indented, so it starts a block unless one is still open.
    is_set_apart: bool,
    /// It may begin code, maths or HTML, or define something.
    pub cannot_wait: bool,
    /// After a row of a table, it would be another.
    pub looks_like_row: bool,
    pub is_indented: bool,
    words: u32,
}

impl Slot {
    /// Told the number of lines, a vector can make room for them all at once.
    pub fn all_of(text: &str, line_count: usize) -> impl Iterator<Item = Self> {
        let defines = |text: &str| memmem::find(text.as_bytes(), b"]:").is_some();
        let (mut follows_blank, may_define) = (false, defines(text));
        let (mut start, mut ends) = (0, memchr_iter(b'\n', text.as_bytes()));
        (0..line_count).map(move |_| {
            let line = &text[start..ends.next().unwrap_or(text.len())];
            start += line.len() + 1;
            if line.is_empty() {
                follows_blank = true;
                return Self::default();
            }
            let marks = line.bytes().take_while(|byte| b" \t>-*+.)0123456789".contains(byte));
            let (marks, content) = line.split_at(marks.count());
            let is_set_apart = follows_blank && line.starts_with(|first| first > ' ');
            follows_blank = line.trim_ascii().is_empty();
            let cannot_wait = matches!(
                content.as_bytes(),
                [b'<' | b'$' | ..b' ', ..] | [b'`', b'`', ..] | [b'~', b'~', b'~', ..]
            ) || marks.contains('\t')
                || marks.as_bytes().windows(4).any(|run| run == b"    ")
                || may_define && defines(content);
            let looks_like_row = !cannot_wait && line.starts_with('|') && line.trim_end().len() > 1;
            let (is_indented, words) = (line.starts_with(|first| first <= ' '), count_words(line));
            Self {
                is_set_apart,
                cannot_wait,
                looks_like_row,
                is_indented,
                words,
                ..Self::default()
            }
        })
    }

    pub fn fill(&mut self, line: Line) {
        (self.line, self.row) = (line.into(), OnceCell::new());
    }

    /// Whether parsing may begin here without knowing what came before.
    pub fn is_restart(&self) -> bool {
        self.line.get().map_or(self.is_set_apart, |line| line.is_restart)
    }

    pub fn words(&self) -> usize {
        if self.line.get().is_none_or(|line| line.kind.is_prose()) {
            self.words as usize
        } else {
            0
        }
    }
}
