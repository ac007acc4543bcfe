//! Reading a note's text by section.

use knotwork_markdown as markdown;
use knotwork_model::content::*;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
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
    let read = move |reading: Reading| match query.section {
        None => Ok(Content::Whole(WholeContent {
            fingerprint: markdown::fingerprint(&reading.text),
            outline: sections(&reading)
                .map(|(id, section)| entry(&reading.text, id, section))
                .collect(),
            markdown: reading.text,
            last_edited,
        })),
        Some(wanted) => {
            let (id, section) =
                sections(&reading).find(|(id, _)| *id == wanted).ok_or(Code::SectionNotFound)?;
            let markdown = reading.text[section.range.clone()].to_owned();
            let OutlineEntry { section_id: id, level, heading, chars, fingerprint } =
                entry(&reading.text, id, section);
            let section = Section { id, level, heading, chars, fingerprint, markdown };
            Ok(Content::Section(SectionContent { section, last_edited }))
        }
    };
    core.compute(reading.text.len(), move || read(reading)).await?
}

/// The start of the text, for a page's first paint. It ends with a whole line.
pub async fn opening(core: &Core, actor: &Actor, id: NoteId) -> Result<String> {
    const BYTES: usize = 16 * 1024;
    access::readable(&mut core.db.reader(), actor, id).await?;
    let mut text = live::read(core, id).await?.text;
    if text.len() > BYTES {
        let end = text.floor_char_boundary(BYTES);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
    }
    Ok(text)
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

fn entry(text: &str, section_id: String, section: markdown::Section) -> OutlineEntry {
    let markdown::Section { level, heading, range, chars } = section;
    OutlineEntry {
        section_id,
        level,
        heading,
        chars,
        fingerprint: markdown::fingerprint(&text[range]),
    }
}
