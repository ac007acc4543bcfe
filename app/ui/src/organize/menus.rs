//! What the menu of a note, a folder or a space offers.

use icondata_lu::*;
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::{Export, ExportHtml};
use knotwork_model::folders::Space;
use knotwork_model::id::FolderId;
use knotwork_model::notes::Note;
use leptos::task::spawn_local;

use super::{Actions, Ask, Item, Place};
use crate::browser;
use crate::components::MenuItem;

impl Actions {
    pub fn menu(self, note: &Note) -> Vec<MenuItem> {
        let (path, toasts) = (note.path(), self.workspace.toasts);
        let copy_link = move || {
            let url = format!("{}{path}", browser::origin());
            spawn_local(async move {
                toasts.say(if browser::copy(url.clone()).await {
                    tr!(app.copied).to_owned()
                } else {
                    url
                });
            });
        };
        [
            vec![MenuItem::new(LuLink, tr!(app.note.copy_link), copy_link)],
            vec![
                export("noteId", note.id.to_string()),
                download(LuFileCode, tr!(data.export.html), ExportHtml { id: note.id }.path()),
            ],
            self.items_menu(vec![Item::Note(note.id)]),
        ]
        .concat()
    }

    pub fn place_menu(self, place: Place) -> Vec<MenuItem> {
        let settings = place.space.group_id().filter(|_| place.folder.is_none());
        let items = [
            self.may_create_note(place).then(|| {
                MenuItem::new(LuSquarePen, tr!(app.sidebar.new_note), move || {
                    self.create(place.space, place.folder)
                })
            }),
            self.permissions(place.space).manage.then(|| {
                self.asks(LuFolderPlus, tr!(app.organize.new_folder), Ask::NewFolder(place))
            }),
            (self.permissions(place.space).manage && place.space != Space::Shared).then(|| {
                self.asks(LuMessagesSquare, tr!(threads.new_thread), Ask::NewThread(place))
            }),
            place.folder_id().map(|id| export("folderId", id)),
            settings.map(|id| export("groupId", id.to_string())),
            settings.map(|id| {
                MenuItem::new(LuSettings, tr!(app.organize.group_settings), move || {
                    self.go(format!("/groups/{id}"))
                })
            }),
        ];
        items.into_iter().flatten().collect()
    }

    /// What can be done to all of the items.
    pub fn items_menu(self, items: Vec<Item>) -> Vec<MenuItem> {
        let may_file = |&item: &Item| {
            let place = self.place_of(item).filter(|_| !self.is_fixed(item));
            place.is_some_and(|place| self.permissions(place.space).manage)
        };
        let (remind, archive) = match items[..] {
            [Item::Note(id)] => (Some(id.into()), None),
            [Item::Folder(id)] if self.workspace.is_thread(id) => {
                (Some(id.into()), self.archive_item(id))
            }
            _ => (None, None),
        };
        let remind =
            remind.map(|id| self.asks(LuBell, tr!(threads.reminders.remind), Ask::Reminder(id)));
        let notes: Option<Vec<_>> = items
            .iter()
            .map(|&item| if let Item::Note(id) = item { Some(id) } else { None })
            .collect();
        let rename = match items[..] {
            [item] if self.may_rename(item) => {
                Some(self.asks(LuPencil, tr!(app.organize.rename), Ask::Rename(item)))
            }
            _ => None,
        };
        let move_to = items.iter().all(may_file).then(|| {
            self.asks(LuFolderInput, tr!(app.organize.move_to), Ask::WhereToMove(items.clone()))
        });
        let label = if notes.is_some() { tr!(app.note.trash) } else { tr!(app.organize.delete) };
        let copy_to = notes
            .map(|notes| self.asks(LuCopy, tr!(app.organize.copy_to), Ask::WhereToCopy(notes)));
        let delete = self.may_delete(&items).then(|| {
            MenuItem::new(LuTrash2, label, move || self.delete(items.clone())).dangerous()
        });
        [remind, rename, move_to, copy_to, archive, delete].into_iter().flatten().collect()
    }

    pub fn may_rename(self, item: Item) -> bool {
        match item {
            Item::Note(id) => self.workspace.note(id).is_some_and(|note| note.permissions.edit),
            Item::Folder(id) => self.may_manage(id) && !self.is_fixed(item),
        }
    }

    pub fn may_delete(self, items: &[Item]) -> bool {
        items.iter().all(|&item| match item {
            Item::Note(id) => self.workspace.note(id).is_some_and(|note| note.permissions.delete),
            Item::Folder(id) => self.may_manage(id),
        })
    }

    fn may_manage(self, id: FolderId) -> bool {
        self.workspace
            .folder(id)
            .is_some_and(|folder| folder.permissions.manage && !folder.is_inbox())
    }

    /// The Inbox stays where it is, and so do an archived thread and its notes.
    fn is_fixed(self, item: Item) -> bool {
        let folder = |id| self.workspace.folder(id);
        match item {
            Item::Folder(id) => {
                folder(id).is_some_and(|folder| folder.is_inbox() || folder.is_archived())
            }
            Item::Note(_) => self
                .place_of(item)
                .and_then(|place| folder(place.folder?))
                .is_some_and(|folder| folder.is_archived()),
        }
    }

    fn archive_item(self, id: FolderId) -> Option<MenuItem> {
        let unarchive = move || self.workspace.perform(self.set_archived(id, false));
        Some(match self.workspace.folder(id).filter(|_| self.may_manage(id))?.is_archived() {
            true => MenuItem::new(LuArchiveRestore, tr!(threads.unarchive), unarchive),
            false => MenuItem::new(LuArchive, tr!(threads.archive), move || self.archive(id)),
        })
    }

    fn asks(self, icon: icondata_core::Icon, label: &'static str, question: Ask) -> MenuItem {
        MenuItem::new(icon, label, move || self.ask(question.clone()))
    }
}

fn export(scope: &str, id: String) -> MenuItem {
    download(LuFileArchive, tr!(data.export.zip), format!("{}?{scope}={id}", Export::PATH))
}

fn download(icon: icondata_core::Icon, label: &'static str, url: String) -> MenuItem {
    MenuItem::new(icon, label, move || _ = browser::save_as("", &url))
}
