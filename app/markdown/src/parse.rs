//! The one way into pulldown-cmark.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{
    BrokenLinkCallback, DefaultBrokenLinkCallback, Event, OffsetIter, Options, Parser, RefDefs,
};

use crate::inline::{Tokens, tokens};

/// The extensions in use. Metadata blocks are left out because they also match in mid-note.
pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_WIKILINKS);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrontMatter {
    /// The lines between the fences.
    pub yaml: Range<usize>,
    /// Where the body starts: after the closing fence and its line end.
    pub end: usize,
}

/// The block between a `---` on the first line and the next `---` or `...` line.
///
/// A blank line after the opening fence makes it a rule instead.
pub fn front_matter(text: &str) -> Option<FrontMatter> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut at = start;
    for line in lines {
        match line.trim_end() {
            "---" | "..." => return Some(FrontMatter { yaml: start..at, end: at + line.len() }),
            "" if at == start => return None,
            _ => at += line.len(),
        }
    }
    None
}

/// The offset of the first byte after any front matter.
pub fn body_start(text: &str) -> usize {
    front_matter(text).map_or(0, |front| front.end)
}

/// Text made ready for parsing. Event ranges index the text that it was made from.
pub struct Source<'a> {
    text: Cow<'a, str>,
    start: usize,
}

impl<'a> Source<'a> {
    /// A whole note. Its front matter yields no events.
    pub fn note(text: &'a str) -> Self {
        Self { text: mask(text), start: body_start(text) }
    }

    /// A run of blocks cut from a note, where a leading `---` is a rule.
    pub fn fragment(text: &'a str) -> Self {
        Self { text: mask(text), start: 0 }
    }

    pub fn events(&self) -> Events<'_> {
        self.events_with(DefaultBrokenLinkCallback)
    }

    /// As [`Self::events`], asking `broken_link` about references that the text does not define.
    pub fn events_with<'s, F: BrokenLinkCallback<'s>>(&'s self, broken_link: F) -> Events<'s, F> {
        let body = &self.text[self.start..];
        let mut options = OPTIONS;
        options.set(Options::ENABLE_TABLES, !has_runaway_tables(body));
        let parser = Parser::new_with_broken_link_callback(body, options, Some(broken_link));
        Events { inner: parser.into_offset_iter(), body, start: self.start }
    }

    /// The events, with highlights and bare links picked out.
    pub fn tokens(&self) -> Tokens<'_, Events<'_>> {
        tokens(&self.text, self.events())
    }
}

/// Events with their ranges, which are always safe to slice the text by.
pub struct Events<'a, F = DefaultBrokenLinkCallback> {
    inner: OffsetIter<'a, F>,
    body: &'a str,
    start: usize,
}

impl<'a, F: BrokenLinkCallback<'a>> Events<'a, F> {
    /// The link reference definitions. Their spans count from the end of any front matter.
    pub fn reference_definitions(&self) -> &RefDefs<'_> {
        self.inner.reference_definitions()
    }
}

impl<'a, F: BrokenLinkCallback<'a>> Iterator for Events<'a, F> {
    type Item = (Event<'a>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let (event, range) = self.inner.next()?;
        let end = self.body.ceil_char_boundary(range.end);
        let start = self.body.floor_char_boundary(range.start).min(end);
        Some((event, self.start + start..self.start + end))
    }
}

/// pulldown-cmark's scanners disagree on whether these are white space, and it can panic on the
/// empty paragraph that results. A space has the same length, so offsets hold.
fn mask(text: &str) -> Cow<'_, str> {
    const MASKED: [char; 4] = ['\0', '\x0b', '\x0c', '\r'];
    // One character at a time, the search goes by words and not by bytes.
    if MASKED.iter().any(|&masked| text.contains(masked)) {
        Cow::Owned(text.replace(MASKED, " "))
    } else {
        Cow::Borrowed(text)
    }
}

/// The parser pads short table rows with empty cells, so a few kilobytes of wide tables with short
/// rows would become millions of cells. In such a text, tables stay text.
fn has_runaway_tables(text: &str) -> bool {
    const FREE_PADDING: usize = 100_000;
    let (mut widest, mut padding) = (0, 0_usize);
    for line in text.split('\n') {
        let pipes = line.matches('|').count();
        if line.trim_matches([' ', '\t']).is_empty() {
            widest = 0;
        } else if line.bytes().all(|byte| b"|-:> \t".contains(&byte)) {
            widest = widest.max(pipes);
        }
        padding = padding.saturating_add(widest.saturating_sub(pipes));
    }
    padding > FREE_PADDING + text.len()
}

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The language that a fence's info string names.
pub(crate) fn fence_language(info: &str) -> &str {
    info.split([' ', '\t', ',', '{']).next().unwrap_or_default()
}
