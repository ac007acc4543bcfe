//! Finding and naming spaces, folders and threads.

use std::collections::BTreeMap;

use knotwork_model::endpoints::OpenInbox;
use knotwork_model::folders::{Folder, Space};
use knotwork_model::id::FolderId;
use leptos::prelude::*;

use super::{Listing, Workspace, spaces};
use crate::api;

impl Workspace {
    pub fn folder(self, id: FolderId) -> Option<Folder> {
        self.folders.read().iter().find(|folder| folder.id == id).cloned()
    }

    /// The folder, then its parent, and so on to the top.
    pub fn ancestry(self, id: Option<FolderId>) -> Vec<Folder> {
        let first = id.and_then(|id| self.folder(id));
        // Two people's moves can cross in this tab's copy until it is refreshed.
        let most = self.folders.read().len();
        std::iter::successors(first, |folder| self.folder(folder.parent_id?)).take(most).collect()
    }

    /// The names from the space down to `folder`.
    pub fn trail(self, space: Space, folder: Option<FolderId>) -> String {
        let folders = self.ancestry(folder);
        let names =
            [self.space_name(space)].into_iter().chain(folders.iter().rev().map(folder_name));
        names.collect::<Vec<_>>().join(" / ")
    }

    /// The folders and threads directly in a listing's place, by name.
    pub fn all_folders_in(self, listing: Listing) -> Vec<Folder> {
        let folders = self.folders.read();
        let inside = folders.iter().filter(|folder| {
            folder.parent_id.map_or(Listing::Top(folder.space), Listing::Folder) == listing
        });
        let sorted: BTreeMap<_, _> = inside
            .map(|folder| {
                ((folder.thread.is_some(), folder.name.to_lowercase(), folder.id), folder)
            })
            .collect();
        sorted.into_values().cloned().collect()
    }

    /// The same without the Inbox and archived threads, which have pages of their own.
    pub fn folders_in(self, listing: Listing) -> Vec<Folder> {
        let mut folders = self.all_folders_in(listing);
        folders.retain(|folder| !folder.is_inbox() && !folder.is_archived());
        folders
    }

    pub fn is_thread(self, id: FolderId) -> bool {
        self.folder(id).is_some_and(|folder| folder.thread.is_some())
    }

    /// `None` until its first use.
    fn inbox(self) -> Option<FolderId> {
        self.folders.read().iter().find(|folder| folder.is_inbox()).map(|inbox| inbox.id)
    }

    pub async fn open_inbox(self) -> api::Result<FolderId> {
        if let Some(id) = untrack(|| self.inbox()) {
            return Ok(id);
        }
        let inbox = api::call(OpenInbox).await?;
        self.put_folder(inbox.clone());
        Ok(inbox.id)
    }

    pub fn put_folder(self, folder: Folder) {
        let mut folders = self.folders.write();
        folders.retain(|other| other.id != folder.id);
        folders.push(folder);
    }

    pub fn spaces(self) -> Vec<Space> {
        spaces(&self.groups.read()).collect()
    }

    pub fn space_name(self, space: Space) -> String {
        match space {
            Space::Personal => tr!(app.sidebar.personal).to_owned(),
            Space::Shared => tr!(app.sidebar.shared).to_owned(),
            Space::Group { group_id } => {
                let groups = self.groups.read();
                groups
                    .iter()
                    .find(|group| group.id == group_id)
                    .map(|group| group.name.clone())
                    .unwrap_or_default()
            }
        }
    }
}

pub fn folder_name(folder: &Folder) -> String {
    if folder.is_inbox() { tr!(threads.inbox).to_owned() } else { folder.name.clone() }
}
