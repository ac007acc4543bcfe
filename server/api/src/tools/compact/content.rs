//! Reading and changing a note by section.

use knotwork_core::attachments::preview;
use knotwork_core::notes::{content, lookup, rename};
use knotwork_core::{Result, edits, folders};
use knotwork_model::content::{Content, ContentQuery, OutlineEntry, SectionContent};
use knotwork_model::edits::{EditOp, NewEdit};
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UploadId};
use knotwork_model::limits::{MAX_WRITE, MIB};
use knotwork_model::notes::NoteChange;
use serde_json::{Value, json};

use super::shelf::{owner, with_path, with_title};
use crate::tools::{Answer, Context};

const SECTIONS_PER_PAGE: usize = 100;
const UNITS_PER_PAGE: usize = 4000;

arguments! {
    /// Lists a note's sections with their ids and lengths, and no text. `_top` is what comes before
    /// the first heading. Call this first, then read_note_section for the parts that you need.
    pub(super) struct Outline {
        note_id: NoteId,
        /// The next section offset from the page before.
        section_offset: Option<usize>,
    }

    /// Reads one section as Markdown, with its subsections, 4,000 characters a page. The last page
    /// has the fingerprint that edit_note takes as if_match.
    pub(super) struct Section {
        note_id: NoteId,
        /// From read_note_outline or a search.
        section_id: String,
        /// The next offset from the page before.
        offset: Option<usize>,
    }

    /// Shows an image that is attached to a note, up to 5 MiB.
    pub(super) struct Image {
        note_id: NoteId,
        /// The attachment's id, or its path as the Markdown has it.
        upload_id: String,
    }

    /// Changes a note while others may be typing in it. replace_text swaps `old`, which must occur
    /// exactly once, for `new`. replace_section, insert_after and delete_section take section_id and
    /// that section's fingerprint as if_match; a section includes its heading. append adds markdown
    /// at the end. replace_all takes the note's fingerprint, which each edit answers. rename takes
    /// only title. After fingerprint_mismatch, read the section again and redo the change.
    pub(super) struct Edit {
        note_id: NoteId,
        #[schemars(extend("enum" = ["replace_text", "replace_section", "insert_after", "delete_section", "append", "replace_all", "rename"]))]
        op: String,
        section_id: Option<String>,
        markdown: Option<String>,
        if_match: Option<String>,
        old: Option<String>,
        new: Option<String>,
        title: Option<String>,
    }
}

pub(super) async fn outline(
    c: Context,
    Outline { note_id, section_offset }: Outline,
) -> Result<Value> {
    let Content::Whole(whole) =
        content::read(&c.core, &c.actor, note_id, ContentQuery::default()).await?
    else {
        return Err(Code::Internal.into());
    };
    let (note, start) =
        (lookup::by_id(&c.core, &c.actor, note_id).await?, section_offset.unwrap_or(0));
    let mut page = outline_page(&whole.outline, start, false);
    page["note"] = with_title(
        json!({ "id": note.id, "owner": owner(&note), "role": note.role }),
        "title",
        &note.title,
    );
    page["folder"] = match note.folder_id {
        Some(id) => {
            with_path(json!({ "id": id }), "path", folders::path(&c.core, &c.actor, id).await?)
        }
        None => Value::Null,
    };
    page["totalChars"] = total_chars(&whole.outline).into();
    page["nextSectionOffset"] =
        json!((page["truncated"] == true).then(|| start + SECTIONS_PER_PAGE));
    page["lastEdited"] = json!(whole.last_edited);
    Ok(page)
}

pub(super) async fn section(
    c: Context,
    Section { note_id, section_id, offset }: Section,
) -> Result<Value> {
    let query = ContentQuery { section: Some(section_id) };
    let Content::Section(SectionContent { section, last_edited }) =
        content::read(&c.core, &c.actor, note_id, query).await?
    else {
        return Err(Code::Internal.into());
    };
    let (skipped, before) = units(&section.markdown, offset.unwrap_or(0));
    let rest = &section.markdown[skipped.len()..];
    if offset.is_some_and(|offset| offset > before + 1) {
        return Err(Code::InvalidBody
            .because("offset is past the end of the section. Read it again from the start.")
            .into());
    }
    let (page, length) = units(rest, UNITS_PER_PAGE);
    let truncated = page.len() < rest.len();
    let mut answer = json!({
        "section": { "id": section.id, "level": section.level, "chars": section.chars, "markdown": page },
        "truncated": truncated,
        "nextOffset": truncated.then_some(before + length),
        "lastEdited": last_edited,
    });
    match truncated {
        true => answer["note"] = "The section goes on. Read the rest before you replace it: the last page has its fingerprint.".into(),
        false => answer["section"]["fingerprint"] = section.fingerprint.into(),
    }
    Ok(answer)
}

pub(super) async fn image(c: Context, Image { note_id, upload_id }: Image) -> Result<Answer> {
    let id = UploadId::from_segment(upload_id.rsplit(['/', ':']).next().unwrap_or_default());
    let (file, bytes) = preview::read(&c.core, &c.actor, note_id, id, 5 * MIB).await?;
    if !file.mime_type.starts_with("image/") {
        return Err(Code::InvalidBody
            .because("That attachment is not an image. Download it with create_transfer_token.")
            .into());
    }
    let fields = json!({ "noteId": note_id, "uploadId": id, "mimeType": file.mime_type, "bytes": file.bytes });
    Ok(Answer { fields, image: Some((file.mime_type, bytes)) })
}

pub(super) async fn edit(
    c: Context,
    Edit { note_id, op, section_id, markdown, if_match, old, new, title }: Edit,
) -> Result<Value> {
    let texts = [&section_id, &markdown, &if_match, &old, &new];
    if texts.into_iter().flatten().map(String::len).sum::<usize>() > MAX_WRITE {
        return Err(Code::ContentTooLarge.over(MAX_WRITE as i64).into());
    }
    let op = match (op.parse(), title) {
        (Ok(op), None) => op,
        (_, title @ Some(_)) if op == "rename" && texts.into_iter().all(Option::is_none) => {
            let note = rename::change(&c.core, &c.actor, note_id, NoteChange { title, slug: None }).await?;
            return Ok(with_title(json!({ "url": note.path() }), "title", &note.title));
        }
        _ => return Err(Code::InvalidBody.because("op is not one of the seven, or title does not fit it: rename takes title and nothing else.").into()),
    };
    let edited = edits::apply(
        &c.core,
        &c.actor,
        note_id,
        NewEdit { op, section_id, markdown, if_match, old, new },
    )
    .await?;
    let start = if matches!(op, EditOp::ReplaceSection | EditOp::InsertAfter) {
        edited.written_section
    } else {
        0
    };
    Ok(json!({
        "editId": edited.edit_id,
        "fingerprint": edited.fingerprint,
        "outline": outline_page(&edited.outline, start, true),
        "unboundWikilinks": edited.unbound_wikilinks,
    }))
}

/// Fingerprints go only to a caller that has seen the text, so that none overwrites what it has not read.
pub(in crate::tools) fn outline_page(
    outline: &[OutlineEntry],
    start: usize,
    with_fingerprints: bool,
) -> Value {
    let rest = outline.get(start..).unwrap_or_default();
    let sections = rest.iter().take(SECTIONS_PER_PAGE).map(|section| {
        let mut entry = json!({ "sectionId": section.section_id, "level": section.level, "chars": section.chars });
        if with_fingerprints {
            entry["fingerprint"] = json!(section.fingerprint);
        }
        with_title(entry, "heading", &section.heading)
    });
    json!({ "sections": Value::from_iter(sections), "truncated": rest.len() > SECTIONS_PER_PAGE })
}

/// A section's length includes its subsections, so only the outermost count.
fn total_chars(outline: &[OutlineEntry]) -> usize {
    let mut outermost = u8::MAX;
    let is_outermost = |section: &&OutlineEntry| {
        if section.level > 0 {
            outermost = outermost.min(section.level);
        }
        section.level <= outermost
    };
    outline.iter().filter(is_outermost).map(|section| section.chars).sum()
}

/// The whole characters that fit in so many UTF-16 units, and how many units they take.
fn units(text: &str, most: usize) -> (&str, usize) {
    let start = knotwork_markdown::cut_to_units(text, most);
    (start, start.encode_utf16().count())
}
