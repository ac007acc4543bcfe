//! Text that the server does not have. It is offered as a download before anything clears it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use knotwork_model::endpoints::LogOut;
use knotwork_model::id::NoteId;
use yrs::updates::decoder::Decode;
use yrs::{Transact, Update};

use super::{Journal, database};
use crate::components::Toasts;
use crate::workspace::Workspace;
use crate::{api, browser, live};

const PREFIX: &str = "rescued/";

/// It stays in the store, and is offered at each start, until it has been downloaded.
#[derive(Clone)]
pub struct Rescued {
    key: String,
    text: String,
}

impl Rescued {
    pub fn keep(note: NoteId, text: String) -> Self {
        let key = format!(
            "{PREFIX}{note}/{}",
            BuildHasherDefault::<DefaultHasher>::new().hash_one(&text)
        );
        database::write(&[], &[(key.clone(), text.as_bytes())]);
        Self { key, text }
    }

    pub fn offer(self, toasts: Toasts) {
        toasts.insist(tr!(app.live.left_unsaved), tr!(app.live.download), move || {
            browser::download("unsaved.md", &self.text);
            self.release();
        });
    }

    pub fn release(&self) {
        database::write(std::slice::from_ref(&self.key), &[]);
    }

    pub(super) async fn all() -> Vec<Self> {
        let records = database::records(PREFIX).await.into_iter();
        records
            .map(|(key, bytes)| Self { key, text: String::from_utf8_lossy_owned(bytes) })
            .collect()
    }
}

/// Ends the session and empties the store. If that would lose text, it offers the text first.
pub fn sign_out(workspace: Workspace) {
    let leave = async || {
        api::call(LogOut).await?;
        database::clear().await;
        browser::load_page("/login");
        Ok(())
    };
    live::write_down();
    workspace.perform(async move {
        let mut texts =
            Vec::from_iter(Rescued::all().await.into_iter().map(|rescued| rescued.text));
        for note in super::unsettled().await {
            texts.push(kept_text(note).await);
        }
        texts.retain(|text| !text.is_empty());
        if texts.is_empty() {
            // Where the browser refuses storage, only the open notes know.
            if !live::has_unsaved_text() {
                return leave().await;
            }
            workspace.toasts.error(tr!(app.sidebar.still_saving));
            return Ok(());
        }
        workspace.toasts.insist(
            tr!(offline.unsent_on_sign_out),
            tr!(offline.download_and_sign_out),
            move || {
                browser::download("unsaved.md", &texts.join("\n\n---\n\n"));
                live::abandon();
                workspace.perform(leave());
            },
        );
        Ok(())
    });
}

async fn kept_text(note: NoteId) -> String {
    let doc = knotwork_sync::new_doc(0);
    for update in
        Journal::load(note).await.1.updates.iter().flat_map(|update| Update::decode_v1(update))
    {
        _ = doc.transact_mut().apply_update(update);
    }
    live::text_of(&doc)
}
