//! Which files become notes, where each goes, and what a link between them means.

use std::collections::{HashMap, HashSet};

use knotwork_model::archive::{SkipReason, Skipped};
use knotwork_model::id::NoteId;
use knotwork_model::limits::Limit;
use knotwork_model::text::{self, MAX_FOLDER_NAME_CHARS, MAX_TITLE_CHARS, UNTITLED, name_key};

use super::dialects;
use super::files::{Files, is_hidden};
use crate::archive::NAMES;
use crate::notes::create::Place;
use crate::{Core, Result, secret};

#[derive(Default)]
pub(super) struct Plan {
    pub pages: Vec<Page>,
    /// Those with nothing in them, which no page would bring along.
    pub empty_folders: Vec<Vec<String>>,
    /// The entries that could be attachments.
    pub files: Vec<usize>,
    pub skipped: Vec<Skipped>,
    by_path: HashMap<String, Target>,
    /// The keys of `by_path`, by their last part.
    by_name: HashMap<String, Vec<String>>,
    real_names: HashMap<String, String>,
}

pub(super) struct Page {
    pub entry: usize,
    pub id: NoteId,
    pub title: String,
    pub folder: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Page(usize),
    File(usize),
}

impl Plan {
    pub fn new(core: &Core, files: &Files, place: Place) -> Result<Self> {
        let mut plan = Self {
            skipped: files.skipped.clone(),
            real_names: real_names(files)?,
            ..Self::default()
        };
        let paths: HashSet<_> = files.entries.iter().map(|entry| entry.path.as_str()).collect();
        let mut order = Vec::from_iter(files.entries.iter().enumerate());
        // A database with all its rows sorts after its twin, and has to be seen first.
        order.sort_by(|(_, one), (_, other)| other.path.cmp(&one.path));
        let mut seen = HashSet::new();
        for (index, entry) in order.into_iter().filter(|(_, entry)| !entry.path.ends_with(NAMES)) {
            let twin =
                dialects::fuller_twin(&entry.path).filter(|twin| paths.contains(twin.as_str()));
            let target = match twin {
                _ if is_hidden(&entry.path) => Err(SkipReason::Hidden),
                _ if !seen.insert(&entry.path) => Err(SkipReason::Duplicate),
                Some(twin) => {
                    plan.by_path
                        .get(&name_key(&twin))
                        .copied()
                        .inspect(|&fuller| plan.index(&entry.path, fuller));
                    Err(SkipReason::Duplicate)
                }
                None if dialects::is_note(&entry.path) => {
                    plan.add_page(core, files, index, place)?
                }
                None => {
                    plan.files.push(index);
                    Ok(Target::File(index))
                }
            };
            match target {
                Ok(target) => plan.index(&entry.path, target),
                Err(reason) => plan.skipped.push(Skipped { path: entry.path.clone(), reason }),
            }
        }
        plan.nest_parents(files);
        let filled: HashSet<_> = paths.iter().flat_map(|path| ancestors(path)).collect();
        let empty =
            files.folders.iter().filter(|path| !filled.contains(path.as_str()) && !is_hidden(path));
        plan.empty_folders = empty.map(|path| plan.folder_of(&format!("{path}/"))).collect();
        Ok(plan)
    }

    /// What `written`, in the file at `from`, leads to. Like Obsidian, this tries a path from that
    /// file and from the top, and then any path that ends so.
    pub fn resolve(&self, from: &str, written: &str, prefers_top: bool) -> Option<Target> {
        let folder = ancestors(from).last().filter(|_| !written.starts_with('/'));
        let mut starts = [folder.unwrap_or_default(), ""];
        if prefers_top {
            starts.reverse();
        }
        let exact = starts.iter().find_map(|start| self.by_path.get(&joined(start, written)?));
        let by_ending = || {
            let ending = format!("/{}", joined("", written)?);
            let namesakes = self.by_name.get(ending.rsplit('/').next()?)?.iter();
            self.by_path.get(
                namesakes.filter(|path| path.ends_with(&ending)).min_by_key(|path| path.len())?,
            )
        };
        exact.or_else(by_ending).copied()
    }

    pub fn folder_count(&self) -> usize {
        let folders = self.pages.iter().map(|page| &page.folder).chain(&self.empty_folders);
        folders
            .flat_map(|folder| (1..=folder.len()).map(|depth| &folder[..depth]))
            .collect::<HashSet<_>>()
            .len()
    }

    fn add_page(
        &mut self,
        core: &Core,
        files: &Files,
        entry: usize,
        place: Place,
    ) -> Result<Result<Target, SkipReason>> {
        let file = &files.entries[entry];
        if file.bytes > core.limit(Limit::NoteMaxBytes) as u64 {
            return Ok(Err(SkipReason::TooLarge));
        }
        Ok(dialects::read(&file.path, &files.read(file)?).map(|content| {
            let name = dialects::plain_name(dialects::stem(&file.path));
            let title = self
                .real_names
                .get(&file.path)
                .or(content.title.as_ref())
                .map_or(name, String::as_str);
            let (title, folder) = (cleaned(title, MAX_TITLE_CHARS), self.folder_of(&file.path));
            // The same file into the same place gets the same id, so it is never imported twice.
            let own_path = file.path.split('/').skip_while(|part| dialects::is_wrapper(part));
            let (own_path, hash) =
                (name_key(&Vec::from_iter(own_path).join("/")), secret::hash(&content.text));
            let id = core.secret.derive(
                "imported note",
                &format!(
                    "{} {:?} {hash} {own_path}",
                    place.space,
                    place.folder.map(|id| id.to_string())
                ),
            );
            self.pages.push(Page { entry, id: id.into(), title, folder });
            Target::Page(self.pages.len() - 1)
        }))
    }

    fn index(&mut self, path: &str, target: Target) {
        let key = name_key(path);
        self.by_name
            .entry(key.rsplit('/').next().unwrap_or_default().to_owned())
            .or_default()
            .push(key.clone());
        self.by_path.insert(key, target);
    }

    fn folder_of(&self, path: &str) -> Vec<String> {
        let is_dropped = |folder: &str| {
            dialects::is_wrapper(folder)
                || self.real_names.get(folder).is_some_and(String::is_empty)
        };
        let named = ancestors(path).filter(|folder| !is_dropped(folder)).map(|folder| {
            let name = dialects::plain_name(folder.rsplit('/').next().unwrap_or(folder));
            cleaned(self.real_names.get(folder).map_or(name, String::as_str), MAX_FOLDER_NAME_CHARS)
        });
        named.collect()
    }

    /// A Notion page that has pages under it goes into the folder that they make.
    fn nest_parents(&mut self, files: &Files) {
        let folders: HashSet<_> = self.pages.iter().map(|page| page.folder.clone()).collect();
        for page in &mut self.pages {
            let path = &files.entries[page.entry].path;
            let name = cleaned(dialects::plain_name(dialects::stem(path)), MAX_FOLDER_NAME_CHARS);
            let own = [page.folder.clone(), vec![name]].concat();
            if dialects::is_notion(path) && folders.contains(&own) {
                page.folder = own;
            }
        }
    }
}

/// By full path, since an export may have been packed again inside another folder.
fn real_names(files: &Files) -> Result<HashMap<String, String>> {
    const MAX_BYTES: u64 = 32 << 20;
    let mut names = HashMap::new();
    for entry in files.entries.iter().filter(|entry| entry.bytes <= MAX_BYTES) {
        if let Some(top) = entry.path.strip_suffix(NAMES) {
            let listed: HashMap<String, String> =
                serde_json::from_slice(&files.read(entry)?).unwrap_or_default();
            names.extend(listed.into_iter().map(|(path, name)| (format!("{top}{path}"), name)));
        }
    }
    Ok(names)
}

/// The folders above a path, from the top down.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// As a key of `by_path`.
fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(name_key(&parts.join("/")))
}

fn cleaned(name: &str, max_chars: usize) -> String {
    Some(text::as_folder_name(name, max_chars))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| UNTITLED.to_owned())
}
