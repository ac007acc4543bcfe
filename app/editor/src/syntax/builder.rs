//! Turns the parser's events into lines.

use std::cell::Cell;
use std::ops::Range;

use knotwork_markdown::highlight::Language;
use knotwork_markdown::{Source, Token, front_matter};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::spans::OpenTag;
use super::{Line, LineKind, Mark, Role, Span};

/// Parses whole lines cut from a note. `definitions` is Markdown that defines what they refer to.
pub fn parse(text: &str, starts_note: bool, definitions: &str) -> Vec<Line> {
    let body_start = if starts_note { knotwork_markdown::body_start(text) } else { 0 };
    // The heading ends any footnote, which would otherwise take in indented lines.
    let prelude =
        if definitions.is_empty() { String::new() } else { format!("{definitions}#\n\n") };
    let input = [&prelude, &text[body_start..]].concat();
    let mut builder = Builder::new(text);
    if starts_note && let Some(front) = front_matter(text) {
        builder.front_matter(front.end);
    }
    let in_text = |offset: usize| offset - prelude.len() + body_start;
    for (token, range) in Source::fragment(&input).tokens() {
        if range.start >= prelude.len() {
            builder.token(token, in_text(range.start)..in_text(range.end));
        }
    }
    builder.finish()
}

pub(super) struct Builder<'a> {
    pub text: &'a str,
    pub lines: Vec<Line>,
    starts: Vec<usize>,
    /// The line last asked for, which is usually the next one asked for too.
    last_line: Cell<usize>,
    /// Lines with no event on them are blank or define a link.
    has_content: Vec<bool>,
    /// How many quotes, list items and footnotes are open.
    pub depth: usize,
    pub span_depth: usize,
    /// Where the previous inline token, or the opening of the current span, ends.
    pub inline_end: usize,
    pub open_highlights: Vec<usize>,
    pub open_tags: Vec<OpenTag>,
    in_verbatim_block: bool,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str) -> Self {
        let starts: Vec<_> =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self {
            text,
            lines: vec![Line::default(); starts.len()],
            has_content: vec![false; starts.len()],
            starts,
            last_line: Cell::new(0),
            depth: 0,
            span_depth: 0,
            inline_end: 0,
            open_highlights: Vec::new(),
            open_tags: Vec::new(),
            in_verbatim_block: false,
        }
    }

    fn token(&mut self, token: Token, range: Range<usize>) {
        match token {
            Token::Event(Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock)) => {
                self.in_verbatim_block = false
            }
            _ if self.in_verbatim_block => {}
            Token::Event(Event::Start(tag)) if !is_span(&tag.to_end()) => {
                self.start_block(tag, range)
            }
            Token::Event(Event::End(tag)) if !is_span(&tag) => {
                let is_container = matches!(
                    tag,
                    TagEnd::BlockQuote(_) | TagEnd::Item | TagEnd::FootnoteDefinition
                );
                self.depth -= usize::from(is_container);
            }
            Token::Event(Event::Rule) => {
                let lines = self.lines_of(&range);
                self.allow_restart(lines.start, false);
                self.set_kind(lines, LineKind::Rule);
            }
            token => {
                self.set_kind(self.lines_of(&range), LineKind::Text);
                self.inline(token, range);
            }
        }
    }

    fn start_block(&mut self, tag: Tag, range: Range<usize>) {
        self.open_tags.clear();
        let lines = self.lines_of(&range);
        if !matches!(tag, Tag::List(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell) {
            self.allow_restart(lines.start, matches!(tag, Tag::Item));
        }
        self.in_verbatim_block = matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock);
        match tag {
            Tag::Paragraph => self.set_kind(lines, LineKind::Text),
            Tag::Heading { level, .. } => self.heading(lines, level as u8),
            Tag::BlockQuote(_) => self.quote(lines),
            Tag::Item => self.item(range),
            Tag::FootnoteDefinition(label) => self.footnote(lines, &label),
            Tag::CodeBlock(kind) => self.code_block(lines, &kind),
            Tag::HtmlBlock => self.html_block(lines),
            Tag::Table(alignments) => self.table(lines, alignments.into()),
            _ => {}
        }
    }

    /// A block that directly follows text may owe its meaning to that text; a list item does not.
    pub fn allow_restart(&mut self, index: usize, is_item: bool) {
        let follows_blank = index > 0 && self.text[self.span(index - 1)].trim_ascii().is_empty();
        self.lines[index].is_restart |= self.depth == 0 && index > 0 && (is_item || follows_blank);
    }

    fn front_matter(&mut self, end: usize) {
        let lines = self.lines_of(&(0..end));
        self.set_kind(lines.clone(), LineKind::FrontMatter);
        for fence in [lines.start, lines.end - 1] {
            self.add(self.span(fence), Role::Mark(Mark::Class("md-markup")));
        }
        self.highlight(lines.start + 1..lines.end - 1, Language::named("yaml"));
    }

    fn finish(mut self) -> Vec<Line> {
        for index in 0..self.lines.len() {
            if !self.has_content[index] {
                self.link_definition(index);
            }
            self.lines[index].spans.sort_by_key(|span| span.range.start);
        }
        self.lines
    }

    pub fn line_of(&self, offset: usize) -> usize {
        let last = self.last_line.get();
        if offset < self.starts[last] || offset > self.span(last).end {
            self.last_line.set(self.starts.partition_point(|&start| start <= offset) - 1);
        }
        self.last_line.get()
    }

    /// The lines of a block, without the white space that its range may take in at either end.
    pub fn lines_of(&self, range: &Range<usize>) -> Range<usize> {
        let source = &self.text[range.clone()];
        let end = range.start + source.trim_ascii_end().len();
        let start = (range.end - source.trim_ascii_start().len()).min(end);
        self.line_of(start)..self.line_of(end) + 1
    }

    /// A line without its line feed.
    pub fn span(&self, index: usize) -> Range<usize> {
        self.starts[index]..self.starts.get(index + 1).map_or(self.text.len(), |next| next - 1)
    }

    /// A line without the markers of its containers.
    pub fn content(&self, index: usize) -> (usize, &'a str) {
        let span = self.span(index);
        let start = span.start + self.lines[index].content_start;
        (start, &self.text[start..span.end])
    }

    pub fn set_kind(&mut self, lines: Range<usize>, kind: LineKind) {
        self.has_content[lines.clone()].fill(true);
        // The title of a callout is also the start of a paragraph.
        if kind != LineKind::Text {
            self.lines[lines].iter_mut().for_each(|line| line.kind = kind);
        }
    }

    /// Adds a span to each line that `range` crosses.
    pub fn add(&mut self, range: Range<usize>, role: Role) {
        for index in self.line_of(range.start)..=self.line_of(range.end) {
            let span = self.span(index);
            let line = &mut self.lines[index];
            let within = |offset: usize| offset.clamp(span.start, span.end) - span.start;
            let start =
                if range.start < span.start { line.content_start } else { within(range.start) };
            let role = match &role {
                Role::Marker { owner } => {
                    Role::Marker { owner: within(owner.start)..within(owner.end) }
                }
                role => role.clone(),
            };
            let is_sound =
                self.text.is_char_boundary(range.start) && self.text.is_char_boundary(range.end);
            if start < within(range.end) && is_sound {
                line.spans.push(Span { range: start..within(range.end), role });
            }
        }
    }

    /// Adds markup that shows while the caret is on its line.
    pub fn add_line_marker(&mut self, range: Range<usize>) {
        let owner = self.span(self.line_of(range.start));
        self.add(range, Role::Marker { owner });
    }
}

fn is_span(tag: &TagEnd) -> bool {
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image
    )
}
