//! What a session shows to its page.

use knotwork_model::content;
use knotwork_sync::Peer;
use leptos::prelude::*;

use crate::components::Toasts;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Connecting,
    /// The server has confirmed that every edit is on disk.
    Saved,
    Saving,
    ReadOnly,
    Offline {
        unsaved: bool,
    },
    StorageFailing,
    SignedOut,
    /// The person has too many notes open. Like the next, it is tried again.
    TooManyOpen,
    ServerFull,
    /// The server will not take edits that this tab holds.
    Refused,
    TooLarge,
    Gone {
        unsaved: bool,
    },
    Outdated,
    /// The site has gone back to a backup since this tab loaded the note.
    Restored,
    /// The tab shows typing that the server lost. Open the note again.
    Diverged,
}

#[derive(Clone, Copy)]
pub(super) struct Signals {
    pub status: RwSignal<Status>,
    pub synced: RwSignal<bool>,
    pub editable: RwSignal<bool>,
    pub peers: RwSignal<Vec<Peer>>,
    pub links: RwSignal<Vec<content::Link>>,
    pub toasts: Toasts,
}

impl Signals {
    pub fn new(toasts: Toasts) -> Self {
        let (synced, editable) = (RwSignal::new(false), RwSignal::new(false));
        let (peers, links) = (RwSignal::default(), RwSignal::default());
        Self { status: RwSignal::new(Status::Connecting), synced, editable, peers, links, toasts }
    }
}

/// The signal is gone once its page is.
pub fn show<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|shown| *shown != value) == Some(true) {
        signal.set(value);
    }
}
