//! Moving and copying.

use knotwork_model::endpoints::{ChangeFolder, CopyNote, FileNote, MoveNote};
use knotwork_model::folders::{FolderChange, Space};
use knotwork_model::id::NoteId;
use knotwork_model::notes::{CopyTarget, Filing, MoveToGroup};
use knotwork_model::permissions::{FolderPermissions, ShareRole, Standing};
use knotwork_model::threads::ThreadChange;
use leptos::prelude::*;

use super::{Actions, Ask, Item, Place};
use crate::api;
use crate::workspace::folder_name;

impl Actions {
    /// What the person may do with the folders of a space.
    pub fn permissions(self, space: Space) -> FolderPermissions {
        self.standing(space).folder_permissions()
    }

    pub fn may_create_note(self, place: Place) -> bool {
        match self.standing(place.space) {
            Standing::Member(rights) if place.folder.is_none() => rights.create,
            standing => standing.folder_permissions().create_note,
        }
    }

    /// Whether dropping the items there would do something: a move, or for notes at least a copy.
    pub fn accepts(self, items: &[Item], to: Place) -> bool {
        let above = self.workspace.ancestry(to.folder);
        let accepts = |&item: &Item| match (item, self.place_of(item)) {
            (_, None) => false,
            (Item::Folder(_), _) if to.folder.is_some_and(|id| self.workspace.is_thread(id)) => {
                false
            }
            (Item::Folder(id), _) if above.iter().any(|folder| folder.id == id) => false,
            (_, Some(from)) if from.space == to.space => self.permissions(to.space).manage,
            (Item::Note(_), _) => self.may_create_note(to),
            (Item::Folder(_), _) => false,
        };
        items.iter().all(accepts) && items.iter().any(|&item| self.place_of(item) != Some(to))
    }

    pub fn move_to(self, items: &[Item], to: Place) {
        let (mut within, mut across) = (Vec::new(), Vec::new());
        for item in self.outermost(items) {
            match (item, self.place_of(item)) {
                (_, Some(from)) if from.space == to.space => within.push((item, from)),
                (Item::Note(id), Some(_)) => across.push(id),
                _ => {}
            }
        }
        if !across.is_empty() {
            self.ask(Ask::MoveOrCopy(across, to));
        }
        if within.is_empty() {
            return;
        }
        let filing = self.file(within.iter().map(|&(item, _)| (item, to)).collect());
        self.revealed.set(Some(to));
        self.workspace.perform(async move {
            filing.await?;
            let message = tr!(app.organize.moved, place = untrack(|| self.name_of(to)));
            self.workspace
                .toasts
                .offer_undo(message, move || self.workspace.perform(self.file(within.clone())));
            Ok(())
        });
    }

    pub fn name_of(self, place: Place) -> String {
        let folder = place.folder.and_then(|id| self.workspace.folder(id));
        folder.map_or_else(|| self.workspace.space_name(place.space), |folder| folder_name(&folder))
    }

    pub(super) fn copy(self, notes: Vec<NoteId>, to: Place) {
        self.revealed.set(Some(to));
        self.workspace.perform(async move {
            for id in notes {
                let target = CopyTarget { group_id: to.group_id(), folder_id: to.folder_id() };
                self.workspace.put(api::send(CopyNote { id }, target).await?);
            }
            self.workspace
                .toasts
                .say(tr!(app.organize.copied, place = untrack(|| self.name_of(to))));
            Ok(())
        });
    }

    pub(super) fn move_into_group(self, notes: Vec<NoteId>, to: Place) {
        self.revealed.set(Some(to));
        self.workspace.perform(async move {
            for id in notes {
                let target = MoveToGroup {
                    group_id: to.group_id().unwrap_or_default(),
                    folder_id: to.folder_id(),
                };
                self.workspace.put(api::send(MoveNote { id }, target).await?);
            }
            Ok(())
        });
    }

    /// Shows the items in their new places now, and returns the requests that put them there.
    fn file(self, moves: Vec<(Item, Place)>) -> impl Future<Output = api::Result<()>> {
        for &(item, Place { folder, .. }) in &moves {
            match item {
                Item::Note(id) => {
                    _ = self
                        .workspace
                        .notes
                        .write()
                        .entry(id)
                        .and_modify(|note| note.folder_id = folder)
                }
                Item::Folder(id) => {
                    let mut folders = self.workspace.folders.write();
                    folders
                        .iter_mut()
                        .filter(|moved| moved.id == id)
                        .for_each(|moved| moved.parent_id = folder);
                }
            }
        }
        async move {
            for (item, to) in moves {
                match item {
                    Item::Note(id) => {
                        _ = api::send(FileNote { id }, Filing { folder_id: to.folder_id() }).await?
                    }
                    Item::Folder(id) if untrack(|| self.workspace.is_thread(id)) => {
                        let parent_id = Some(to.folder_id());
                        self.change_thread(
                            id,
                            ThreadChange { parent_id, ..ThreadChange::default() },
                        )
                        .await?;
                    }
                    Item::Folder(id) => {
                        api::send(
                            ChangeFolder { id },
                            FolderChange { name: None, parent_id: Some(to.folder_id()) },
                        )
                        .await?;
                    }
                }
            }
            Ok(())
        }
    }

    fn standing(self, space: Space) -> Standing {
        match space {
            Space::Personal => Standing::Owner,
            Space::Shared => Standing::Shared(ShareRole::Viewer),
            Space::Group { group_id } => {
                let groups = self.workspace.groups.read();
                Standing::Member(
                    groups
                        .iter()
                        .find(|group| group.id == group_id)
                        .map(|group| group.rights())
                        .unwrap_or_default(),
                )
            }
        }
    }
}
