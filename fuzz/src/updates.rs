//! A run of Yjs updates. Whatever passes inspection must apply, relay, store and load alike.

use anyhow::Result;
use knotwork_sync::NoteDoc;

use crate::{SEPARATOR, parts};

const SERVER: u64 = 1 << 40;

pub fn check(input: &[u8]) -> Result<bool> {
    let (mut doc, mut log) = (NoteDoc::new(SERVER), Vec::new());
    let mut is_accepted = true;
    for update in parts(input) {
        match doc.inspect(update) {
            Ok(incoming) => log.extend(doc.apply(&incoming)?),
            Err(_) => is_accepted = false,
        }
    }
    let text = doc.text();
    assert!(doc.rough_bytes() <= text.len());
    assert_eq!(doc.read().text, text);

    let (mut from_log, mut from_snapshot) = (NoteDoc::new(SERVER), NoteDoc::new(SERVER));
    from_log.restore(log.iter().map(Vec::as_slice))?;
    assert_eq!(from_log.text(), text, "the log holds another text");
    from_snapshot.restore([&doc.encode()[..]])?;
    assert_eq!(from_snapshot.text(), text, "the snapshot holds another text");

    let middle = text.floor_char_boundary(text.len() / 2);
    doc.splice([(middle..text.len(), "end")]);
    assert_eq!(doc.text(), format!("{}end", &text[..middle]), "the server's edit went astray");
    Ok(is_accepted)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let (mut one, mut other) = (NoteDoc::new(1), NoteDoc::new(2));
    let first = one.splice([(0..0, "ab😀c字d")]);
    other.restore([&first[..]])?;
    let edits = [one.splice([(1..2, "x"), (6..6, "é")]), other.splice([(2..6, "yz")])];
    one.restore([&edits[1][..]])?;
    Ok(vec![[&[first][..], &edits].concat().join(SEPARATOR), one.encode()])
}
