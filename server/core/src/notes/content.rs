//! Reading a note's text by section.

use knotwork_markdown as markdown;
use knotwork_model::content::*;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{LastEdited, Note};
use knotwork_sync::Reading;

use super::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result, live};

pub async fn read(core: &Core, actor: &Actor, id: NoteId, query: ContentQuery) -> Result<Content> {
    core.spend(Budget::ContentRead, actor.id())?;
    access::readable(&mut core.db.reader(), actor, id).await?;
    let reading = live::read(core, id).await?;
    // A failing disk must not stop people from reading their text; only `lastEdited` would lag.
    crate::jobs::log_failure("recording the last edit", live::settle_notes(core, &[id]).await);
    let last_edited = access::readable(&mut core.db.reader(), actor, id).await?.note.last_edited;
    let read = move |reading: Reading| -> Result<_> {
        let Some(wanted) = query.section else {
            return Ok((Content::Whole(whole(&reading, last_edited)), reading.id_at(0)));
        };
        let section = find_section(&reading, &wanted)?;
        let cursor = reading.id_at(section.range.start);
        let markdown = reading.text[section.range.clone()].to_owned();
        let OutlineEntry { section_id: id, level, heading, chars, fingerprint } =
            entry(&reading.text, wanted, section);
        let section = Section { id, level, heading, chars, fingerprint, markdown };
        Ok((Content::Section(SectionContent { section, last_edited }), cursor))
    };
    let (content, cursor) = core.compute(reading.text.len(), move || read(reading)).await??;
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

pub(crate) fn whole(reading: &Reading, last_edited: Option<LastEdited>) -> WholeContent {
    WholeContent {
        markdown: reading.text.clone(),
        fingerprint: markdown::fingerprint(&reading.text),
        outline: sections(reading).map(|(id, section)| entry(&reading.text, id, section)).collect(),
        last_edited,
    }
}

pub(crate) fn find_section(reading: &Reading, wanted: &str) -> Result<markdown::Section> {
    Ok(sections(reading).find(|(id, _)| id == wanted).ok_or(Code::SectionNotFound)?.1)
}

/// Each section with its id.
pub(crate) fn sections(
    reading: &Reading,
) -> impl Iterator<Item = (String, markdown::Section)> + use<> {
    let outline = markdown::outline(&reading.text);
    let ids = reading.ids_at(outline.iter().skip(1).map(|section| section.range.start));
    let ids =
        std::iter::once(TOP_SECTION.to_owned()).chain(ids.into_iter().map(|id| id.to_string()));
    ids.zip(outline)
}

pub(crate) fn entry(text: &str, section_id: String, section: markdown::Section) -> OutlineEntry {
    let markdown::Section { level, heading, range, chars } = section;
    OutlineEntry {
        section_id,
        level,
        heading,
        chars,
        fingerprint: markdown::fingerprint(&text[range]),
    }
}
