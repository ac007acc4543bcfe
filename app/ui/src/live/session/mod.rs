//! Keeps one document connected. It outlives its page for as long as it holds unsaved edits.

mod connecting;
mod keeping;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use keeping::Keeping;
use knotwork_model::endpoints::GetLinks;
use knotwork_model::id::NoteId;
use knotwork_model::time::Timestamp;
use knotwork_sync::{Client, Cursor, Event, TEXT_ROOT, reason};
use leptos::prelude::*;
use leptos::task::spawn_local;
use yrs::updates::decoder::Decode;
use yrs::{Doc, GetString, Transact, Update};

use super::link::Link;
use super::signals::{Signals, Status, show};
use crate::offline::Rescued;
use crate::{api, browser};

thread_local! {
    /// By Yjs client id.
    static SESSIONS: RefCell<BTreeMap<u64, Rc<Session>>> = RefCell::default();
}

pub fn has_unsaved_text() -> bool {
    SESSIONS.with_borrow(|sessions| {
        sessions.values().any(|session| !session.client.borrow().is_saved())
    })
}

/// Puts what the server has not confirmed in the store.
pub fn write_down() {
    all().iter().for_each(|session| session.write_down());
}

/// Gives up on every note, once its text has been downloaded.
pub fn abandon() {
    SESSIONS.take().values().for_each(|session| _ = session.link.take());
}

fn all() -> Vec<Rc<Session>> {
    SESSIONS.with_borrow(|sessions| sessions.values().cloned().collect())
}

pub fn text_of(doc: &Doc) -> String {
    doc.get_or_insert_text(TEXT_ROOT).get_string(&doc.transact())
}

type ApplyUpdate = Rc<dyn Fn(Vec<u8>)>;

pub(super) struct Session {
    note: NoteId,
    doc: Doc,
    client: RefCell<Client>,
    signals: Signals,
    /// `None` once the page has gone.
    editor: RefCell<Option<ApplyUpdate>>,
    link: RefCell<Option<Link>>,
    keeping: Keeping,
    phase: Cell<Phase>,
    may_edit: Cell<bool>,
    storage_failing: Cell<bool>,
    failures: Cell<u32>,
    sent_at: Cell<Timestamp>,
    owed_since: Cell<Option<Timestamp>>,
    timer: Cell<Option<TimeoutHandle>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Each of these holds what to show meanwhile, if there is a better word than "offline".
    Waiting {
        until: Timestamp,
        shown: Option<Status>,
    },
    Connecting {
        shown: Option<Status>,
    },
    Open,
    Ended(Status),
}

impl Session {
    /// With no editor, it only sends what the store holds for the note.
    pub fn start(note: NoteId, doc: Doc, signals: Signals, editor: Option<ApplyUpdate>) {
        let is_needless = editor.is_none()
            && all().iter().any(|other| other.note == note && other.take_on_changes());
        if is_needless {
            return;
        }
        let now = browser::now();
        let session = Rc::new(Self {
            note,
            client: RefCell::new(Client::new(note.to_string(), doc.clone())),
            doc,
            signals,
            keeping: Keeping::new(editor.is_none()),
            editor: RefCell::new(editor),
            link: RefCell::default(),
            phase: Cell::new(Phase::Waiting { until: now, shown: Some(Status::Connecting) }),
            may_edit: Cell::new(false),
            storage_failing: Cell::new(false),
            failures: Cell::new(0),
            sent_at: Cell::new(now),
            owed_since: Cell::new(None),
            timer: Cell::new(None),
        });
        SESSIONS.with_borrow_mut(|sessions| sessions.insert(session.key(), session.clone()));
        session.tick();
    }

    pub fn with(client_id: u64, action: impl FnOnce(&Rc<Self>)) {
        if let Some(session) = SESSIONS.with_borrow(|sessions| sessions.get(&client_id).cloned()) {
            action(&session);
        }
    }

    pub fn edited(self: &Rc<Self>, update: Vec<u8>) {
        self.client.borrow_mut().typed(update);
        self.keeping.is_behind.set(true);
        if self.phase.get() != Phase::Open || self.storage_failing.get() {
            self.write_down();
        }
        self.flush();
    }

    pub fn hurry(self: &Rc<Self>) {
        self.client.borrow_mut().release();
        self.write_down();
        self.flush();
    }

    pub fn set_cursor(self: &Rc<Self>, cursor: Option<Cursor>) {
        self.client.borrow_mut().set_cursor(cursor);
        self.flush();
    }

    pub fn leave(self: &Rc<Self>) {
        self.editor.take();
        self.hurry();
        self.set_cursor(None);
    }

    /// Call when the person has downloaded the text.
    pub fn release_rescued(&self) {
        self.keeping.is_downloaded.set(true);
        self.keeping.rescued.take().inspect(Rescued::release);
    }

    fn key(&self) -> u64 {
        self.doc.client_id().get()
    }

    fn receive(self: &Rc<Self>, frame: &[u8]) {
        self.owed_since.set(None);
        let Ok(event) = self.client.borrow_mut().receive(frame) else { return self.retry(None) };
        match event {
            Some(Event::Granted { editable }) => self.may_edit.set(editable),
            Some(Event::Synced(update)) => {
                self.apply(update);
                self.phase.set(Phase::Open);
                self.failures.set(0);
                show(self.signals.synced, true);
                self.keeping.has_document.set(true);
                self.write_down();
                self.load_links();
            }
            Some(Event::Update(update)) => self.apply(update),
            Some(Event::PeersChanged) => show(self.signals.peers, self.client.borrow().peers()),
            Some(Event::StorageFailing(failing)) => self.storage_failing.set(failing),
            Some(Event::LinksChanged) => self.load_links(),
            Some(Event::Diverged) => self.end(Status::Diverged),
            Some(Event::Closed(reason::NOTE_TOO_LARGE)) => self.end(Status::TooLarge),
            Some(Event::Closed(reason::CLIENT_OUTDATED)) => self.end(Status::Outdated),
            Some(Event::Closed(reason::TOO_MANY_OPEN)) => self.retry(Some(Status::TooManyOpen)),
            Some(Event::Closed(reason::SERVER_FULL)) => self.retry(Some(Status::ServerFull)),
            // Asking for a new token tells lost access from a lost session.
            Some(Event::Closed(_)) => self.retry(None),
            None => {}
        }
        self.flush();
    }

    fn apply(&self, update: &[u8]) {
        self.keeping.is_behind.set(true);
        let editor = self.editor.borrow().clone();
        match editor {
            Some(editor) => editor(update.to_vec()),
            // The document now serves only to send this tab's edits, which need none of these.
            None => {
                _ = Update::decode_v1(update)
                    .map(|update| self.doc.transact_mut().apply_update(update))
            }
        }
    }

    fn load_links(&self) {
        let (id, links) = (self.note, self.signals.links);
        spawn_local(async move {
            if let Ok(loaded) = api::call(GetLinks { id }).await {
                show(links, loaded.links);
            }
        });
    }

    /// Writes what the client has to say, and shows where things stand.
    fn flush(self: &Rc<Self>) {
        let frames = self.client.borrow_mut().take_outgoing();
        if let Some(link) = self.link.borrow().as_ref().filter(|_| !frames.is_empty()) {
            frames.into_iter().for_each(|frame| link.send(frame));
            self.sent_at.set(browser::now());
            self.owed_since.set(self.owed_since.get().or(Some(self.sent_at.get())));
        }

        let is_saved = self.client.borrow().is_saved();
        let status = match self.phase.get() {
            Phase::Ended(status) => status,
            Phase::Waiting { shown, .. } | Phase::Connecting { shown } => {
                shown.unwrap_or(Status::Offline { unsaved: !is_saved })
            }
            Phase::Open => match (self.may_edit.get(), is_saved) {
                (true, true) => Status::Saved,
                (true, false) if self.storage_failing.get() => Status::StorageFailing,
                (true, false) => Status::Saving,
                (false, true) => Status::ReadOnly,
                (false, false) => Status::Refused,
            },
        };
        show(self.signals.status, status);
        show(
            self.signals.editable,
            self.may_edit.get() && self.signals.synced.try_get_untracked() == Some(true),
        );
        if is_saved && self.keeping.has_unsent() {
            self.keeping.is_behind.set(true);
            self.write_down();
        }

        let is_hopeless = matches!(self.phase.get(), Phase::Ended(_)) || status == Status::Refused;
        let is_done = is_saved && !self.keeping.owes_changes.get();
        if self.editor.borrow().is_none()
            && (is_done || is_hopeless)
            && SESSIONS.with_borrow_mut(|sessions| sessions.remove(&self.key())).is_some()
        {
            if status == Status::Refused {
                self.give_up();
            }
            self.keeping
                .rescued
                .take()
                .into_iter()
                .for_each(|rescued| rescued.offer(self.signals.toasts));
        }
    }
}
