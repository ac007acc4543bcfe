//! The note's text. Every offset in this crate counts UTF-8 bytes, and only LF ends a line.

use std::fmt;
use std::ops::Range;

use crop::Rope;

#[derive(Clone, Default)]
pub struct Text(Rope);

/// A copy of one line, without its line feed.
#[derive(Clone, Debug)]
pub struct TextLine {
    pub index: usize,
    pub start: usize,
    pub text: String,
}

impl TextLine {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

impl Text {
    pub fn len(&self) -> usize {
        self.0.byte_len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One more than the number of line feeds, so an empty text has one line.
    pub fn line_count(&self) -> usize {
        self.line_index(self.len()) + 1
    }

    pub fn line_index(&self, offset: usize) -> usize {
        self.0.line_of_byte(offset)
    }

    /// Where a line starts; the end of the text for an index past the last line.
    pub fn line_start(&self, index: usize) -> usize {
        if index >= self.0.line_len() { self.len() } else { self.0.byte_of_line(index) }
    }

    pub fn line_end(&self, index: usize) -> usize {
        if index + 1 >= self.line_count() { self.len() } else { self.line_start(index + 1) - 1 }
    }

    /// The bytes of a non-empty run of lines, without the last line feed.
    pub fn span_of(&self, lines: &Range<usize>) -> Range<usize> {
        self.line_start(lines.start)..self.line_end(lines.end - 1)
    }

    /// The length of each line with its line feed, in one pass.
    pub fn line_lengths(&self, lines: Range<usize>) -> Vec<usize> {
        let bytes = self.line_start(lines.start)..self.line_start(lines.end);
        let (mut lengths, mut passed, mut start) = (Vec::with_capacity(lines.len() + 1), 0, 0);
        for chunk in self.0.byte_slice(bytes).chunks() {
            for feed in memchr::memchr_iter(b'\n', chunk.as_bytes()) {
                lengths.push(passed + feed + 1 - start);
                start = passed + feed + 1;
            }
            passed += chunk.len();
        }
        lengths.push(passed - start);
        lengths.truncate(lines.len());
        lengths
    }

    pub fn line(&self, index: usize) -> TextLine {
        let start = self.line_start(index);
        TextLine { index, start, text: self.slice(start..self.line_end(index)) }
    }

    pub fn line_at(&self, offset: usize) -> TextLine {
        self.line(self.line_index(offset))
    }

    pub fn slice(&self, range: Range<usize>) -> String {
        let mut slice = String::with_capacity(range.len());
        slice.extend(self.0.byte_slice(range).chunks());
        slice
    }

    /// Whether `offset` lies in the text and between two characters.
    pub fn is_boundary(&self, offset: usize) -> bool {
        offset <= self.len() && self.0.is_char_boundary(offset)
    }

    /// The nearest boundary at or before `offset`.
    pub fn clamp(&self, offset: usize) -> usize {
        (0..=offset.min(self.len())).rfind(|&offset| self.is_boundary(offset)).unwrap_or(0)
    }

    pub(crate) fn replace(&mut self, range: Range<usize>, text: &str) {
        self.0.replace(range, text);
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(Rope::from(text))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_line_feed_opens_an_empty_line() {
        for source in ["", "a", "a\n", "\n\n", "a\r\nb", "é\n\n字", &"a few words\n".repeat(500)]
        {
            let text = Text::from(source);
            let lines: Vec<_> = (0..text.line_count()).map(|index| text.line(index).text).collect();
            assert_eq!(lines, source.split('\n').collect::<Vec<_>>());
            let lengths =
                (0..lines.len()).map(|line| text.line_start(line + 1) - text.line_start(line));
            assert_eq!(text.line_lengths(0..lines.len()), Vec::from_iter(lengths));
        }
    }
}
