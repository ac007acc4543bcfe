//! Reading a note's text by section.

use knotwork_markdown as markdown;
use knotwork_model::content::*;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{LastEdited, Note};

use super::access;
use crate::live::View;
use crate::rates::Budget;
use crate::{Actor, Core, Result, live};

pub async fn read(core: &Core, actor: &Actor, id: NoteId, query: ContentQuery) -> Result<Content> {
    core.spend(Budget::ContentRead, actor.id())?;
    access::readable(&mut core.db.reader(), actor, id).await?;
    let reading = live::read(core, id).await?;
    // A failing disk must not stop people from reading their text; only `lastEdited` would lag.
    crate::jobs::log_failure("recording the last edit", live::settle_notes(core, &[id]).await);
    let last_edited = access::readable(&mut core.db.reader(), actor, id).await?.note.last_edited;
    let bytes = if query.section.is_some() { reading.unparsed_bytes() } else { reading.text.len() };
    let read = move || -> Result<_> {
        let Some(wanted) = query.section else {
            return Ok((Content::Whole(whole(&reading, last_edited)), reading.id_at(0)));
        };
        let section = find_section(&reading, &wanted)?;
        let cursor = reading.id_at(section.range.start);
        let markdown = reading.text[section.range.clone()].to_owned();
        let OutlineEntry { section_id: id, level, heading, chars, fingerprint } =
            entry(&reading.text, &wanted, section);
        let section = Section { id, level, heading, chars, fingerprint, markdown };
        Ok((Content::Section(SectionContent { section, last_edited }), cursor))
    };
    let (content, cursor) = core.compute(bytes, read).await??;
    live::show_assistant(core, actor, id, cursor).await;
    Ok(content)
}

/// The start of the text, for a page's first paint. It ends with a whole line.
pub async fn opening(core: &Core, note: &Note) -> Result<String> {
    let mut text = live::text(core, note.id).await?;
    cut_at_line(&mut text, 8 * 1024);
    Ok(text)
}

/// Returns whether any text went.
pub(crate) fn cut_at_line(text: &mut String, bytes: usize) -> bool {
    let is_long = text.len() > bytes;
    if is_long {
        let end = text.floor_char_boundary(bytes);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
    }
    is_long
}

pub(crate) fn whole(note: &View, last_edited: Option<LastEdited>) -> WholeContent {
    let (markdown, fingerprint) = (note.text.clone(), note.fingerprint().to_owned());
    WholeContent { markdown, fingerprint, outline: outline(note), last_edited }
}

pub(crate) fn find_section<'a>(note: &'a View, wanted: &str) -> Result<&'a markdown::Section> {
    Ok(&note.sections().iter().find(|(id, _)| id == wanted).ok_or(Code::SectionNotFound)?.1)
}

pub(crate) fn outline(note: &View) -> Vec<OutlineEntry> {
    note.sections().iter().map(|(id, section)| entry(&note.text, id, section)).collect()
}

fn entry(text: &str, id: &str, section: &markdown::Section) -> OutlineEntry {
    OutlineEntry {
        section_id: id.to_owned(),
        level: section.level,
        heading: section.heading.clone(),
        chars: section.chars,
        fingerprint: markdown::fingerprint(&text[section.range.clone()]),
    }
}
