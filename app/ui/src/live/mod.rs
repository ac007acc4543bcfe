//! A note's live connection, as the page and the editor see it.

mod link;
mod session;
mod signals;

use std::rc::Rc;

use knotwork_model::content::Link;
use knotwork_model::id::NoteId;
use knotwork_sync::{Cursor, Peer, new_doc};
use leptos::prelude::*;
use session::Session;
pub use session::{abandon, has_unsaved_text, text_of, write_down};
use signals::Signals;
pub use signals::Status;
use wasm_bindgen::JsValue;
use yrs::Doc;

use crate::browser::on_window;
use crate::components::Toasts;

#[derive(Clone, Copy)]
pub struct LiveNote {
    pub id: NoteId,
    pub status: ReadSignal<Status>,
    /// True once the first sync has been handed to the editor.
    pub synced: ReadSignal<bool>,
    /// Stays true while offline: edits wait, and merge on return.
    pub editable: ReadSignal<bool>,
    pub peers: ReadSignal<Vec<Peer>>,
    /// Where the note's wikilinks lead, for this reader.
    pub links: ReadSignal<Vec<Link>>,
    doc: StoredValue<Doc>,
    signals: Signals,
}

impl LiveNote {
    /// It lasts as long as the calling component, and after that until its edits are saved.
    pub fn new(id: NoteId) -> Self {
        let client_id = if cfg!(feature = "ssr") { 0 } else { new_client_id() };
        let signals = Signals::new(Toasts::get());
        on_cleanup(move || Session::with(client_id, Session::leave));
        // Whatever the person turns to next must find their typing on the server.
        for event in ["focusout", "blur", "beforeunload", "pagehide"] {
            on_window(event, move |_: JsValue| Session::with(client_id, Session::hurry));
        }
        Self {
            id,
            status: signals.status.read_only(),
            synced: signals.synced.read_only(),
            editable: signals.editable.read_only(),
            peers: signals.peers.read_only(),
            links: signals.links.read_only(),
            doc: StoredValue::new(new_doc(client_id)),
            signals,
        }
    }

    pub fn doc(self) -> Doc {
        self.doc.get_value()
    }

    /// Connects. The editor applies each update to `doc`, at a moment of its choosing.
    pub fn on_remote_update(self, apply: impl Fn(Vec<u8>) + 'static) {
        Session::start(self.id, self.doc(), self.signals, Some(Rc::new(apply)));
    }

    pub fn send_update(self, update: Vec<u8>) {
        self.with_session(|session| session.edited(update));
    }

    pub fn send_cursor(self, cursor: Option<Cursor>) {
        self.with_session(|session| session.set_cursor(cursor));
    }

    /// The whole text, which is slow to get for a long note.
    pub fn text(self) -> String {
        text_of(&self.doc())
    }

    /// Call when the person has downloaded text that the server would not take.
    pub fn mark_downloaded(self) {
        self.with_session(|session| session.release_rescued());
    }

    fn with_session(self, action: impl FnOnce(&Rc<Session>)) {
        if let Some(client_id) = self.doc.try_with_value(|doc| doc.client_id().get()) {
            Session::with(client_id, action);
        }
    }
}

/// Sends what the offline store holds for a note, whether or not it is open.
pub fn settle(id: NoteId, toasts: Toasts) {
    Session::start(id, new_doc(new_client_id()), Signals::new(toasts), None);
}

fn new_client_id() -> u64 {
    (js_sys::Math::random() * (1_u64 << 53) as f64) as u64
}
