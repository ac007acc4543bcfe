//! An editor on a live connection, with no socket between them.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use knotwork_core::live::{Connection, Hangup};
use knotwork_sync::{Client, Event, TEXT_ROOT, new_doc};
use yrs::updates::decoder::Decode;
use yrs::{Doc, GetString, Text, Transact, Update};

use super::{Person, Site, json, text};

pub struct Tab {
    pub client: Client,
    pub connection: Connection,
    pub doc: Doc,
    /// What the server said, other than updates and presence.
    pub heard: Vec<String>,
    pub note: String,
    person: Person,
}

impl Tab {
    pub async fn open(site: &Site, person: &Person, note: &str) -> Self {
        static LAST_CLIENT: AtomicU64 = AtomicU64::new(1);
        let doc = new_doc(LAST_CLIENT.fetch_add(1, Ordering::Relaxed));
        let (client, connection) =
            (Client::new(note.to_owned(), doc.clone()), Connection::new(site.core.clone()));
        let mut tab = Self {
            client,
            connection,
            doc,
            heard: Vec::new(),
            note: note.to_owned(),
            person: person.clone(),
        };
        tab.reconnect(site).await;
        tab.sync().await;
        tab
    }

    pub async fn token(person: &Person, note: &str) -> String {
        let issued = person
            .post(format!("/api/notes/{note}/collab-token"), json!({ "noteSchemaVersion": 1 }))
            .await;
        text(&issued.is("200"), "token")
    }

    /// Loses whatever was in flight.
    pub async fn reconnect(&mut self, site: &Site) {
        self.move_to(site, Connection::new(site.core.clone())).await;
    }

    pub async fn move_to(&mut self, site: &Site, connection: Connection) {
        std::mem::replace(&mut self.connection, connection).close().await;
        self.client.connected(&Self::token(&self.person.at(&site.visitor), &self.note).await);
    }

    pub fn text(&self) -> String {
        self.doc.get_or_insert_text(TEXT_ROOT).get_string(&self.doc.transact())
    }

    /// Edits the local document, and returns the update.
    pub fn edit(&mut self, range: Range<usize>, insert: &str) -> Vec<u8> {
        let (text, mut transaction) =
            (self.doc.get_or_insert_text(TEXT_ROOT), self.doc.transact_mut());
        text.remove_range(&mut transaction, range.start as u32, range.len() as u32);
        text.insert(&mut transaction, range.start as u32, insert);
        let update = transaction.encode_update_v1();
        drop(transaction);
        self.client.edited(&update);
        update
    }

    /// Types at the end, and waits until the server has stored it.
    pub async fn append(&mut self, insert: &str) {
        self.replace(self.text().len()..self.text().len(), insert).await;
    }

    pub async fn replace(&mut self, range: Range<usize>, insert: &str) {
        self.edit(range, insert);
        self.sync().await;
        assert!(self.client.is_saved(), "{:?}", self.heard);
    }

    /// Exchanges frames, committing as it goes, until neither side has more to say.
    pub async fn sync(&mut self) {
        loop {
            self.send().await;
            self.connection.flush().await;
            if self.read().unwrap() == 0 {
                return;
            }
        }
    }

    pub async fn send(&mut self) {
        for frame in self.client.take_outgoing() {
            self.connection.receive(&frame).await.unwrap();
        }
    }

    /// Returns how many frames were waiting.
    pub fn read(&mut self) -> Result<usize, Hangup> {
        let frames = self.connection.outbox().take()?;
        frames.iter().for_each(|frame| self.hear(frame));
        Ok(frames.len())
    }

    /// Listens, without prompting the server to commit.
    pub async fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            let frames =
                tokio::time::timeout(Duration::from_secs(60), self.connection.outbox().next())
                    .await;
            frames.unwrap().unwrap().iter().for_each(|frame| self.hear(frame));
        }
    }

    pub fn hear(&mut self, frame: &[u8]) {
        match self.client.receive(frame).unwrap() {
            Some(Event::Synced(update) | Event::Update(update)) => {
                self.doc.transact_mut().apply_update(Update::decode_v1(update).unwrap()).unwrap();
            }
            Some(Event::PeersChanged) | None => {}
            Some(Event::Closed(reason)) => self.heard.push(reason.to_owned()),
            Some(event) => self.heard.push(format!("{event:?}")),
        }
    }

    /// The last thing that the server has said by now.
    pub fn last_heard(&mut self) -> &str {
        self.read().unwrap();
        self.heard.last().unwrap()
    }
}
