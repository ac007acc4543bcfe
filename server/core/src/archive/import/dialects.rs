//! What other apps put in the files that they export.

use knotwork_markdown as markdown;
use knotwork_model::archive::SkipReason;

use super::files::extension;
use crate::files::header;

pub(super) struct Content {
    pub text: String,
    /// If the file gives a better one than its name does.
    pub title: Option<String>,
}

pub(super) fn is_note(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown") || is_notion_database(path)
}

pub(super) fn is_notion(path: &str) -> bool {
    notion_name(stem(path)).is_some()
}

/// Notion writes a database twice: as it is filtered, and under this path with all its rows.
pub(super) fn fuller_twin(path: &str) -> Option<String> {
    is_notion_database(path).then(|| format!("{}_all.csv", &path[..path.len() - ".csv".len()]))
}

/// The folder that Notion wraps around a whole export.
pub(super) fn is_wrapper(folder: &str) -> bool {
    folder
        .strip_prefix("Export-")
        .is_some_and(|id| id.len() >= 36 && id.as_bytes()[8] == b'-' && !id.contains('/'))
}

/// A file's name without its extension.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn plain_name(name: &str) -> &str {
    notion_name(name).unwrap_or(name)
}

pub(super) fn read(path: &str, bytes: &[u8]) -> Result<Content, SkipReason> {
    // Without a byte order mark, UTF-16 passes as UTF-8 with NULs.
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = markdown::normalize(text.ok_or(SkipReason::NotUtf8)?);
    if is_notion_database(path) {
        return Ok(Content { text: table(&text).or(Err(SkipReason::Unreadable))?, title: None });
    }
    if let Ok((header, body)) = header::read(&text)
        && body.len() < text.len()
    {
        return Ok(Content { text: body.to_owned(), title: header.title });
    }
    // Notion shortens long titles in its file names.
    let heading =
        text.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|_| is_notion(path));
    Ok(Content { title: heading.map(str::to_owned), text: text.into_owned() })
}

fn is_notion_database(path: &str) -> bool {
    extension(path) == "csv" && is_notion(path)
}

/// What precedes the id that Notion adds to a name.
fn notion_name(name: &str) -> Option<&str> {
    let (name, id) = name.trim_end_matches("_all").rsplit_once(' ')?;
    (id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

fn table(text: &str) -> csv::Result<String> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows: Vec<Vec<String>> = reader.deserialize().collect::<Result<_, _>>()?;
    Ok(markdown::from_cells(&rows) + "\n")
}
