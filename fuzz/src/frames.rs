//! A run of protocol frames, as the server and as a tab read them.

use anyhow::Result;
use knotwork_sync::{Client, Frame, Identity, Message, NoteDoc, Roster, new_doc, notice, reason};

use crate::{SEPARATOR, parts};

const NOTE: &str = "note";

pub fn check(input: &[u8]) -> Result<bool> {
    let mut doc = NoteDoc::new(1);
    doc.splice([(0..0, "a 字 😀")]);
    let (mut roster, mut other_server) = (Roster::default(), Roster::default());
    let identity = Identity { id: "id".into(), name: "name".into(), color: "#000".into() };
    let mut tab = Client::new(NOTE.into(), new_doc(2));
    tab.connected("token");

    let mut is_accepted = true;
    for (seat, bytes) in (0..2).cycle().zip(parts(input)) {
        is_accepted &= tab.receive(bytes).is_ok();
        let Ok(frame) = Frame::decode(bytes) else { continue };
        assert_eq!(Frame::address_of(bytes), Ok(frame.address));
        assert_eq!(Frame::decode(&frame.message.encode(frame.address)), Ok(frame));
        match frame.message {
            Message::Step1(state_vector) => is_accepted &= doc.diff(state_vector).is_ok(),
            // What the server relays, every tab and every other server must be able to read.
            Message::Awareness(states) => match roster.announce(seat, &identity, states) {
                Ok(Some(relayed)) => {
                    other_server.mirror(&relayed.update)?;
                    tab.receive(&Message::Awareness(&relayed.update).encode(NOTE))?;
                }
                outcome => is_accepted &= outcome.is_ok(),
            },
            _ => {}
        }
    }
    for seat in 0..2 {
        roster.leave(seat);
    }
    assert_eq!(roster.everyone(), None, "someone stayed after their seat had left");
    Ok(is_accepted)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let mut tab = Client::new(NOTE.into(), new_doc(3));
    tab.connected("token");
    let place = r#"{"item":{"client":1,"clock":2},"tname":"markdown","assoc":0}"#;
    let state = |clock, json: &str| [&[1, 3, clock, json.len() as u8], json.as_bytes()].concat();
    let cursor = format!(r#"{{"cursor":{{"anchor":{place},"head":{{"tname":"markdown"}}}}}}"#);
    let (placed, gone) = (state(2, &cursor), state(3, "null"));
    let messages = [
        Message::Granted { editable: true },
        Message::Step1(&[1, 1, 3]),
        Message::Awareness(&placed),
        Message::Update(&[0, 0]),
        Message::Awareness(&gone),
        Message::Status { stored: false },
        Message::Stateless(notice::STORAGE_FAILING),
        Message::Close(reason::REVOKED),
    ];
    let frames = messages.map(|message| message.encode(NOTE));
    Ok(vec![tab.take_outgoing().join(SEPARATOR), frames.join(SEPARATOR)])
}
