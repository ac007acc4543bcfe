//! A note as plain text: its stored form, its fingerprint, and what strangers are shown.

use std::borrow::Cow;
use std::mem;

use pulldown_cmark::Event;
use sha2::{Digest, Sha256};

use crate::html::{self, Node};
use crate::inline::{Token, is_inline};
use crate::parse::{Source, body_start};

/// The form in which text is stored: LF line ends, no byte order mark, no NUL.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if memchr::memchr2(b'\r', b'\0', text.as_bytes()).is_some() {
        Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// The first 16 hex digits of the text's SHA-256.
pub fn fingerprint(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The longest start of `text` that has at most this many UTF-16 units.
pub fn cut_to_units(text: &str, max_units: usize) -> &str {
    let mut units = 0;
    let overflows = |c: char| {
        units += c.len_utf16();
        units > max_units
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

/// The note without its front matter and HTML comments.
pub fn public_text(text: &str) -> String {
    let mut public = String::with_capacity(text.len());
    let mut kept_from = body_start(text);
    for (token, range) in Source::note(text).tokens() {
        if !matches!(token, Token::Event(Event::Html(_) | Event::InlineHtml(_))) {
            continue;
        }
        for (node, within) in html::nodes(&text[range.clone()]) {
            if node == Node::Comment && range.start + within.start >= kept_from {
                public.push_str(&text[kept_from..range.start + within.start]);
                kept_from = range.start + within.end;
            }
        }
    }
    public + &text[kept_from..]
}

/// The start of the note as one line of plain text, at most `max_chars` long with its ellipsis.
pub fn summary(text: &str, max_chars: usize) -> String {
    let (mut line, mut chars) = (String::new(), 0);
    let mut needs_space = false;
    for (token, range) in Source::note(text).tokens() {
        for (index, word) in plain_text(&token, &text[range]).split(char::is_whitespace).enumerate()
        {
            needs_space |= index > 0;
            if word.is_empty() {
                continue;
            }
            let space = if mem::take(&mut needs_space) && chars > 0 { " " } else { "" };
            line.extend([space, word]);
            chars += space.len() + word.chars().count();
            if chars > max_chars {
                let kept: String = line.chars().take(max_chars.saturating_sub(1)).collect();
                return kept.trim_end().chars().chain(['…']).take(max_chars).collect();
            }
        }
        needs_space |= matches!(&token, Token::Event(event) if !is_inline(event));
    }
    line
}

/// What a reader sees of one token, whose own text is `source`.
pub(crate) fn plain_text<'t>(token: &'t Token, source: &'t str) -> Cow<'t, str> {
    match token {
        Token::Autolink(_) => source.into(),
        Token::Event(
            Event::Text(text)
            | Event::Code(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text),
        ) => Cow::Borrowed(text),
        Token::Event(Event::SoftBreak | Event::HardBreak) => " ".into(),
        Token::Event(Event::Html(markup)) => html::text_content(markup).trim().to_owned().into(),
        _ => "".into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cut_by_units_lands_between_characters() {
        let lengths = [0, 1, 2, 3, 4, 9].map(|units| super::cut_to_units("é😀字", units).len());
        assert_eq!(lengths, [0, 2, 2, 6, 9, 9]);
    }
}
