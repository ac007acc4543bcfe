//! The block before a note's text in a file, which says which note and which copy it is.

use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::text;

use crate::edits::copies::Snapshot;
use crate::edits::is_fingerprint;

const MAX_LINES: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub struct Header {
    /// The note, and the copy's `base`.
    pub copy: Option<(NoteId, String)>,
    pub title: Option<String>,
    pub folder: Option<FolderId>,
}

pub(super) fn write(Snapshot { note, markdown, base, .. }: &Snapshot) -> String {
    let (title, role) = (serde_json::json!(note.title), <&str>::from(note.role));
    format!(
        "---\nknotebook: 1\nid: {}\ntitle: {title}\nrole: {role}\nbase: {base}\nurl: {}\n---\n{markdown}",
        note.id,
        note.path()
    )
}

/// Splits a file with LF line ends. Front matter without a `knotebook` key is the note's own,
/// unless it names a copy: such a file must not turn into a new note.
pub fn read(file: &str) -> Result<(Header, &str), Refusal> {
    let none = Ok((Header::default(), file));
    let Some(rest) = file.strip_prefix("---\n") else { return none };
    let lines: Vec<_> = rest.split_inclusive('\n').take(MAX_LINES - 1).collect();
    let end = lines.iter().position(|line| line.trim_end_matches('\n') == "---");
    let fields = lines[..end.unwrap_or(lines.len())].iter().filter_map(|line| line.split_once(':'));
    let fields: Vec<_> =
        fields.map(|(name, value)| (name.trim_end_matches([' ', '\t']), value.trim())).collect();
    let is_ours = |&(name, value): &(&str, &str)| {
        name == "knotebook" || name == "base" && is_fingerprint(value.trim_matches(['"', '\'']))
    };
    if !fields.iter().any(is_ours) {
        return none;
    }
    let end = end.ok_or_else(|| invalid("has no closing `---` line within 200 lines"))?;
    let field = |wanted: &str| match fields
        .iter()
        .filter(|(name, _)| *name == wanted)
        .collect::<Vec<_>>()[..]
    {
        [] => Ok(None),
        [(_, value)] => {
            scalar(value).map(Some).ok_or_else(|| invalid(&format!("has a malformed {wanted}")))
        }
        _ => Err(invalid(&format!("has {wanted} twice"))),
    };
    let copy = match (field("id")?, field("base")?) {
        (None, None) => None,
        (Some(id), Some(base)) if is_fingerprint(&base) => {
            Some((id.parse().map_err(|_| invalid("has a malformed id"))?, base))
        }
        _ => {
            return Err(invalid(
                "needs both id and base as they were downloaded, or neither for a new note",
            ));
        }
    };
    let header = Header {
        copy,
        title: field("title")?.as_deref().map(text::title).transpose()?,
        folder: field("folder_id")?
            .map(|id| id.parse())
            .transpose()
            .map_err(|_| invalid("has a malformed folder_id"))?,
    };
    Ok((header, &rest[lines[..=end].iter().map(|line| line.len()).sum()..]))
}

/// A JSON string, a YAML string in single quotes, or the text as it stands.
fn scalar(value: &str) -> Option<String> {
    match value.strip_prefix('\'') {
        Some(quoted) => {
            let inner = quoted
                .strip_suffix('\'')
                .filter(|inner| !inner.replace("''", "").contains('\''))?;
            Some(inner.replace("''", "'"))
        }
        None if value.starts_with('"') => serde_json::from_str(value).ok(),
        None => Some(value.to_owned()),
    }
}

fn invalid(fault: &str) -> Refusal {
    Code::InvalidBody.because(format!("The file's front matter {fault}."))
}
