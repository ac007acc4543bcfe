//! Changing a note's text through the API. An edit and its history commit together.

pub mod copies;
pub mod history;
mod place;
mod session;

use std::sync::Arc;

use knotwork_markdown::{self as markdown, Splice};
use knotwork_model::edits::{EditOp, Edited, NewEdit};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::NoteId;
use session::{Part, Session};

use crate::error::ensure;
use crate::live::View;
use crate::notes::{access, content};
use crate::rates::Budget;
use crate::{Actor, Core, Result, live};

/// A request whose fields fit its `op`.
struct Instruction {
    op: EditOp,
    section: Option<String>,
    if_match: Option<String>,
    /// What to write.
    markdown: String,
    old: String,
}

pub async fn apply(core: &Core, actor: &Actor, note: NoteId, edit: NewEdit) -> Result<Edited> {
    let instruction = Arc::new(Instruction::read(edit)?);
    access::require(&mut core.db.reader(), actor, note, |may| may.edit).await?;
    core.spend(Budget::Edit, actor.id())?;
    live::retrying(|| async {
        let session = Session::open(core, actor, note).await?;
        let instruction = Arc::clone(&instruction);
        let (op, section, reading) =
            (instruction.op, instruction.section.clone(), Arc::clone(&session.before));
        let bytes = reading.text.len() + instruction.markdown.len();
        let splice = match core.compute(bytes, move || instruction.plan(&reading)).await? {
            Err(error) if error.is(Code::FingerprintMismatch) => {
                return Err(session.refuse_with_current(Code::FingerprintMismatch).await);
            }
            planned => planned?,
        };
        session
            .commit(vec![Part { op, section, splice, revert_of: None }], None)
            .await?
            .describe(core)
            .await
    })
    .await
}

/// Text from a caller, as it will be stored.
pub(crate) fn incoming(text: &str) -> Result<String> {
    ensure(
        !text.contains('\0'),
        Code::InvalidBody.because("The text holds a NUL character, which a note cannot."),
    )?;
    Ok(markdown::normalize(text).into_owned())
}

/// Refuses what `new` adds to `old` that a write through the API may not.
pub(crate) async fn check(core: &Core, old: &str, new: &str) -> Result<()> {
    let (old, new) = (old.to_owned(), new.to_owned());
    Ok(core
        .compute(old.len() + new.len(), move || markdown::check_change(&old, &new))
        .await?
        .map_err(refuse)?)
}

impl Instruction {
    fn read(NewEdit { op, section_id, markdown, if_match, old, new }: NewEdit) -> Result<Self> {
        let (needed, optional): (&[&str], &[&str]) = match op {
            EditOp::ReplaceAll => (&["markdown", "if_match"], &[]),
            EditOp::ReplaceSection | EditOp::InsertAfter => {
                (&["section_id", "markdown", "if_match"], &[])
            }
            EditOp::Append => (&["markdown"], &["if_match"]),
            EditOp::DeleteSection => (&["section_id", "if_match"], &[]),
            EditOp::ReplaceText => (&["old", "new"], &["if_match"]),
            EditOp::Revert | EditOp::FileSync => {
                return Err(Code::InvalidBody
                    .because("That op appears only in the history.")
                    .into());
            }
        };
        let given = [
            ("section_id", &section_id),
            ("markdown", &markdown),
            ("if_match", &if_match),
            ("old", &old),
            ("new", &new),
        ];
        for (field, value) in given {
            let verb = if value.is_some() { "does not take" } else { "needs" };
            let fits = optional.contains(&field) || value.is_some() == needed.contains(&field);
            ensure(
                fits,
                Code::InvalidBody.because(format!("{} {verb} {field}.", <&str>::from(op))),
            )?;
        }
        let is_well_formed = if_match.as_deref().is_none_or(is_fingerprint);
        ensure(
            is_well_formed,
            Code::InvalidBody.because("if_match must be a fingerprint: 16 lowercase hex digits."),
        )?;
        let old = old.as_deref().map(incoming).transpose()?;
        ensure(old.as_deref() != Some(""), Code::InvalidBody.because("old cannot be empty."))?;
        let markdown = incoming(&markdown.or(new).unwrap_or_default())?;
        Ok(Self { op, section: section_id, if_match, markdown, old: old.unwrap_or_default() })
    }

    fn plan(&self, reading: &View) -> Result<Splice> {
        let text = reading.text.as_str();
        let range = match &self.section {
            Some(id) => content::find_section(reading, id)?.range.clone(),
            None => 0..text.len(),
        };
        let held = &text[range.clone()];
        let is_current =
            self.if_match.as_ref().is_none_or(|read| *read == markdown::fingerprint(held));
        ensure(is_current, Code::FingerprintMismatch)?;
        let range = match self.op {
            EditOp::ReplaceText => return self.replace_text(reading),
            EditOp::DeleteSection => {
                ensure(!held.trim().is_empty(), Code::EmptySection)?;
                return Ok(markdown::replace_blocks(text, range, ""));
            }
            _ if text.trim().is_empty() => 0..text.len(),
            EditOp::InsertAfter | EditOp::Append => range.end..range.end,
            _ => range,
        };
        markdown::check_change(&text[range.clone()], &self.markdown).map_err(refuse)?;
        if self.op != EditOp::ReplaceAll {
            keeps_closed(&text[range.clone()], &self.markdown).map_err(refuse)?;
        }
        Ok(markdown::replace_blocks(text, range, &self.markdown))
    }

    fn replace_text(&self, note: &View) -> Result<Splice> {
        let text = note.text.as_str();
        let start = text.find(&self.old).ok_or(Code::TextNotFound)?;
        ensure(text.rfind(&self.old) == Some(start), Code::TextAmbiguous)?;
        let splice =
            markdown::replace_in_lines(text, start..start + self.old.len(), &self.markdown);

        // Nothing is open where a section starts, so the sections that it touches can be checked alone.
        let mut starts = note.sections().iter().map(|(_, section)| section.range.start);
        let from = starts.clone().rfind(|&at| at < splice.range.start).unwrap_or(0);
        let to = starts.find(|&at| at > splice.range.end).unwrap_or(text.len());
        let changed =
            [&text[from..splice.range.start], &splice.insert, &text[splice.range.end..to]].concat();
        if !changed.trim().is_empty() {
            markdown::check_change(&text[from..to], &changed)
                .and_then(|()| keeps_closed(&text[from..to], &changed))
                .map_err(refuse)?;
        }
        Ok(splice)
    }
}

pub(crate) fn is_fingerprint(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Refuses a fence or comment that `new` leaves open, unless `old` left one open too.
pub(crate) fn keeps_closed(old: &str, new: &str) -> Result<(), markdown::Refusal> {
    markdown::check_self_contained(new).or_else(|refusal| {
        match markdown::check_self_contained(old) {
            Ok(()) => Err(refusal),
            Err(_) => Ok(()),
        }
    })
}

fn refuse(reason: markdown::Refusal) -> Refusal {
    let code = match reason {
        markdown::Refusal::UnsupportedBlock(_) => Code::UnsupportedBlock,
        markdown::Refusal::UnsupportedColor(_) => Code::UnsupportedColor,
        markdown::Refusal::UnsupportedColumns => Code::UnsupportedColumns,
        markdown::Refusal::UnsupportedSize => Code::UnsupportedSize,
        markdown::Refusal::EmptyContent => Code::EmptyContent,
        markdown::Refusal::TooManyBlocks => Code::TooManyBlocks,
    };
    code.because(reason.to_string())
}
