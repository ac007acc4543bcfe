//! Splits HTML into tags, comments and text.
//!
//! It is far smaller than a browser's parser, and need not agree with one: nothing it reads is
//! passed on as markup. Callers write their own tags from what it found.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node<'a> {
    Open(Element<'a>),
    /// A closing tag's name, in lower case.
    Close(String),
    Comment,
    /// A doctype, a processing instruction or the like.
    Declaration,
    /// Text with its entities still encoded. A broken tag is text too.
    Text(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element<'a> {
    /// In lower case.
    pub name: String,
    /// Names as typed, and decoded values.
    pub attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl Element<'_> {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute));
        found.map(|(_, value)| value.as_ref())
    }

    /// The value that the `style` attribute gives `property`.
    pub fn style(&self, property: &str) -> Option<&str> {
        self.get("style")?
            .rsplit(';')
            .filter_map(|declaration| declaration.split_once(':'))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(property))
            .map(|(_, value)| value.trim())
    }

    pub fn heading_level(&self) -> Option<u8> {
        self.name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
    }
}

/// The nodes of `html` with their ranges, which cover it without gaps.
pub fn nodes(html: &str) -> Nodes<'_> {
    Nodes { html, at: 0 }
}

pub struct Nodes<'a> {
    html: &'a str,
    at: usize,
}

impl<'a> Iterator for Nodes<'a> {
    type Item = (Node<'a>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.at;
        let node = if self.rest().is_empty() {
            return None;
        } else if self.eat("<") {
            // What a broken tag consumed is not read again, which keeps the time linear.
            self.markup()
        } else {
            self.take_until(|c| c == '<');
            None
        };
        Some((node.unwrap_or(Node::Text(&self.html[start..self.at])), start..self.at))
    }
}

impl<'a> Nodes<'a> {
    fn markup(&mut self) -> Option<Node<'a>> {
        if self.rest().starts_with("!--") {
            let rest = self.rest();
            self.at += rest.find("-->").map_or(rest.len(), |end| end + "-->".len());
            return Some(Node::Comment);
        }
        if self.eat("!") || self.eat("?") {
            self.take_until(|c| matches!(c, '<' | '>'));
            return self.eat(">").then_some(Node::Declaration);
        }
        let closing = self.eat("/");
        if !self.rest().starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let name = self.take_until(ends_name).to_ascii_lowercase();
        let mut attributes = Vec::new();
        loop {
            self.take_until(|c| !c.is_ascii_whitespace() && c != '/');
            if self.eat(">") {
                break;
            }
            let attribute = Some(self.take_until(ends_name)).filter(|name| !name.is_empty())?;
            self.take_until(|c| !c.is_ascii_whitespace());
            let value = if self.eat("=") { self.value()? } else { "" };
            attributes.push((attribute, decode_entities(value)));
        }
        Some(if closing { Node::Close(name) } else { Node::Open(Element { name, attributes }) })
    }

    fn value(&mut self) -> Option<&'a str> {
        self.take_until(|c| !c.is_ascii_whitespace());
        for quote in ["\"", "'"] {
            if self.eat(quote) {
                let (value, _) = self.rest().split_once(quote)?;
                self.at += value.len() + quote.len();
                return Some(value);
            }
        }
        Some(self.take_until(|c| c.is_ascii_whitespace() || matches!(c, '<' | '>')))
    }

    fn rest(&self) -> &'a str {
        &self.html[self.at..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn take_until(&mut self, ends: fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(ends).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }
}

fn ends_name(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '/' | '<' | '>' | '=')
}

/// The text of `html` without its tags and comments.
pub fn text_content(html: &str) -> String {
    nodes(html)
        .filter_map(|(node, _)| match node {
            Node::Text(text) => Some(decode_entities(text)),
            _ => None,
        })
        .collect()
}

/// Decodes `&name;` and `&#number;`.
pub fn decode_entities(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('&') else { return text.into() };
    let mut decoded = first.to_owned();
    for piece in rest.split('&') {
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#');
        match piece.split_once(';').filter(|(name, _)| is_name(name)) {
            Some((name, after)) => {
                // The Markdown parser already carries the table of entities.
                for event in Parser::new(&format!("&{name};")) {
                    if let Event::Text(text) = event {
                        decoded.push_str(&text);
                    }
                }
                decoded.push_str(after);
            }
            None => decoded.extend(["&", piece]),
        }
    }
    decoded.into()
}
