//! Creating and deleting. Each action shows at once, and offers to undo itself where it can.

use knotwork_model::endpoints::*;
use knotwork_model::folders::{Folder, FolderDeletion, NewFolder, Space};
use knotwork_model::groups::NewGroup;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::{Change, NewNote};
use knotwork_model::trash::{MAX_BATCH, NoteIds};
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;

use super::{Ask, Item, Place};
use crate::api;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Actions {
    pub(super) workspace: Workspace,
    /// The note on show.
    pub current: RwSignal<Option<NoteId>>,
    /// The place that the sidebar should unfold.
    pub revealed: RwSignal<Option<Place>>,
    pub(super) asking: RwSignal<Option<Ask>>,
    destination: RwSignal<Option<String>>,
}

impl Actions {
    pub fn provide() {
        let (destination, navigate) = (RwSignal::new(None::<String>), use_navigate());
        Effect::new(move |_| {
            destination.get().map(|path| navigate(&path, NavigateOptions::default()))
        });
        provide_context(Self {
            workspace: Workspace::get(),
            current: RwSignal::default(),
            revealed: RwSignal::default(),
            asking: RwSignal::default(),
            destination,
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn go(self, path: impl Into<String>) {
        self.destination.set(Some(path.into()));
    }

    pub fn ask(self, question: Ask) {
        self.asking.set(Some(question));
    }

    pub fn create(self, space: Space, folder: Option<FolderId>) {
        let place = Place { space, folder };
        self.workspace.perform(async move {
            let new = NewNote {
                group_id: place.group_id(),
                folder_id: place.folder_id(),
                ..NewNote::default()
            };
            let note = crate::offline::notes::create(self.workspace, new).await?;
            self.go(note.id.path());
            self.workspace.put(note);
            Ok(())
        });
    }

    pub(super) async fn create_folder(self, place: Place, name: String) -> api::Result<()> {
        let new = NewFolder {
            name,
            parent_id: place.folder_id(),
            space: place.folder.is_none().then_some(place.space),
        };
        self.workspace.put_folder(api::send(CreateFolder, new).await?);
        self.revealed.set(Some(place));
        Ok(())
    }

    /// Goes on to the new group's page.
    pub async fn create_group(self, name: String) -> api::Result<()> {
        let group = api::send(CreateGroup, NewGroup { name }).await?;
        self.workspace.refresh(Change::Everything).await;
        self.go(format!("/groups/{}", group.id));
        Ok(())
    }

    /// Moves notes to the trash, and deletes folders with what they hold.
    pub fn delete(self, items: Vec<Item>) {
        let (mut notes, mut folders) = (Vec::new(), Vec::new());
        for item in self.outermost(&items) {
            match item {
                Item::Note(id) => notes.push(id),
                Item::Folder(id) => folders.extend(self.workspace.folder(id)),
            }
        }
        self.hide(&notes, &folders);
        self.workspace.perform(async move {
            for &id in &notes {
                api::call(TrashNote { id }).await?;
            }
            let mut trashed = notes.clone();
            for folder in &folders {
                let deleted = api::send(DeleteFolder { id: folder.id }, FolderDeletion::default());
                trashed.extend(deleted.await?.trashed_note_ids);
            }
            let message = match (&folders[..], trashed.len()) {
                ([only], _) if only.thread.is_some() && notes.is_empty() => {
                    tr!(threads.was_trashed).to_owned()
                }
                (_, 0) => tr!(app.organize.folder_deleted).to_owned(),
                (_, 1) => tr!(app.organize.trashed_one).to_owned(),
                (_, number) => tr!(app.organize.trashed_many, number),
            };
            self.hide(&trashed, &[]);
            let undo =
                move || self.workspace.perform(self.bring_back(notes.clone(), folders.clone()));
            self.workspace.toasts.offer_undo(message, undo);
            Ok(())
        });
    }

    /// Brings back all that was deleted with it.
    pub async fn restore_folder(self, id: FolderId) -> api::Result<()> {
        api::call(RestoreFolder { id }).await?;
        self.workspace.refresh(Change::Everything).await;
        Ok(())
    }

    pub async fn restore(self, notes: Vec<NoteId>) -> api::Result<()> {
        for ids in notes.chunks(MAX_BATCH) {
            let restored = api::send(RestoreNotes, NoteIds { ids: ids.to_vec() }).await?.restored;
            restored.into_iter().for_each(|note| self.workspace.put(note));
        }
        self.workspace.refresh(Change::Folders).await;
        Ok(())
    }

    /// Where the item is now.
    pub fn place_of(self, item: Item) -> Option<Place> {
        match item {
            Item::Note(id) => self
                .workspace
                .note(id)
                .map(|note| Place { space: note.space(), folder: note.folder_id }),
            Item::Folder(id) => self
                .workspace
                .folder(id)
                .map(|folder| Place { space: folder.space, folder: folder.parent_id }),
        }
    }

    /// Leaves out the items that are inside another of them, since they go along with it.
    pub(super) fn outermost(self, items: &[Item]) -> Vec<Item> {
        let is_outermost = |&item: &Item| {
            let above = self.workspace.ancestry(self.place_of(item).and_then(|place| place.folder));
            !above.iter().any(|folder| items.contains(&Item::Folder(folder.id)))
        };
        items.iter().copied().filter(is_outermost).collect()
    }

    fn hide(self, notes: &[NoteId], folders: &[Folder]) {
        if self.current.get_untracked().is_some_and(|current| notes.contains(&current)) {
            self.go("/");
        }
        self.workspace.notes.write().retain(|id, _| !notes.contains(id));
        self.workspace
            .folders
            .write()
            .retain(|folder| folders.iter().all(|gone| gone.id != folder.id));
    }

    async fn bring_back(self, notes: Vec<NoteId>, folders: Vec<Folder>) -> api::Result<()> {
        for folder in folders {
            self.restore_folder(folder.id).await?;
        }
        self.restore(notes).await
    }
}
