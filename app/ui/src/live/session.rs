//! Keeps one document connected. It outlives its page for as long as it holds unsaved edits.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use js_sys::Uint8Array;
use knotwork_model::content::Link;
use knotwork_model::endpoints::{GetLinks, IssueCollabToken};
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::notes::CollabTokenRequest;
use knotwork_model::permissions::Role;
use knotwork_model::time::{SECOND, Timestamp};
use knotwork_sync::{Client, Cursor, Event, NOTE_SCHEMA_VERSION, Peer, TEXT_ROOT, reason};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::{BinaryType, MessageEvent, WebSocket};
use yrs::updates::decoder::Decode;
use yrs::{Doc, GetString, Transact, Update};

use crate::api;
use crate::browser::{self, Listener, listen};
use crate::components::Toasts;

const HEARTBEAT: Duration = Duration::from_secs(10);
/// How long the server may stay silent when it owes an answer. It doubles after each time that
/// it runs out, so that a long note still gets through on a slow link.
const PATIENCE: Duration = Duration::from_secs(10);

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
    /// The server will not take edits that this tab holds.
    Refused,
    TooLarge,
    Gone {
        unsaved: bool,
    },
    Outdated,
    /// The tab shows typing that the server lost. Open the note again.
    Diverged,
}

#[derive(Clone, Copy)]
pub(super) struct Signals {
    pub status: RwSignal<Status>,
    pub synced: RwSignal<bool>,
    pub editable: RwSignal<bool>,
    pub peers: RwSignal<Vec<Peer>>,
    pub links: RwSignal<Vec<Link>>,
    toasts: Toasts,
}

impl Signals {
    pub fn new(toasts: Toasts) -> Self {
        let (synced, editable) = (RwSignal::new(false), RwSignal::new(false));
        let (peers, links) = (RwSignal::default(), RwSignal::default());
        Self { status: RwSignal::new(Status::Connecting), synced, editable, peers, links, toasts }
    }
}

thread_local! {
    /// By Yjs client id.
    static SESSIONS: RefCell<BTreeMap<u64, Rc<Session>>> = RefCell::default();
}

pub fn has_unsaved_text() -> bool {
    SESSIONS.with_borrow(|sessions| {
        sessions.values().any(|session| !session.client.borrow().is_saved())
    })
}

pub(super) fn text_of(doc: &Doc) -> String {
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
    socket: RefCell<Option<Socket>>,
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

struct Socket {
    inner: WebSocket,
    _listeners: [Listener; 3],
}

impl Drop for Socket {
    fn drop(&mut self) {
        // It fails only for a bad close code.
        _ = self.inner.close();
    }
}

impl Session {
    pub fn start(note: NoteId, doc: Doc, signals: Signals, editor: ApplyUpdate) {
        let now = browser::now();
        let session = Rc::new(Self {
            note,
            client: RefCell::new(Client::new(note.to_string(), doc.clone())),
            doc,
            signals,
            editor: RefCell::new(Some(editor)),
            socket: RefCell::default(),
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

    pub fn edited(self: &Rc<Self>, update: &[u8]) {
        self.client.borrow_mut().typed(update);
        self.flush();
    }

    pub fn hurry(self: &Rc<Self>) {
        self.client.borrow_mut().release();
        self.flush();
    }

    pub fn set_cursor(self: &Rc<Self>, cursor: Option<Cursor>) {
        self.client.borrow_mut().set_cursor(cursor);
        self.flush();
    }

    pub fn leave(self: &Rc<Self>) {
        self.editor.take();
        self.client.borrow_mut().release();
        self.set_cursor(None);
    }

    fn key(&self) -> u64 {
        self.doc.client_id().get()
    }

    fn tick(self: &Rc<Self>) {
        let now = browser::now();
        let patience = PATIENCE * 2_u32.pow(self.failures.get().min(3));
        match self.phase.get() {
            Phase::Waiting { until, shown } if until <= now => {
                self.phase.set(Phase::Connecting { shown });
                spawn_local(self.clone().connect());
            }
            _ if self.owed_since.get().is_some_and(|since| now.since(since) > patience) => {
                self.retry(None)
            }
            Phase::Open if now.since(self.sent_at.get()) > HEARTBEAT => {
                self.client.borrow_mut().announce();
                self.flush();
            }
            _ => {}
        }
        self.tick_later();
    }

    /// An open link needs little watching, and each tick takes time from typing.
    fn tick_later(&self) {
        let (key, is_open) = (self.key(), self.phase.get() == Phase::Open);
        let pause = if is_open { 2 * SECOND } else { SECOND / 2 };
        let timer = set_timeout_with_handle(move || Self::with(key, Self::tick), pause);
        self.timer.replace(timer.ok()).inspect(TimeoutHandle::clear);
    }

    async fn connect(self: Rc<Self>) {
        let request = CollabTokenRequest { note_schema_version: Some(NOTE_SCHEMA_VERSION) };
        let token = match api::send(IssueCollabToken { id: self.note }, request).await {
            Ok(issued) if issued.role == Role::None => {
                let unsaved = !self.client.borrow().is_saved();
                return self.end(Status::Gone { unsaved });
            }
            Ok(issued) => issued.token,
            Err(refusal) => {
                return self.retry(
                    (refusal.error.code == Code::Unauthorized).then_some(Status::SignedOut),
                );
            }
        };
        let url = format!("{}/collab", browser::origin().replacen("http", "ws", 1));
        let Ok(inner) = WebSocket::new(&url) else { return self.retry(None) };
        inner.set_binary_type(BinaryType::Arraybuffer);
        let key = self.key();
        let opened = move |session: &Rc<Self>| {
            session.client.borrow_mut().connected(&token);
            session.flush();
        };
        let _listeners = [
            listen(&inner, "open", move |_: JsValue| Self::with(key, &opened)),
            listen(&inner, "close", move |_: JsValue| {
                Self::with(key, |session| session.retry(None))
            }),
            listen(&inner, "message", move |event: MessageEvent| {
                Self::with(key, |session| {
                    session.receive(&Uint8Array::new(&event.data()).to_vec())
                });
            }),
        ];
        self.owed_since.set(Some(browser::now()));
        self.socket.replace(Some(Socket { inner, _listeners }));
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
                self.load_links();
            }
            Some(Event::Update(update)) => self.apply(update),
            Some(Event::PeersChanged) => show(self.signals.peers, self.client.borrow().peers()),
            Some(Event::StorageFailing(failing)) => self.storage_failing.set(failing),
            Some(Event::LinksChanged) => self.load_links(),
            Some(Event::Diverged) => self.end(Status::Diverged),
            Some(Event::Closed(reason::NOTE_TOO_LARGE)) => self.end(Status::TooLarge),
            Some(Event::Closed(reason::CLIENT_OUTDATED)) => self.end(Status::Outdated),
            // Asking for a new token tells lost access from a lost session.
            Some(Event::Closed(_)) => self.retry(None),
            None => {}
        }
        self.flush();
    }

    fn apply(&self, update: &[u8]) {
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

    fn retry(self: &Rc<Self>, shown: Option<Status>) {
        let failures = self.failures.replace(self.failures.get() + 1);
        let pause = (SECOND / 2 * failures).min(5 * SECOND);
        self.hang_up(Phase::Waiting { until: browser::now() + pause, shown });
    }

    fn end(self: &Rc<Self>, status: Status) {
        self.may_edit.set(false);
        self.hang_up(Phase::Ended(status));
    }

    fn hang_up(self: &Rc<Self>, phase: Phase) {
        self.socket.take();
        self.client.borrow_mut().disconnected();
        self.phase.set(phase);
        self.owed_since.set(None);
        self.storage_failing.set(false);
        show(self.signals.peers, Vec::new());
        self.tick_later();
        self.flush();
    }

    /// Writes what the client has to say, and shows where things stand.
    fn flush(self: &Rc<Self>) {
        let frames = self.client.borrow_mut().take_outgoing();
        if let Some(socket) = self.socket.borrow().as_ref().filter(|_| !frames.is_empty()) {
            // A failed write is followed by a close event, and the next sync repeats it.
            frames.iter().for_each(|frame| _ = socket.inner.send_with_u8_array(frame));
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

        let is_hopeless = matches!(self.phase.get(), Phase::Ended(_)) || status == Status::Refused;
        if self.editor.borrow().is_none() && (is_saved || is_hopeless) {
            let removed = SESSIONS.with_borrow_mut(|sessions| sessions.remove(&self.key()));
            if removed.is_some() && !is_saved {
                let text = text_of(&self.doc);
                let download = move || browser::download("unsaved.md", &text);
                self.signals.toasts.insist(
                    tr!(app.live.left_unsaved),
                    tr!(app.live.download),
                    download,
                );
            }
        }
    }
}

/// The signal is gone once its page is.
fn show<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|shown| *shown != value) == Some(true) {
        signal.set(value);
    }
}
