//! What this tab knows of the person's notes, folders and groups, kept current by the server.

mod changes;
mod folders;

use std::collections::{BTreeSet, HashMap, HashSet};

use futures::future::LocalBoxFuture;
use knotwork_model::accounts::User;
use knotwork_model::endpoints::*;
use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, Space};
use knotwork_model::groups::Group;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::{Change, Note, NoteQuery};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

pub use self::folders::folder_name;
use crate::components::Toasts;
use crate::packed::Packed;
use crate::{api, deferred};

/// A list of notes that loads a page at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Listing {
    Recent,
    Top(Space),
    Folder(FolderId),
}

const PAGE: usize = 12;
const LATER_PAGE: usize = 100;

impl Listing {
    /// Those that a page starts with.
    pub fn first(groups: &[Group]) -> Vec<Self> {
        spaces(groups).map(Self::Top).chain([Self::Recent]).collect()
    }

    pub fn query(self, cursor: Option<String>) -> NoteQuery {
        let limit = Some(if cursor.is_some() { LATER_PAGE } else { PAGE } as u32);
        let query = NoteQuery { cursor, limit, ..NoteQuery::default() };
        match self {
            Self::Recent => query,
            Self::Top(space) => NoteQuery { top_of: Some(space.to_string()), ..query },
            Self::Folder(id) => NoteQuery { folder_id: Some(id), ..query },
        }
    }

    pub fn of(note: &Note) -> Self {
        note.folder_id.map_or(Self::Top(note.space()), Self::Folder)
    }

    fn holds(self, note: &Note) -> bool {
        self == Self::Recent || self == Self::of(note)
    }
}

fn spaces(groups: &[Group]) -> impl Iterator<Item = Space> {
    let groups = groups.iter().map(|group| Space::Group { group_id: group.id });
    [Space::Personal, Space::Shared].into_iter().chain(groups)
}

#[derive(Clone, PartialEq)]
pub enum Progress {
    Loading,
    /// More notes may follow this cursor.
    Partial(String),
    Complete,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) user: User,
    pub(crate) lists: Packed<Lists>,
}

impl Snapshot {
    pub fn new(user: User, lists: Lists) -> Self {
        Self { user, lists: Packed::Value(lists) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lists {
    pub groups: Vec<Group>,
    pub folders: Vec<Folder>,
    pub listings: Vec<(Listing, Vec<Note>)>,
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub user: RwSignal<User>,
    pub groups: RwSignal<Vec<Group>>,
    pub folders: RwSignal<Vec<Folder>>,
    pub notes: RwSignal<HashMap<NoteId, Note>>,
    pub progress: RwSignal<HashMap<Listing, Progress>>,
    /// Fires on every change from the server, for pages that keep data of their own.
    pub changed: Trigger,
    pub connections_changed: Trigger,
    pub reminders_changed: Trigger,
    pub toasts: Toasts,
}

impl Workspace {
    pub(crate) fn provide(user: User, toasts: Toasts) -> Self {
        let workspace = Self {
            user: RwSignal::new(user),
            groups: RwSignal::default(),
            folders: RwSignal::default(),
            notes: RwSignal::default(),
            progress: RwSignal::default(),
            changed: Trigger::new(),
            connections_changed: Trigger::new(),
            reminders_changed: Trigger::new(),
            toasts,
        };
        provide_context(workspace);
        workspace
    }

    pub(crate) fn fill(self, Lists { groups, folders, listings }: Lists) {
        self.groups.set(groups);
        self.folders.set(folders);
        // The open note may have changed since the page was rendered.
        let newer = self.notes.get_untracked();
        for (listing, notes) in listings {
            self.take_page(listing, notes, PAGE);
        }
        self.notes.write().extend(newer);
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn note(self, id: NoteId) -> Option<Note> {
        self.notes.read().get(&id).cloned()
    }

    /// The loaded notes of a listing, most recently edited first.
    pub fn notes_in(self, listing: Listing) -> Vec<NoteId> {
        let notes = self.notes.read();
        let held = notes.values().filter(|note| listing.holds(note));
        let sorted: BTreeSet<_> = held.map(|note| (note.touched_at(), note.id)).collect();
        sorted.into_iter().rev().map(|(_, id)| id).collect()
    }

    pub fn put(self, note: Note) {
        self.notes.write().insert(note.id, note);
    }

    pub fn remove(self, id: NoteId) {
        self.notes.write().remove(&id);
    }

    /// Loads the first page of a listing, or its next.
    pub fn load(self, listing: Listing) {
        let cursor = match self.progress.write().insert(listing, Progress::Loading) {
            Some(Progress::Partial(cursor)) => Some(cursor),
            _ => None,
        };
        spawn_local(async move {
            let size = if cursor.is_some() { LATER_PAGE } else { PAGE };
            match api::query(ListNotes, listing.query(cursor)).await {
                Ok(notes) => self.take_page(listing, notes, size),
                Err(_) => _ = self.progress.write().insert(listing, Progress::Failed),
            }
        });
    }

    /// Runs a change that the page already shows. If it is refused, says why and shows the truth.
    pub fn perform(self, action: impl Future<Output = api::Result<()>> + 'static) {
        self.perform_boxed(Box::pin(action));
    }

    fn perform_boxed(self, action: LocalBoxFuture<'static, api::Result<()>>) {
        spawn_local(async move {
            if let Err(refusal) = action.await {
                self.toasts.error(refusal.to_string());
                deferred::refresh(self, Change::Everything).await;
            }
        });
    }

    /// If the server is out of reach this does nothing; reconnecting refreshes everything.
    pub async fn refresh(self, change: Change) {
        if matches!(change, Change::Connections | Change::Everything) {
            self.connections_changed.notify();
        }
        if matches!(change, Change::Reminders | Change::Everything) {
            self.reminders_changed.notify();
        }
        let refreshed = match change {
            Change::Note { id } => self.refresh_note(id).await,
            Change::Folders => {
                api::call(ListFolders).await.map(|list| self.folders.set(list.folders))
            }
            Change::Connections | Change::Reminders => Ok(()),
            Change::Everything => Box::pin(self.refresh_everything()).await,
        };
        if refreshed.is_err_and(|refusal| refusal.error.code == Code::Unauthorized)
            && !crate::live::has_unsaved_text()
        {
            crate::browser::load_page("/login");
        }
        self.changed.notify();
    }

    async fn refresh_note(self, id: NoteId) -> api::Result<()> {
        match api::call(GetNote { id: id.to_string() }).await {
            Err(refusal) if matches!(refusal.error.code, Code::NotFound | Code::InTrash) => {
                self.remove(id)
            }
            note => self.put(note?),
        }
        Ok(())
    }

    async fn refresh_everything(self) -> api::Result<()> {
        let user = api::call(GetMe).await?;
        if user.id != self.user.read_untracked().id {
            return Err(Code::Unauthorized.into());
        }
        let (groups, folders) =
            (api::call(ListGroups).await?, api::call(ListFolders).await?.folders);
        let opened = folders.iter().map(|folder| Listing::Folder(folder.id));
        let opened: Vec<_> =
            opened.filter(|listing| self.progress.read_untracked().contains_key(listing)).collect();
        // At once, or it would overwrite a folder that is made while the notes load.
        self.folders.set(folders);
        let mut stale: HashSet<_> = self.notes.read_untracked().keys().copied().collect();
        let mut pages = Vec::new();
        for listing in [Listing::first(&groups), opened].concat() {
            let shown = if listing == Listing::Recent {
                0
            } else {
                untrack(|| self.notes_in(listing).len())
            };
            let size = shown.clamp(PAGE, 1000);
            let query = NoteQuery { limit: Some(size as u32), ..listing.query(None) };
            pages.push((listing, api::query(ListNotes, query).await?, size));
        }
        self.user.set(user);
        self.groups.set(groups);
        for (listing, notes, size) in pages {
            notes.iter().for_each(|note| _ = stale.remove(&note.id));
            self.take_page(listing, notes, size);
        }
        // An open note that no loaded page holds asks for itself again on `changed`.
        self.notes.write().retain(|id, _| !stale.contains(id));
        Ok(())
    }

    fn take_page(self, listing: Listing, notes: Vec<Note>, size: usize) {
        let cursor = notes.last().filter(|_| notes.len() >= size).map(Note::cursor);
        self.progress.write().insert(listing, cursor.map_or(Progress::Complete, Progress::Partial));
        self.notes.write().extend(notes.into_iter().map(|note| (note.id, note)));
    }
}
