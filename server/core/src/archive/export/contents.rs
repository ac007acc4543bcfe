//! Which notes an export holds, and the path of each.

use std::collections::{BTreeMap, HashMap};

use knotwork_model::archive::ExportQuery;
use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::NoteId;
use knotwork_model::notes::NoteQuery;
use knotwork_model::text::name_key;
use knotwork_model::time::Timestamp;
use percent_encoding::percent_encode_byte;

use crate::error::ensure;
use crate::files::layout::{Layout, Names, safe_name};
use crate::notes::{access, list};
use crate::{Actor, Core, Result, folders, groups};

#[derive(Default)]
pub(super) struct Contents {
    /// For the ZIP file.
    pub name: String,
    /// With the time of each one's last change.
    pub notes: Vec<(NoteId, Timestamp)>,
    pub paths: HashMap<NoteId, String>,
    pub folders: Vec<String>,
    pub real_names: BTreeMap<String, String>,
    titles: HashMap<NoteId, String>,
    /// How many notes have each file name.
    namesakes: HashMap<String, usize>,
    attachments: Names,
}

impl Contents {
    pub async fn new(core: &Core, actor: &Actor, scope: ExportQuery) -> Result<Self> {
        let given = [scope.note_id.is_some(), scope.folder_id.is_some(), scope.group_id.is_some()];
        let too_many =
            Code::InvalidBody.because("Give one of noteId, folderId and groupId at most.");
        ensure(given.into_iter().filter(|is_given| *is_given).count() <= 1, too_many)?;
        let notes = match scope.note_id {
            Some(id) => vec![access::readable(&mut core.db.reader(), actor, id).await?.note],
            None => list::list(core, actor, NoteQuery::default()).await?.notes,
        };
        let (groups, folders) =
            (groups::list(core, actor).await?, folders::list(core, actor).await?.folders);
        let layout = Layout::new(&groups, &folders, &notes, linkable);

        // The path of what is exported. A group's notes lie at the top, and anything else keeps its name.
        let root = match scope {
            ExportQuery { note_id: Some(id), .. } => layout.notes.get(&id).ok_or(Code::NotFound)?,
            ExportQuery { folder_id: Some(id), .. } => {
                layout.folders.get(&id).ok_or(Code::FolderNotFound)?
            }
            ExportQuery { group_id: Some(group_id), .. } => {
                layout.spaces.get(&Space::Group { group_id }).ok_or(Code::GroupNotFound)?
            }
            _ => "",
        };
        let top = if scope.group_id.is_some() {
            root.len() + 1
        } else {
            root.len() - last_part(root).len()
        };
        let within = |path: Option<&String>| {
            let below = path?.strip_prefix(root)?;
            path?
                .get(top..)
                .filter(|_| root.is_empty() || below.is_empty() || below.starts_with('/'))
                .map(str::to_owned)
        };
        let name = Some(last_part(root).trim_end_matches(".md")).filter(|name| !name.is_empty());
        let mut contents = Self { name: name.unwrap_or("Knotwork").to_owned(), ..Self::default() };
        // Imported again, one's own notes go back to the top.
        contents
            .real_names
            .extend(within(layout.spaces.get(&Space::Personal)).map(|path| (path, String::new())));
        for folder in &folders {
            if let Some(path) = within(layout.folders.get(&folder.id)) {
                contents.remember(&path, &folder.name, "");
                contents.folders.push(path);
            }
        }
        for note in notes {
            if let Some(path) = within(layout.notes.get(&note.id)) {
                contents.remember(&path, &note.title, ".md");
                *contents.namesakes.entry(name_key(last_part(&path))).or_default() += 1;
                contents.notes.push((note.id, note.touched_at()));
                contents.paths.insert(note.id, path);
                contents.titles.insert(note.id, note.title);
            }
        }
        Ok(contents)
    }

    /// What a wikilink has to call the note, and its title.
    pub fn wikilink(&self, note: NoteId) -> Option<(String, &str)> {
        let path = self.paths.get(&note)?;
        let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_unique = self.namesakes[&name_key(name)] == 1;
        let called = if is_unique { name.to_owned() } else { format!("{directory}/{name}") };
        Some((called.strip_suffix(".md")?.to_owned(), &self.titles[&note]))
    }

    pub fn place_attachment(&mut self, name: &str) -> String {
        let name = linkable(name);
        let (stem, extension) =
            match name.rsplit_once('.').filter(|(_, extension)| extension.len() <= 8) {
                // It would be taken for a note.
                Some((_, extension)) if matches!(&*extension.to_lowercase(), "md" | "markdown") => {
                    (&*name, ".txt".to_owned())
                }
                Some((stem, extension)) => (stem, format!(".{}", safe_name(extension))),
                None => (&*name, String::new()),
            };
        format!("attachments/{}", self.attachments.claim(stem, &extension))
    }

    fn remember(&mut self, path: &str, name: &str, extension: &str) {
        if last_part(path).strip_suffix(extension) != Some(name) {
            self.real_names.insert(path.to_owned(), name.to_owned());
        }
    }
}

/// The address of the file `to` in a link from the file `from`. Letters of any script stay readable.
pub(super) fn relative_address(from: &str, to: &str) -> String {
    let shared = from
        .split_inclusive('/')
        .zip(to.split_inclusive('/'))
        .take_while(|(one, other)| one == other && one.ends_with('/'));
    let shared: usize = shared.map(|(part, _)| part.len()).sum();
    let mut address = "../".repeat(from[shared..].matches('/').count());
    for character in to[shared..].chars() {
        match character {
            ' ' | '%' | '&' | '(' | ')' => address.push_str(percent_encode_byte(character as u8)),
            _ => address.push(character),
        }
    }
    address
}

/// Obsidian cannot link to a name with one of these.
fn linkable(name: &str) -> String {
    name.replace(['[', ']', '#', '^'], "_")
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
