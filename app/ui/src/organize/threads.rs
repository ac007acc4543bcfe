//! Creating, changing and archiving threads, and adding to the Inbox.

use knotwork_model::endpoints::{ChangeThread, CreateThread, PostToThread};
use knotwork_model::id::FolderId;
use knotwork_model::threads::{NewThread, Post, ThreadChange};
use leptos::prelude::*;

use super::{Actions, Place};
use crate::api;

impl Actions {
    pub(super) async fn create_thread(self, place: Place, title: String) -> api::Result<()> {
        let space = place.folder.is_none().then_some(place.space);
        let thread =
            api::send(CreateThread, NewThread { title, parent_id: place.folder_id(), space })
                .await?;
        self.go(thread.id.path());
        self.workspace.put_folder(thread);
        self.revealed.set(Some(place));
        Ok(())
    }

    pub async fn change_thread(self, id: FolderId, change: ThreadChange) -> api::Result<()> {
        api::send(ChangeThread { id }, change).await.map(|thread| self.workspace.put_folder(thread))
    }

    pub async fn set_archived(self, id: FolderId, is_archived: bool) -> api::Result<()> {
        self.change_thread(
            id,
            ThreadChange { archived: Some(is_archived), ..ThreadChange::default() },
        )
        .await
    }

    pub(super) fn archive(self, id: FolderId) {
        self.workspace.perform(async move {
            self.set_archived(id, true).await?;
            let undo = move || self.workspace.perform(self.set_archived(id, false));
            self.workspace.toasts.offer_undo(tr!(threads.was_archived), undo);
            Ok(())
        });
    }

    pub fn capture(self, content: String) {
        self.workspace.perform(async move {
            let id = self.workspace.open_inbox().await?;
            self.workspace.put(api::send(PostToThread { id }, Post { content }).await?);
            self.workspace.toasts.say(tr!(threads.captured));
            Ok(())
        });
    }
}
