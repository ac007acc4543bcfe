//! Where a text refers to other notes and to files, so that only those bytes need to change.

use std::ops::Range;

use knotwork_markdown::pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use knotwork_markdown::{Source, Wikilink, body_start};

pub enum Reference {
    /// The destination of a link, an image, a definition or an HTML element.
    Address {
        range: Range<usize>,
        address: String,
    },
    Wiki(WikiReference),
}

pub struct WikiReference {
    pub link: Wikilink,
    /// What separates a title from its alias here. In a table it is escaped.
    pub pipe: &'static str,
}

impl WikiReference {
    /// The same link under another title.
    pub fn spell(&self, title: &str, alias: Option<&str>) -> String {
        let bang = if self.link.embed { "!" } else { "" };
        let heading = self.link.heading.as_ref().map(|heading| format!("#{heading}"));
        let alias =
            alias.filter(|alias| *alias != title).map(|alias| format!("{}{alias}", self.pipe));
        format!("{bang}[[{title}{}{}]]", heading.unwrap_or_default(), alias.unwrap_or_default())
    }
}

/// Whether a wikilink can hold this as its title.
pub(super) fn fits_wikilink(title: &str) -> bool {
    !title.contains(['[', ']', '|', '#', '\n'])
}

pub fn find(text: &str) -> Vec<Reference> {
    let source = Source::note(text);
    let (events, offset) = (source.events(), body_start(text));
    let mut found = Vec::new();
    for (_, definition) in events.reference_definitions().iter() {
        let span = offset + definition.span.start..offset + definition.span.end;
        found.extend(destination(text, span, "]:", &definition.dest));
    }
    // A link's own text may hold "](", so its destination is looked for after the last event in it.
    let (mut open, mut read_to, mut pipe) = (Vec::new(), 0, "|");
    for (event, range) in events {
        match &event {
            Event::Start(Tag::Table(_)) => pipe = "\\|",
            Event::End(TagEnd::Table) => pipe = "|",
            Event::Start(
                tag @ (Tag::Link { link_type, dest_url, .. }
                | Tag::Image { link_type, dest_url, .. }),
            ) => {
                let link = Wikilink::of(tag, text, range.clone());
                found.extend(link.map(|link| Reference::Wiki(WikiReference { link, pipe })));
                open.push((*link_type == LinkType::Inline).then(|| dest_url.to_string()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let address = open.pop().flatten();
                found.extend(
                    address
                        .and_then(|address| destination(text, read_to..range.end, "](", &address)),
                );
            }
            Event::Html(_) | Event::InlineHtml(_) => found.extend(attributes(text, range.clone())),
            _ => {}
        }
        read_to = if matches!(event, Event::Start(_)) { range.start } else { range.end };
    }
    found
}

/// Applies replacements, given in any order.
pub(super) fn replace(text: &str, mut replacements: Vec<(Range<usize>, String)>) -> String {
    replacements.sort_by_key(|(range, _)| range.start);
    let (mut replaced, mut kept_from) = (String::new(), 0);
    for (range, replacement) in replacements {
        if let Some(kept) = text.get(kept_from..range.start) {
            replaced.extend([kept, &replacement]);
            kept_from = range.end;
        }
    }
    replaced + &text[kept_from..]
}

/// An address, and its fragment with the `#`.
pub(super) fn split_fragment(address: &str) -> (&str, &str) {
    address.split_at(address.find('#').unwrap_or(address.len()))
}

fn destination(text: &str, within: Range<usize>, opener: &str, address: &str) -> Option<Reference> {
    let rest = text.get(within.clone())?.split_once(opener)?.1.trim_start();
    let start = within.end - rest.len();
    let (mut depth, mut is_escaped) = (0, false);
    let ends_bare = |character: char| {
        if !std::mem::replace(&mut is_escaped, character == '\\') {
            depth += i32::from(character == '(') - i32::from(character == ')');
        }
        depth < 0 || character.is_ascii_whitespace()
    };
    let length = if rest.starts_with('<') {
        rest.find('>')? + 1
    } else {
        rest.find(ends_bare).unwrap_or(rest.len())
    };
    Some(Reference::Address { range: start..start + length, address: address.to_owned() })
}

fn attributes(text: &str, within: Range<usize>) -> impl Iterator<Item = Reference> {
    let markup = &text[within.clone()];
    let openers =
        [" src=\"", " href=\""].into_iter().flat_map(|opener| markup.match_indices(opener));
    openers.filter_map(move |(at, opener)| {
        let (address, _) = markup[at + opener.len()..].split_once('"')?;
        let start = within.start + at + opener.len();
        Some(Reference::Address {
            range: start..start + address.len(),
            address: address.replace("&amp;", "&"),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts each reference in guillemets.
    #[track_caller]
    fn check(marked: &str) {
        let text = marked.replace(['«', '»'], "");
        let ranges = find(&text).into_iter().map(|reference| match reference {
            Reference::Address { range, .. } => range,
            Reference::Wiki(wiki) => wiki.link.range,
        });
        assert_eq!(
            replace(
                &text,
                ranges.map(|range| (range.clone(), format!("«{}»", &text[range]))).collect()
            ),
            marked
        );
    }

    #[test]
    fn only_the_destination_is_found() {
        check(
            "[a](«b.md») ![](«圖%201.png» \"title\") [a]( «<b c.md>» ) [x](«a(1).md») [x](«a\\).md»)",
        );
        check("[![`](`](«in.png»)](«out.md») [**a**](«b»)");
        check("---\na: b\n---\n[a][r]\n\n[r]: «b.md» 'title'");
        check("<figure><img alt=\"a\" src=\"«a.png»\"></figure>\n\n> «![[a.png|200]]» «[[B#c]]»");
    }

    #[test]
    fn code_and_front_matter_hold_none() {
        check("---\na: \"[[B]]\"\n---\n`![[a.png]]` <https://example.com>\n\n```\n[a](b.md)\n```");
    }
}
