//! A line that may not be parsed yet, and what a glance at its text tells.
//!
//! Most blocks end at a blank line and mean nothing to any other, so they can wait until they are
//! looked at.

use std::cell::OnceCell;

use super::Line;

#[derive(Default)]
pub struct Slot {
    pub line: OnceCell<Line>,
    /// It follows a blank line and is not indented, so it starts a block unless one is still open.
    is_set_apart: bool,
    /// It may begin code, maths or HTML, or define something.
    pub cannot_wait: bool,
    words: u32,
}

impl Slot {
    pub fn all_of(text: &str) -> Vec<Self> {
        let (mut follows_blank, may_define) = (false, text.contains("]:"));
        let glance = |line: &str| {
            let marks = line.bytes().take_while(|byte| b" \t>-*+.)0123456789".contains(byte));
            let (marks, content) = line.split_at(marks.count());
            let is_set_apart = follows_blank && line.starts_with(|first| first > ' ');
            follows_blank = line.trim_ascii().is_empty();
            let cannot_wait = matches!(
                content.as_bytes(),
                [b'<' | b'$' | ..b' ', ..] | [b'`', b'`', ..] | [b'~', b'~', b'~', ..]
            ) || marks.contains('\t')
                || marks.as_bytes().windows(4).any(|run| run == b"    ")
                || may_define && content.contains("]:");
            Self { line: OnceCell::new(), is_set_apart, cannot_wait, words: count_words(line) }
        };
        text.split('\n').map(glance).collect()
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

/// Leaves out an item's number and box, links' addresses, and tags. Chinese and Japanese put no
/// spaces between words, so each of their characters counts as one.
fn count_words(line: &str) -> u32 {
    let item = line.trim_start_matches([' ', '\t', '>', '-', '*', '+']);
    let rest = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = [". ", ") "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(item);
    let line = line.strip_prefix("[x] ").unwrap_or(line);
    let (bytes, mut words, mut in_word) = (line.as_bytes(), 0, false);
    // The byte that ends the markup being passed over, and the count at its start.
    let mut markup = None;
    // By bytes, since decoding every character takes several times as long.
    for (at, &byte) in bytes.iter().enumerate() {
        let is_letter = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => true,
            b' ' | b'\t'..=b'\r' | b'|' => false,
            b'(' | b'<' | b')' | b'>' => {
                if let Some((_, before)) = markup.take_if(|(end, _)| *end == byte) {
                    (words, in_word) = before;
                } else if byte == b'(' && line[..at].ends_with(']') {
                    markup = Some((b')', (words, in_word)));
                } else if byte == b'<' && bytes.get(at + 1) != Some(&b' ') {
                    markup = Some((b'>', (words, in_word)));
                }
                continue;
            }
            ..0xc0 => continue,
            _ => match line[at..].chars().next().unwrap_or_default() {
                '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => {
                    words += 1;
                    false
                }
                character if character.is_whitespace() => false,
                character if character.is_alphanumeric() => true,
                _ => continue,
            },
        };
        words += u32::from(is_letter && !in_word);
        in_word = is_letter;
    }
    words
}
