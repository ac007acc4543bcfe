//! The inline syntax that pulldown-cmark lacks: `==highlights==` and GFM's bare links.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Event(Event<'a>),
    /// An opening `==`. Its range is the two marker bytes, and it always has a closer.
    HighlightStart,
    HighlightEnd,
    /// A bare URL or email address, with where it leads. Its range is the text to show.
    Autolink(String),
}

/// Picks highlights and bare links out of `events`, whose ranges index `text`.
///
/// Adjacent text events are joined, and so are the lines of a code or HTML block.
pub fn tokens<'a, I>(text: &'a str, events: I) -> Tokens<'a, I>
where
    I: Iterator<Item = (Event<'a>, Range<usize>)>,
{
    Tokens { text, events: events.peekable(), ready: VecDeque::new(), verbatim: false }
}

pub struct Tokens<'a, I: Iterator> {
    text: &'a str,
    events: Peekable<I>,
    ready: VecDeque<(Token<'a>, Range<usize>)>,
    /// Inside a code or HTML block.
    verbatim: bool,
}

impl<'a, I: Iterator<Item = (Event<'a>, Range<usize>)>> Iterator for Tokens<'a, I> {
    type Item = (Token<'a>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        if !self.verbatim && self.ready.is_empty() {
            self.read_inline_run();
        }
        if let Some(token) = self.ready.pop_front() {
            return Some(token);
        }
        let (mut event, mut range) = self.events.next()?;
        let is_html = matches!(event, Event::Html(_));
        match &event {
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => self.verbatim = true,
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => self.verbatim = false,
            Event::Html(first) | Event::Text(first) => {
                event = self.join(first, is_html, &mut range)
            }
            _ => {}
        }
        Some((Token::Event(event), range))
    }
}

impl<'a, I: Iterator<Item = (Event<'a>, Range<usize>)>> Tokens<'a, I> {
    /// Joins the lines of a code or HTML block. The indents in the latter come as text events.
    fn join(&mut self, first: &str, mut is_html: bool, range: &mut Range<usize>) -> Event<'a> {
        let mut joined = first.to_owned();
        while let Some((event @ (Event::Html(line) | Event::Text(line)), next)) = self.events.peek()
        {
            is_html |= matches!(event, Event::Html(_));
            joined.push_str(line);
            range.end = next.end;
            self.events.next();
        }
        if is_html { Event::Html(joined.into()) } else { Event::Text(joined.into()) }
    }

    fn read_inline_run(&mut self) {
        // A highlight opens and closes inside one span, so each open span has its own opener.
        let mut opener = None;
        let mut outer_openers = Vec::new();
        let mut links = 0_usize;
        while let Some((event, mut range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            match &event {
                Event::Text(_) if is_verbatim(self.text, &event, &range) => {
                    while let Some((_, next)) = self.events.next_if(|(event, next)| {
                        next.start == range.end && is_verbatim(self.text, event, next)
                    }) {
                        range.end = next.end;
                    }
                    self.split_text(range, links == 0, &mut opener);
                    continue;
                }
                Event::Start(tag) => {
                    links += usize::from(matches!(tag, Tag::Link { .. } | Tag::Image { .. }));
                    outer_openers.push(opener.take());
                }
                Event::End(tag) => {
                    let ended = usize::from(matches!(tag, TagEnd::Link | TagEnd::Image));
                    links = links.saturating_sub(ended);
                    opener = outer_openers.pop().flatten();
                }
                _ => {}
            }
            self.ready.push_back((Token::Event(event), range));
        }
    }

    fn split_text(&mut self, range: Range<usize>, linkify: bool, opener: &mut Option<usize>) {
        let text = self.text;
        let (mut plain, mut at) = (range.start, range.start);
        while at < range.end {
            let byte = text.as_bytes()[at];
            if !matches!(byte, b'=' | b'h' | b'w' | b'@') {
                at += 1;
            } else if byte == b'=' {
                let run = text[at..range.end].bytes().take_while(|&byte| byte == b'=').count();
                let escaped = at == range.start && text[..at].ends_with('\\');
                let marker = at..at + run;
                at = marker.end;
                if run != 2 || escaped {
                    continue;
                }
                let closes = text[..marker.start].ends_with(|c: char| !c.is_whitespace());
                let opens = text[marker.end..].starts_with(|c: char| !c.is_whitespace());
                if let Some(index) = opener.take_if(|_| closes) {
                    self.push_text(plain..marker.start);
                    self.ready[index].0 = Token::HighlightStart;
                    self.ready.push_back((Token::HighlightEnd, marker));
                    plain = at;
                } else if opens {
                    self.push_text(plain..marker.start);
                    *opener = Some(self.ready.len());
                    self.push_text(marker);
                    plain = at;
                }
            } else if linkify && let Some((link, href)) = bare_link(text, plain..range.end, at) {
                self.push_text(plain..link.start);
                (plain, at) = (link.end, link.end);
                self.ready.push_back((Token::Autolink(href), link));
            } else {
                at += 1;
            }
        }
        self.push_text(plain..range.end);
    }

    fn push_text(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            let text = Event::Text(self.text[range.clone()].into());
            self.ready.push_back((Token::Event(text), range));
        }
    }
}

fn is_verbatim(text: &str, event: &Event, range: &Range<usize>) -> bool {
    matches!(event, Event::Text(shown) if text.get(range.clone()) == Some(shown))
}

pub(crate) fn is_inline(event: &Event) -> bool {
    let is_span = |tag: &TagEnd| {
        use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
        matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
    };
    match event {
        Event::Start(tag) => is_span(&tag.to_end()),
        Event::End(tag) => is_span(tag),
        Event::Html(_) | Event::Rule => false,
        _ => true,
    }
}

/// The link within `bounds` that starts at `at`, or whose `@` is there.
fn bare_link(text: &str, bounds: Range<usize>, at: usize) -> Option<(Range<usize>, String)> {
    match text.as_bytes()[at] {
        b'h' | b'w'
            if matches!(text.as_bytes().get(at + 1), Some(b't' | b'w'))
                && !text[..at].ends_with(is_address_char_before_url) =>
        {
            let url = bare_url(&text[at..bounds.end])?;
            let scheme = if url.starts_with('w') { "http://" } else { "" };
            Some((at..at + url.len(), format!("{scheme}{url}")))
        }
        b'@' => {
            let is_local = |c: char| c.is_ascii_alphanumeric() || ".-_+".contains(c);
            let start = bounds.start + text[bounds.start..at].trim_end_matches(is_local).len();
            let domain = leading_domain(&text[at + 1..bounds.end]).trim_end_matches('.');
            let valid = start < at && domain.contains('.') && !domain.ends_with(['-', '_']);
            let link = start..at + 1 + domain.len();
            valid.then(|| (link.clone(), format!("mailto:{}", &text[link])))
        }
        _ => None,
    }
}

fn is_address_char_before_url(c: char) -> bool {
    c.is_ascii_alphanumeric() || "./-@".contains(c)
}

fn leading_domain(text: &str) -> &str {
    const LONGEST_DOMAIN: usize = 253;
    let is_domain = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_".contains(byte);
    &text[..text.bytes().take(LONGEST_DOMAIN).take_while(is_domain).count()]
}

fn bare_url(text: &str) -> Option<&str> {
    let rest = ["https://", "http://", "www."].iter().find_map(|start| text.strip_prefix(start))?;
    let domain = leading_domain(rest).trim_end_matches(['.', '_']);
    if domain.is_empty() || domain.rsplit('.').take(2).any(|label| label.contains('_')) {
        return None;
    }
    // Chinese and Japanese put no space after a link, so their punctuation ends it too.
    let ends = |c: char| c.is_whitespace() || "<，。、；！？）」』".contains(c);
    let mut url = &text[..text.find(ends).unwrap_or(text.len())];
    let mut unopened = url.matches(')').count().saturating_sub(url.matches('(').count());
    loop {
        url = url.trim_end_matches(['?', '!', '.', ',', ':', '*', '_', '~', '\'', '"']);
        if let Some(shorter) = url.strip_suffix("==").filter(|url| !url.contains('?')) {
            url = shorter;
        } else if let Some(shorter) = url.strip_suffix(')').filter(|_| unopened > 0) {
            unopened -= 1;
            url = shorter;
        } else if let Some(shorter) = url.strip_suffix(';') {
            let entity = shorter.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
            url = entity.strip_suffix('&').unwrap_or(shorter);
        } else {
            return Some(url);
        }
    }
}
