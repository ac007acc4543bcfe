//! Markdown to HTML, for the preview, public pages and exports alike.
//!
//! Every tag and attribute in the output is written here from fixed names, and every element is
//! closed. No markup from the note is passed through.

mod blocks;
mod footnotes;
mod raw;
mod resolver;
mod spans;

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{Alignment, Event, Tag, TagEnd};

pub use self::blocks::heading_anchor;
use self::footnotes::Footnotes;
pub use self::resolver::{Resolver, Unresolved, WikilinkTarget};
use crate::html::{escape_into, push_attribute};
use crate::inline::{Token, Tokens, is_inline};
use crate::parse::{Events, Source, front_matter};
use crate::text::plain_text;

/// The note as HTML that is safe to show, to be placed in an element of class `prose`.
pub fn render(text: &str, resolver: &dyn Resolver) -> String {
    render_with_headings(text, resolver).0
}

/// A heading outside any list, quote or column, with the `id` that it was given.
pub struct Heading {
    pub level: u8,
    pub text: String,
    pub anchor: String,
}

/// As `render`, with what a table of contents needs.
pub fn render_with_headings(text: &str, resolver: &dyn Resolver) -> (String, Vec<Heading>) {
    let source = Source::note(text);
    let mut renderer = Renderer {
        text,
        resolver,
        tokens: source.tokens().peekable(),
        out: String::with_capacity(text.len() + text.len() / 2),
        open: Vec::new(),
        raw_depth: 0,
        offset: 0,
        sets_direction: false,
        heading_text: None,
        anchors: BTreeMap::new(),
        headings: Vec::new(),
        table: Table::default(),
        footnotes: Footnotes::default(),
    };
    if let Some(front) = front_matter(text).filter(|_| resolver.shows_front_matter()) {
        renderer.code_listing("front-matter", "yaml", &text[front.yaml]);
    }
    while let Some((token, range)) = renderer.next_token() {
        renderer.token(token, range);
    }
    renderer.close_down_to(0);
    renderer.footnotes.write_list(&mut renderer.out);
    (renderer.out, renderer.headings)
}

struct Renderer<'a> {
    text: &'a str,
    resolver: &'a dyn Resolver,
    tokens: Peekable<Tokens<'a, Events<'a>>>,
    out: String,
    open: Vec<Open>,
    /// How many of `open` came from the note's own HTML.
    raw_depth: usize,
    /// Where the current token starts.
    offset: usize,
    /// Whether the next block is the first in its list or quote. `dir="auto"` ignores children
    /// that have a `dir`, so that block goes without, and gives its direction to its parents.
    sets_direction: bool,
    /// The plain text of the heading being written.
    heading_text: Option<String>,
    /// How often each heading anchor has been repeated.
    anchors: BTreeMap<String, usize>,
    headings: Vec<Heading>,
    table: Table,
    footnotes: Footnotes,
}

/// An element that is open in the output.
enum Open {
    /// From Markdown, with the markup that closes it.
    Markdown(&'static str),
    /// From the note's own HTML.
    Raw(raw::Kind),
}

#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    column: usize,
    in_head: bool,
}

impl<'a> Renderer<'a> {
    fn next_token(&mut self) -> Option<(Token<'a>, Range<usize>)> {
        let (token, range) = self.tokens.next()?;
        self.offset = range.start;
        if let Some(heading) = &mut self.heading_text {
            heading.push_str(&plain_text(&token, &self.text[range.clone()]));
        }
        Some((token, range))
    }

    fn token(&mut self, token: Token<'a>, range: Range<usize>) {
        let event = match token {
            Token::Event(event) => event,
            Token::HighlightStart => return self.open("<mark>", "</mark>"),
            Token::HighlightEnd => return self.close(),
            Token::Autolink(href) => {
                self.link(&href, "");
                self.write_text(&self.text[range]);
                return self.close();
            }
        };
        let inline = is_inline(&event);
        match event {
            Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) => {}
            Event::Start(tag) if inline => self.start_span(tag, range),
            Event::Start(tag) => self.start_block(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.write_text(&text),
            Event::Code(code) => {
                self.out.push_str("<code dir=\"ltr\">");
                escape_into(&mut self.out, &code);
                self.out.push_str("</code>");
            }
            Event::InlineMath(tex) => self.maths(&tex, false),
            Event::DisplayMath(tex) => self.maths(&tex, true),
            Event::Html(markup) => self.html_block(&markup),
            Event::InlineHtml(markup) => self.inline_html(&markup),
            Event::FootnoteReference(label) => {
                self.footnotes.write_reference(&mut self.out, &label)
            }
            Event::SoftBreak | Event::HardBreak => self.out.push_str("<br>\n"),
            Event::Rule => {
                self.close_raw_text_blocks();
                self.start_tag("hr");
                self.out.push_str(">\n");
            }
            Event::TaskListMarker(done) => self.task_box(done),
        }
    }

    fn write_text(&mut self, text: &str) {
        self.sets_direction = false;
        escape_into(&mut self.out, text);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            push_attribute(&mut self.out, name, value);
        }
    }

    /// Writes a block's tag up to its own attributes.
    fn start_tag(&mut self, name: &str) {
        self.out.extend(["<", name]);
        if self.open.is_empty() && self.resolver.wants_offsets() {
            self.attribute("data-offset", &self.offset.to_string());
        }
    }

    /// As [`Self::start_tag`], for a block that takes its direction from its text.
    fn start_directed_tag(&mut self, name: &str) {
        self.start_tag(name);
        if !self.sets_direction {
            self.attribute("dir", "auto");
        }
        self.sets_direction = matches!(name, "ul" | "ol" | "li" | "blockquote");
    }

    fn open(&mut self, markup: &str, closing: &'static str) {
        self.out.push_str(markup);
        self.open.push(Open::Markdown(closing));
    }

    /// Closes the innermost Markdown element, and any HTML left open inside it.
    fn close(&mut self) {
        let innermost = self.open.iter().rposition(|open| matches!(open, Open::Markdown(_)));
        self.close_down_to(innermost.unwrap_or_default());
    }

    fn close_down_to(&mut self, depth: usize) {
        for open in self.open.drain(depth..).rev() {
            match open {
                Open::Markdown(closing) => self.out.push_str(closing),
                Open::Raw(kind) => {
                    self.raw_depth -= 1;
                    kind.write_closing(&mut self.out);
                }
            }
        }
    }

    /// Consumes the rest of the element that has just started, and returns its plain text.
    fn take_text(&mut self) -> String {
        let mut text = String::new();
        let mut depth = 1_usize;
        while depth > 0
            && let Some((token, range)) = self.next_token()
        {
            match token {
                Token::Event(Event::Start(_)) => depth += 1,
                Token::Event(Event::End(_)) => depth -= 1,
                _ => text.push_str(&plain_text(&token, &self.text[range])),
            }
        }
        text
    }
}
