//! What people do to whole notes, from whichever menu or button.

use icondata_lu::{LuLink, LuTrash2};
use knotwork_model::endpoints::*;
use knotwork_model::folders::Space;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::notes::{NewNote, Note};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;

use crate::components::MenuItem;
use crate::workspace::Workspace;
use crate::{api, browser};

#[derive(Clone, Copy)]
pub struct Actions {
    workspace: Workspace,
    /// The note on show.
    pub current: RwSignal<Option<NoteId>>,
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
            current: RwSignal::new(None),
            destination,
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn go(self, path: impl Into<String>) {
        self.destination.set(Some(path.into()));
    }

    pub fn create(self, space: Space, folder: Option<FolderId>) {
        let (group_id, folder_id) =
            (space.group_id().map(|id| id.to_string()), folder.map(|id| id.to_string()));
        self.workspace.perform(async move {
            let note = api::send(CreateNote, NewNote { group_id, folder_id, ..NewNote::default() })
                .await?;
            self.go(note.id.path());
            self.workspace.put(note);
            Ok(())
        });
    }

    pub fn trash(self, id: NoteId) {
        if self.current.get_untracked() == Some(id) {
            self.go("/");
        }
        self.workspace.remove(id);
        self.workspace.perform(api::call(TrashNote { id }));
    }

    pub fn menu(self, note: &Note) -> Vec<MenuItem> {
        let (id, path, toasts) = (note.id, note.path(), self.workspace.toasts);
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
        let trash =
            MenuItem::new(LuTrash2, tr!(app.note.trash), move || self.trash(id)).dangerous();
        [
            Some(MenuItem::new(LuLink, tr!(app.note.copy_link), copy_link)),
            note.permissions.delete.then_some(trash),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
