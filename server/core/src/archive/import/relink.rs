//! Points an imported text's links at the notes and attachments that its files became.

use std::collections::HashMap;
use std::ops::Range;

use knotwork_markdown::{heading_anchor, link_key};
use knotwork_model::id::NoteId;
use percent_encoding::percent_decode_str;

use super::dialects;
use super::plan::{Page, Plan, Target};
use crate::archive::references::{self, Reference, WikiReference, fits_wikilink, split_fragment};
use crate::attachments::Attachment;

/// A link that has to lead to this note: by this title, or with `None` by its address.
pub(super) type Binding = (Option<String>, NoteId);

pub(super) struct Links<'a> {
    plan: &'a Plan,
    found: Vec<(Reference, Target)>,
}

impl<'a> Links<'a> {
    pub fn new(plan: &'a Plan, path: &str, references: Vec<Reference>) -> Self {
        let resolve = |reference: &Reference| match reference {
            Reference::Address { address, .. } if url::Url::parse(address).is_ok() => None,
            Reference::Address { address, .. } => plan.resolve(
                path,
                &percent_decode_str(split_fragment(address).0).decode_utf8().ok()?,
                false,
            ),
            Reference::Wiki(WikiReference { link, .. }) => {
                let prefers_top = link.title.contains('/') && !link.title.starts_with('.');
                let mut names = [".md", ".markdown", ""]
                    .into_iter()
                    .map(|ending| format!("{}{ending}", link.title));
                names.find_map(|name| plan.resolve(path, &name, prefers_top))
            }
        };
        let found = references
            .into_iter()
            .filter_map(|reference| resolve(&reference).map(|target| (reference, target)));
        Self { plan, found: found.collect() }
    }

    /// The entries that the text links to and that are not notes.
    pub fn files(&self) -> impl Iterator<Item = usize> {
        self.found.iter().filter_map(|(_, target)| {
            if let Target::File(entry) = target { Some(*entry) } else { None }
        })
    }

    /// A link to a file that is not in `stored` stays as it is.
    pub fn apply(
        &self,
        text: &str,
        stored: &HashMap<usize, &Attachment>,
    ) -> (String, Vec<Binding>) {
        let mut bindings = Vec::new();
        let replacement =
            |(reference, target): &(Reference, Target)| -> Option<(Range<usize>, String)> {
                Some(match (reference, *target) {
                    (Reference::Address { range, .. }, Target::File(entry)) => {
                        (range.clone(), url(stored.get(&entry)?))
                    }
                    (Reference::Wiki(wiki), Target::File(entry)) => {
                        (wiki.link.range.clone(), file_link(wiki, stored.get(&entry)?))
                    }
                    (Reference::Address { range, address }, Target::Page(page)) => {
                        let id = self.plan.pages[page].id;
                        bindings.push((None, id));
                        (range.clone(), id.path() + &anchor(split_fragment(address).1))
                    }
                    (Reference::Wiki(wiki), Target::Page(page)) => (
                        wiki.link.range.clone(),
                        note_link(wiki, &self.plan.pages[page], &mut bindings)?,
                    ),
                })
            };
        (references::replace(text, self.found.iter().filter_map(replacement).collect()), bindings)
    }
}

/// `None` if the link can stay as it is.
fn note_link(wiki: &WikiReference, page: &Page, bindings: &mut Vec<Binding>) -> Option<String> {
    let (link, key) = (&wiki.link, link_key(&page.title));
    let is_as_typed = link_key(&link.title) == key;
    // In one note, a title can mean only one other.
    let is_taken =
        bindings.iter().any(|(title, id)| title.as_ref() == Some(&key) && *id != page.id);
    if is_taken || !(is_as_typed || fits_wikilink(&page.title)) {
        bindings.push((None, page.id));
        let anchor = link.heading.as_ref().map(|heading| format!("#{}", heading_anchor(heading)));
        let text = escaped(link.alias.as_ref().unwrap_or(&page.title), wiki);
        return Some(format!("[{text}]({}{})", page.id.path(), anchor.unwrap_or_default()));
    }
    bindings.push((Some(key), page.id));
    (!is_as_typed).then(|| wiki.spell(&page.title, link.alias.as_deref()))
}

/// Other apps name a heading by its words alone. A fragment for a section is already ours.
fn anchor(fragment: &str) -> String {
    match fragment.strip_prefix('#').filter(|name| !name.starts_with("b-")) {
        Some(heading) => {
            format!("#{}", heading_anchor(&percent_decode_str(heading).decode_utf8_lossy()))
        }
        None => fragment.to_owned(),
    }
}

fn file_link(wiki: &WikiReference, file: &Attachment) -> String {
    let alias = wiki.link.alias.as_deref();
    if !(wiki.link.embed && file.mime_type.starts_with("image/")) {
        return format!("[{}]({})", escaped(alias.unwrap_or(&file.name), wiki), url(file));
    }
    let name = dialects::stem(&file.name);
    let text = match alias {
        Some(size)
            if size.chars().all(|character| character.is_ascii_digit() || character == 'x') =>
        {
            format!("{name}|{size}")
        }
        caption => caption.unwrap_or(name).to_owned(),
    };
    format!("![{}]({})", escaped(&text, wiki), url(file))
}

fn escaped(text: &str, wiki: &WikiReference) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('|', wiki.pipe)
}

fn url(file: &Attachment) -> String {
    format!("/api/uploads/{}", file.id)
}
