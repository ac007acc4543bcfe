//! What a note refers to: other notes, attachments and diagrams.

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;

use crate::html::{self, Node};
use crate::inline::Token;
use crate::parse::{Source, fence_language};
use crate::url;

/// `[[Title#Heading|alias]]`, or with `!` before it, an embed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wikilink {
    /// The whole link, brackets and `!` included.
    pub range: Range<usize>,
    /// Empty in `[[#Heading]]`, which points into its own note.
    pub title: String,
    pub heading: Option<String>,
    pub alias: Option<String>,
    pub embed: bool,
}

impl Wikilink {
    /// The wikilink that `tag` starts, if it is one. `range` is the event's, in `text`.
    pub fn of(tag: &Tag, text: &str, range: Range<usize>) -> Option<Self> {
        let (Tag::Link { link_type: LinkType::WikiLink { .. }, .. }
        | Tag::Image { link_type: LinkType::WikiLink { .. }, .. }) = tag
        else {
            return None;
        };
        let source = text[range.clone()].trim_start_matches('!');
        let inner = source.strip_circumfix("[[", "]]")?;
        let (target, alias) = inner.split_once('|').unwrap_or((inner, ""));
        // In a table the pipe is written `\|`.
        let target = target.trim_end_matches('\\');
        // The `#` of a title such as "C# basics" has no heading right after it.
        let (title, heading) = target
            .match_indices('#')
            .map(|(at, _)| (&target[..at], &target[at + 1..]))
            .find(|(_, heading)| heading.starts_with(|c: char| !c.is_whitespace() && c != '#'))
            .unwrap_or((target, ""));
        let present = |part: &str| Some(part.trim().to_owned()).filter(|part| !part.is_empty());
        Some(Self {
            range,
            title: title.trim().to_owned(),
            heading: present(heading),
            alias: present(alias),
            embed: matches!(tag, Tag::Image { .. }),
        })
    }
}

pub fn wikilinks(text: &str) -> Vec<Wikilink> {
    Source::note(text)
        .events()
        .filter_map(|(event, range)| match event {
            Event::Start(tag) => Wikilink::of(&tag, text, range),
            _ => None,
        })
        .collect()
}

/// A title as wikilinks bind to it: composed, in lower case, with single spaces.
pub fn link_key(title: &str) -> String {
    fold_title(title).nfc().collect()
}

/// [`link_key`] before it is composed.
pub fn fold_title(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The ids in links to `/notes/<id>`, sorted, each once.
pub fn linked_note_ids(text: &str) -> Vec<String> {
    ids_in_addresses(text, url::note_id)
}

/// The ids of the attachments that the text shows or links to, sorted, each once.
pub fn upload_ids(text: &str) -> Vec<String> {
    ids_in_addresses(text, url::upload_id)
}

/// The source of each `mermaid` fence, exactly as [`crate::Resolver::diagram`] is given it.
pub fn diagrams(text: &str) -> Vec<String> {
    let mut sources = Vec::new();
    let mut current: Option<String> = None;
    for (event, _) in Source::note(text).events() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                current = (fence_language(&info) == "mermaid").then(String::new);
            }
            Event::Text(line) => current.iter_mut().for_each(|source| source.push_str(&line)),
            Event::End(TagEnd::CodeBlock) => sources.extend(current.take()),
            _ => {}
        }
    }
    sources
}

fn ids_in_addresses(text: &str, id_in: fn(&str) -> Option<&str>) -> Vec<String> {
    let mut ids = BTreeSet::new();
    let mut visit = |address: &str| ids.extend(id_in(address).map(str::to_owned));
    for (token, _) in Source::note(text).tokens() {
        match token {
            Token::Autolink(href) => visit(&href),
            Token::Event(Event::Start(
                Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. },
            )) => {
                visit(&dest_url);
            }
            Token::Event(Event::Html(markup) | Event::InlineHtml(markup)) => {
                for (node, _) in html::nodes(&markup) {
                    if let Node::Open(element) = node {
                        element
                            .get("href")
                            .into_iter()
                            .chain(element.get("src"))
                            .for_each(&mut visit);
                    }
                }
            }
            _ => {}
        }
    }
    ids.into_iter().collect()
}
