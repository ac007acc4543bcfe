//! A note's sections.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::html::{self, Node};
use crate::inline::Token;
use crate::parse::{Source, line_start};
use crate::text::plain_text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// 1 to 6, or 0 for `_top`: whatever precedes the first heading.
    pub level: u8,
    /// The heading as plain text.
    pub heading: String,
    /// From the start of the heading's line to the next heading of the same or a higher level.
    pub range: Range<usize>,
    /// The length of the range as plain text, in UTF-16 units.
    pub chars: usize,
}

/// `_top`, then a section for each heading outside a list, quote, footnote or column.
pub fn outline(text: &str) -> Vec<Section> {
    let mut outline = Outline::default();
    outline.start(0, 0);
    let mut depth = 0_usize;
    // The `<div>`s open since a row of columns began, itself included.
    let mut column_divs = 0_usize;
    let mut in_heading = false;
    for (token, range) in Source::note(text).tokens() {
        let plain = plain_text(&token, &text[range.clone()]);
        match &token {
            Token::Event(Event::Start(tag)) => {
                if let (Tag::Heading { level, .. }, 0, 0) = (tag, depth, column_divs) {
                    outline.start(*level as u8, line_start(text, range.start));
                    in_heading = true;
                }
                depth += 1;
            }
            Token::Event(Event::End(tag)) => {
                depth = depth.saturating_sub(1);
                in_heading &= !matches!(tag, TagEnd::Heading(_));
            }
            Token::Event(Event::Html(markup)) if depth == 1 => {
                if column_divs == 0
                    && let Some((level, heading)) = html_heading(markup)
                {
                    outline.start(level, line_start(text, range.start));
                    outline.extend_heading(&heading);
                }
                column_divs = html::nodes(markup).fold(column_divs, count_column_divs);
            }
            _ if in_heading => outline.extend_heading(&plain),
            _ => {}
        }
        outline.chars += plain.encode_utf16().count();
    }
    outline.close(0, text.len());
    outline.sections
}

#[derive(Default)]
struct Outline {
    sections: Vec<Section>,
    /// The sections still running: each one's index, and `chars` where it began.
    open: Vec<(usize, usize)>,
    chars: usize,
}

impl Outline {
    fn start(&mut self, level: u8, at: usize) {
        self.close(level, at);
        self.open.push((self.sections.len(), self.chars));
        self.sections.push(Section { level, heading: String::new(), range: at..at, chars: 0 });
    }

    fn extend_heading(&mut self, text: &str) {
        if let Some(section) = self.sections.last_mut() {
            section.heading.push_str(text);
        }
    }

    /// Ends the sections that a heading of `level` ends.
    fn close(&mut self, level: u8, at: usize) {
        while let Some(&(index, chars_before)) = self.open.last() {
            let section = &mut self.sections[index];
            if (1..level).contains(&section.level) {
                break;
            }
            section.range.end = at;
            section.chars = self.chars - chars_before;
            self.open.pop();
        }
    }
}

/// A coloured heading is written as an HTML block.
fn html_heading(markup: &str) -> Option<(u8, String)> {
    let markup = markup.trim_start();
    let mut nodes = html::nodes(markup);
    let (Node::Open(element), _) = nodes.next()? else { return None };
    let level = element.heading_level()?;
    let end = nodes.find(|(node, _)| matches!(node, Node::Close(name) if *name == element.name));
    let inner = &markup[..end.map_or(markup.len(), |(_, range)| range.start)];
    Some((level, html::text_content(inner).trim().to_owned()))
}

fn count_column_divs(open: usize, (node, _): (Node, Range<usize>)) -> usize {
    match node {
        Node::Open(element) if element.name == "div" && (open > 0 || element.is_columns()) => {
            open + 1
        }
        Node::Close(name) if name == "div" => open.saturating_sub(1),
        _ => open,
    }
}
