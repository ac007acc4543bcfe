//! The editor's end of the protocol. It knows whether every local edit is stored.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use serde::Serialize;
use yrs::updates::encoder::Encode;
use yrs::{Doc, ReadTxn, Transact};

use crate::document::merged;
use crate::presence::{self, Cursor, Entry, Peer};
use crate::protocol::{Frame, Malformed, Message, notice};

pub struct Client {
    address: String,
    /// Only read here: the editor chooses when remote updates apply.
    doc: Doc,
    link: Link,
    /// Whether there are local edits that no message in `unanswered` holds.
    unsent: bool,
    /// For each message that awaits a status: whether it held local edits.
    unanswered: VecDeque<bool>,
    /// Local edits that wait for the answer to the last one.
    held: Vec<Vec<u8>>,
    cursor: Option<Cursor>,
    presence_clock: u32,
    peers: BTreeMap<u64, Peer>,
    outgoing: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Down,
    /// Edits wait for the step 2 that will carry them all.
    Opening,
    Streaming,
    /// The server refused an edit, and later ones would build on it.
    Refused,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event<'a> {
    Granted {
        editable: bool,
    },
    /// All that the document lacked when the link opened.
    Synced(&'a [u8]),
    Update(&'a [u8]),
    PeersChanged,
    /// The document holds someone else's typing that the server lost and will not take back.
    Diverged,
    StorageFailing(bool),
    /// The note's wikilinks may now lead elsewhere.
    LinksChanged,
    /// The server denied or closed the note, for a [`crate::reason`].
    Closed(&'a str),
}

impl Client {
    pub fn new(note_id: String, doc: Doc) -> Self {
        Self {
            address: note_id,
            doc,
            link: Link::Down,
            unsent: false,
            unanswered: VecDeque::new(),
            held: Vec::new(),
            cursor: None,
            presence_clock: 0,
            peers: BTreeMap::new(),
            outgoing: Vec::new(),
        }
    }

    /// Call when a socket has opened.
    pub fn connected(&mut self, token: &str) {
        self.disconnected();
        self.link = Link::Opening;
        self.send(Message::Token(token));
        self.start_sync();
        self.announce();
    }

    pub fn disconnected(&mut self) {
        self.link = Link::Down;
        self.release();
        self.unsent |= self.unanswered.contains(&true);
        self.unanswered.clear();
        self.peers.clear();
        self.outgoing.clear();
    }

    /// Call with the update of each local transaction.
    pub fn edited(&mut self, update: &[u8]) {
        if self.link == Link::Streaming {
            self.unanswered.push_back(true);
            self.send(Message::Update(update));
        } else {
            self.unsent = true;
        }
    }

    /// Like `edited`. But with nobody else to see them, edits that follow one which is not yet
    /// stored wait for its answer and go as one message, which spares both ends most of the work.
    pub fn typed(&mut self, update: Vec<u8>) {
        self.held.push(update);
        self.release_if_due();
    }

    /// Sends the edits that `typed` holds back.
    pub fn release(&mut self) {
        let held = mem::take(&mut self.held);
        match merged(&held) {
            Some(update) => self.edited(&update),
            None => held.iter().for_each(|update| self.edited(update)),
        }
    }

    pub fn set_cursor(&mut self, cursor: Option<Cursor>) {
        if self.cursor != cursor {
            self.cursor = cursor;
            self.announce();
        }
    }

    /// Renews this tab's presence. The server echoes it, which shows that the link is alive.
    pub fn announce(&mut self) {
        #[derive(Serialize)]
        struct State<'a> {
            cursor: &'a Option<Cursor>,
        }
        // The cursor may be tied to one of them.
        self.release();
        self.presence_clock += 1;
        let json = serde_json::to_string(&State { cursor: &self.cursor }).unwrap_or_default();
        let entry = Entry { client: self.client_id(), clock: self.presence_clock, json: &json };
        if let Some(update) = presence::encode([entry]) {
            self.send(Message::Awareness(&update));
        }
    }

    pub fn receive<'a>(&mut self, frame: &'a [u8]) -> Result<Option<Event<'a>>, Malformed> {
        let event = match Frame::decode(frame)?.message {
            Message::Granted { editable } => {
                if editable && self.link == Link::Refused {
                    self.start_sync();
                }
                Some(Event::Granted { editable })
            }
            Message::Step1(state_vector) => {
                self.release();
                let update = crate::document::diff(&self.doc, state_vector)?;
                self.send(Message::Step2(&update));
                self.unanswered.push_back(mem::take(&mut self.unsent));
                self.link = Link::Streaming;
                None
            }
            Message::Step2(update) => Some(Event::Synced(update)),
            Message::Update(update) => Some(Event::Update(update)),
            Message::Status { stored } => self.answered(stored),
            Message::Awareness(update) => self.update_peers(update)?.then_some(Event::PeersChanged),
            Message::Stateless(notice::STORAGE_FAILING) => Some(Event::StorageFailing(true)),
            Message::Stateless(notice::STORAGE_RECOVERED) => Some(Event::StorageFailing(false)),
            Message::Stateless(notice::LINKS_CHANGED) => Some(Event::LinksChanged),
            Message::Denied(reason) | Message::Close(reason) => {
                self.disconnected();
                Some(Event::Closed(reason))
            }
            _ => None,
        };
        self.release_if_due();
        Ok(event)
    }

    /// The frames to write to the socket, in order.
    pub fn take_outgoing(&mut self) -> Vec<Vec<u8>> {
        mem::take(&mut self.outgoing)
    }

    /// Whether the server has confirmed that every local edit is on disk.
    pub fn is_saved(&self) -> bool {
        !self.unsent && self.held.is_empty() && !self.unanswered.contains(&true)
    }

    pub fn peers(&self) -> Vec<Peer> {
        self.peers.values().cloned().collect()
    }

    fn release_if_due(&mut self) {
        if self.link != Link::Streaming
            || !self.peers.is_empty()
            || !self.unanswered.contains(&true)
        {
            self.release();
        }
    }

    fn answered(&mut self, stored: bool) -> Option<Event<'static>> {
        let held_edits = self.unanswered.pop_front()?;
        if stored {
            return None;
        }
        self.unsent |= held_edits;
        self.link = Link::Refused;
        self.is_saved().then_some(Event::Diverged)
    }

    /// Returns whether anything changed.
    fn update_peers(&mut self, update: &[u8]) -> Result<bool, Malformed> {
        let own_id = self.client_id();
        let mut changed = false;
        for entry in presence::decode(update)?.iter().filter(|entry| entry.client != own_id) {
            let peer = Peer::read(entry);
            changed |= self.peers.remove(&entry.client) != peer;
            self.peers.extend(peer.map(|peer| (entry.client, peer)));
        }
        Ok(changed)
    }

    fn start_sync(&mut self) {
        let state_vector = self.doc.transact().state_vector().encode_v1();
        self.send(Message::Step1(&state_vector));
    }

    fn send(&mut self, message: Message) {
        if self.link != Link::Down {
            self.outgoing.push(message.encode(&self.address));
        }
    }

    fn client_id(&self) -> u64 {
        self.doc.client_id().get()
    }
}
