//! When the editor's end sends its typing, and when it holds it back.

#![expect(clippy::unwrap_used)]

use knotwork_sync::{Client, Frame, Identity, Message, NoteDoc, Roster, TEXT_ROOT, new_doc};
use yrs::{Doc, Text, Transact};

/// A synced client, and the server's copy of its note.
struct Link {
    client: Client,
    doc: Doc,
    stored: NoteDoc,
}

impl Link {
    fn open() -> Self {
        let doc = new_doc(1);
        let client = Client::new("n".into(), doc.clone());
        let mut link = Self { client, doc, stored: NoteDoc::new(2) };
        link.sync();
        link
    }

    fn sync(&mut self) {
        self.client.connected("token");
        self.hear(Message::Step1(&self.stored.state_vector()));
        self.deliver();
        self.hear(Message::Status { stored: true });
    }

    fn hear(&mut self, message: Message) {
        self.client.receive(&message.encode("n")).unwrap();
    }

    /// Deletes from the end, and then adds to it.
    fn key(&mut self, deleted: u32, added: &str) {
        let text = self.doc.get_or_insert_text(TEXT_ROOT);
        let mut transaction = self.doc.transact_mut();
        let end = text.len(&transaction) - deleted;
        text.remove_range(&mut transaction, end, deleted);
        text.insert(&mut transaction, end, added);
        self.client.typed(transaction.encode_update_v1());
    }

    /// Returns how many updates there were.
    fn deliver(&mut self) -> usize {
        let mut count = 0;
        for frame in self.client.take_outgoing() {
            if let Message::Update(update) | Message::Step2(update) =
                Frame::decode(&frame).unwrap().message
            {
                let incoming = self.stored.inspect(update).unwrap();
                self.stored.apply(&incoming).unwrap();
                count += 1;
            }
        }
        count
    }
}

#[test]
fn a_lone_typists_keys_go_together_once_the_first_is_stored() {
    let mut link = Link::open();
    for (deleted, added) in [(0, "a"), (0, "に"), (3, "😀"), (0, "bc"), (1, "")] {
        link.key(deleted, added);
    }
    assert_eq!((link.deliver(), link.stored.text()), (1, "a".into()));
    link.hear(Message::Status { stored: true });
    assert_eq!((link.deliver(), link.stored.text()), (1, "a😀b".into()));
    assert!(!link.client.is_saved());
    link.hear(Message::Status { stored: true });
    assert!(link.client.is_saved());
}

#[test]
fn in_company_each_key_goes_at_once() {
    let (mut link, mut other) = (Link::open(), Client::new("n".into(), new_doc(3)));
    link.key(0, "a");
    link.key(0, "b");
    other.connected("token");
    let greeting = other.take_outgoing().pop().unwrap();
    let Message::Awareness(state) = Frame::decode(&greeting).unwrap().message else { panic!() };
    let identity = Identity { id: "3".into(), name: "reader".into(), color: "#000000".into() };
    let arrival = Roster::default().announce(0, &identity, state).unwrap().unwrap().update;
    link.hear(Message::Awareness(&arrival));
    link.key(0, "c");
    assert_eq!((link.deliver(), link.stored.text()), (3, "abc".into()));
}

#[test]
fn keys_that_were_held_survive_a_lost_link() {
    let mut link = Link::open();
    link.key(0, "a");
    link.key(0, "b");
    link.client.disconnected();
    assert!(!link.client.is_saved());
    link.sync();
    assert_eq!((link.client.is_saved(), link.stored.text()), (true, "ab".into()));
}
