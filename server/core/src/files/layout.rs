//! Where each note and folder lies in an archive, under a name that is safe on any disk and in any shell.

use std::collections::{HashMap, HashSet};

use knotwork_model::folders::{Folder, Space};
use knotwork_model::groups::Group;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::Note;
use knotwork_model::text::{self, UNTITLED};

const MAX_NAME_CHARS: usize = 64;
/// File systems take 255 bytes, and a number and an extension may follow.
const MAX_NAME_BYTES: usize = 240;

pub(crate) const GROUPS: &str = "Groups";

/// Each directory's path ends without a slash.
#[derive(Default)]
pub(crate) struct Layout {
    pub spaces: HashMap<Space, String>,
    pub folders: HashMap<FolderId, String>,
    pub notes: HashMap<NoteId, String>,
}

type Directory = (Space, Option<FolderId>);

impl Layout {
    /// `spell` adapts each name first. Where names clash, files win over folders, and then the
    /// oldest wins.
    pub fn new(
        groups: &[Group],
        folders: &[Folder],
        notes: &[Note],
        spell: fn(&str) -> String,
    ) -> Self {
        let mut layout = Self::default();
        layout.spaces.extend([
            (Space::Personal, "My notes".to_owned()),
            (Space::Shared, "Shared with me".to_owned()),
        ]);
        let mut names = Names::default();
        for group in oldest_first(groups, |group| (group.created_at, group.id)) {
            layout.spaces.insert(
                Space::Group { group_id: group.id },
                format!("{GROUPS}/{}", names.claim(&spell(&group.name), "")),
            );
        }
        let mut contents: HashMap<Directory, (Vec<&Note>, Vec<&Folder>)> = HashMap::new();
        for note in oldest_first(notes, |note| (note.created_at, note.id)) {
            contents.entry((note.space(), note.folder_id)).or_default().0.push(note);
        }
        for folder in oldest_first(folders, |folder| (folder.created_at, folder.id)) {
            contents.entry((folder.space, folder.parent_id)).or_default().1.push(folder);
        }
        let mut pending: Vec<_> =
            layout.spaces.iter().map(|(&space, path)| ((space, None), path.clone())).collect();
        while let Some((directory, path)) = pending.pop() {
            let ((notes, folders), mut names) =
                (contents.remove(&directory).unwrap_or_default(), Names::default());
            for note in notes {
                let name = names.claim(&spell(&note.title), ".md");
                layout.notes.insert(note.id, format!("{path}/{name}"));
            }
            for folder in folders {
                let path = format!("{path}/{}", names.claim(&spell(&folder.name), ""));
                layout.folders.insert(folder.id, path.clone());
                pending.push(((folder.space, Some(folder.id)), path));
            }
        }
        layout
    }
}

/// The names taken in one directory, and the next number to try for each.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>, HashMap<String, usize>);

impl Names {
    pub fn claim(&mut self, title: &str, extension: &str) -> String {
        let stem = safe_name(title);
        let number = self.1.entry(text::name_key(&stem) + extension).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 {
                format!("{stem}{extension}")
            } else {
                format!("{stem} ({number}){extension}")
            };
            if self.0.insert(text::name_key(&name)) {
                return name;
            }
        }
    }
}

pub(crate) fn safe_name(title: &str) -> String {
    let is_unsafe = |(at, c): (usize, char)| {
        r#"<>:"/\|?*$`!"#.contains(c) || text::is_invisible(c) || (at, c) == (0, '.')
    };
    let name: String =
        title.char_indices().map(|pair| if is_unsafe(pair) { '_' } else { pair.1 }).collect();
    let name = text::as_folder_name(&name, MAX_NAME_CHARS);
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_end_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = match stem.as_bytes() {
        [b'C', b'O', b'M', digit] | [b'L', b'P', b'T', digit] => digit.is_ascii_digit(),
        _ => ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str()),
    };
    match name {
        _ if name.chars().all(|c| c == '_') => UNTITLED.to_owned(),
        _ if is_device || name.starts_with('.') => format!("_{name}"),
        _ => name.to_owned(),
    }
}

fn oldest_first<T, K: Ord>(items: &[T], age: impl Fn(&T) -> K) -> Vec<&T> {
    let mut items: Vec<_> = items.iter().collect();
    items.sort_by_key(|item| age(item));
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_on_any_disk() {
        for (title, name) in [
            ("../a/b: $(c)", "_._a_b_ _(c)"),
            ("Cafe\u{301}\u{202e}. ", "Café_"),
            ("con.txt", "_con.txt"),
            ("COM1", "_COM1"),
            ("???", "Untitled"),
            (&"字".repeat(70), &"字".repeat(64)),
            (&"😀".repeat(70), &"😀".repeat(60)),
        ] {
            assert_eq!(safe_name(title), name);
        }
    }
}
