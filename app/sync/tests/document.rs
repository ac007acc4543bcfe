//! The note document against well-formed, corrupt and hostile updates.

#![expect(clippy::unwrap_used)]

use fastrand::Rng;
use knotwork_sync::{BadUpdate, NoteDoc, TEXT_ROOT, new_doc, section_anchor};
use yrs::updates::decoder::Decode;
use yrs::{Map, Text, Transact, TransactionMut, Update, WriteTxn};

fn receive(doc: &mut NoteDoc, update: &[u8]) -> Result<Option<Vec<u8>>, BadUpdate> {
    let incoming = doc.inspect(update)?;
    doc.apply(&incoming)
}

fn reloaded(doc: &mut NoteDoc) -> String {
    let mut copy = NoteDoc::new(99);
    copy.restore([&*doc.encode()]).unwrap();
    copy.text()
}

/// One letter with any id and neighbours, each a client and a clock below 128.
fn forged(id: [u8; 2], neighbours: [Option<[u8; 2]>; 2], letter: u8) -> Vec<u8> {
    let [left, right] = neighbours;
    let mut update =
        vec![1, 1, id[0], id[1], 4 | left.map_or(0, |_| 0x80) | right.map_or(0, |_| 0x40)];
    update.extend(neighbours.into_iter().flatten().flatten());
    if neighbours == [None; 2] {
        update.extend(b"\x01\x08markdown");
    }
    [update, vec![1, letter, 0]].concat()
}

/// Makes up to three random splices, in the document and in a plain string.
fn edit(rng: &mut Rng, doc: &mut NoteDoc) -> Vec<u8> {
    let mut text = doc.text();
    let count = rng.usize(1..4) * 2;
    let mut ends: Vec<_> =
        (0..count).map(|_| text.floor_char_boundary(rng.usize(..=text.len()))).collect();
    ends.sort_unstable();
    let splices: Vec<_> = ends
        .chunks(2)
        .map(|pair| (pair[0]..pair[1], rng.choice(["", "é", "😀字", "plain words\n"]).unwrap()))
        .collect();
    for (range, insert) in splices.iter().rev() {
        text.replace_range(range.clone(), insert);
    }
    let foreseen = doc.read().spliced(splices.clone(), doc.next_id());
    let update = doc.splice(splices);
    assert_eq!((&doc.text(), &foreseen.text), (&text, &text));
    let offsets = || text.char_indices().map(|(offset, _)| offset);
    assert_eq!(foreseen.ids_at(offsets()), doc.read().ids_at(offsets()));
    update
}

/// Three replicas after concurrent edits and partial exchanges.
fn replicas(rng: &mut Rng) -> [NoteDoc; 3] {
    let mut docs = [1, 2, 3].map(NoteDoc::new);
    for _ in 0..30 {
        let (from, to) = (rng.usize(..3), rng.usize(..3));
        edit(rng, &mut docs[from]);
        let known = docs[to].state_vector();
        let update = docs[from].diff(&known).unwrap();
        receive(&mut docs[to], &update).unwrap();
    }
    docs
}

#[test]
fn every_honest_update_passes_and_replicas_converge() {
    for seed in 0..100 {
        let mut docs = replicas(&mut Rng::with_seed(seed));
        let states = docs.each_mut().map(NoteDoc::encode);
        for doc in &mut docs {
            for state in &states {
                receive(doc, state).unwrap();
                let again = doc.inspect(state).unwrap();
                assert!(!doc.lacks(&again), "seed {seed}");
                assert_eq!(receive(doc, state), Ok(None), "seed {seed}");
            }
        }
        let texts = docs.each_mut().map(NoteDoc::text);
        assert!(texts.iter().all(|text| *text == texts[0]), "seed {seed}");
    }
}

#[test]
fn keystrokes_read_alike_however_long_the_server_leaves_them_unread() {
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let (mut server, mut log, mut relayed) =
            (NoteDoc::new(9), Vec::<Vec<u8>>::new(), Vec::new());
        let mut typists = [1, 2, 3].map(|client| (NoteDoc::new(client), 0));
        let [moves, deletes] = [(); 2].map(|()| rng.choice([2, 20, 1000]).unwrap());
        for _ in 0..300 {
            let (doc, caret) = &mut typists[rng.usize(..3)];
            if rng.usize(..10) == 0 {
                doc.restore(log.iter().map(Vec::as_slice)).unwrap();
            }
            let text = doc.text();
            let place = if rng.usize(..moves) == 0 { rng.usize(..=text.len()) } else { *caret };
            let start = text.floor_char_boundary(place);
            let end = text.ceil_char_boundary(start + usize::from(rng.usize(..deletes) == 0));
            let key = rng.choice(["a", "b", "é", "字", "😀"]).unwrap();
            let update = doc.splice([(start..end, key)]);
            *caret = start + key.len();
            relayed.extend(receive(&mut server, &update).unwrap());
            log.push(update);
        }
        let found = server.read();
        let offsets = || found.text.char_indices().map(|(offset, _)| offset);
        for updates in [log, relayed] {
            let mut one_by_one = NoteDoc::new(8);
            one_by_one.restore(updates.iter().map(Vec::as_slice)).unwrap();
            let expected = one_by_one.read();
            assert_eq!(found.text, expected.text, "seed {seed}");
            assert_eq!(found.ids_at(offsets()), expected.ids_at(offsets()), "seed {seed}");
        }
    }
}

#[test]
fn a_corrupt_update_is_refused_or_leaves_a_document_that_reloads() {
    let mut rng = Rng::with_seed(1);
    let [mut base, mut other, _] = replicas(&mut rng);
    let (state, update) = (base.encode(), other.encode());
    let mut refused = 0;
    for _ in 0..3000 {
        let mut corrupt = update.clone();
        let index = rng.usize(..corrupt.len());
        corrupt[index] = if rng.bool() { rng.u8(..) } else { rng.u8(..8) };
        let mut doc = NoteDoc::new(9);
        doc.restore([&*state]).unwrap();
        if receive(&mut doc, &corrupt).is_err() {
            refused += 1;
            assert_eq!(doc.text(), base.text());
        }
        assert_eq!(reloaded(&mut doc), doc.text());
    }
    assert!(refused > 0);
}

#[test]
fn neighbours_that_were_never_side_by_side_are_refused() {
    let mut doc = NoteDoc::new(1);
    doc.splice([(0..0, "abcd")]);
    doc.splice([(1..3, "")]);
    let mut between = |left: u8, right: u8| {
        doc.inspect(&forged([2, 0], [Some([1, left]), Some([1, right])], b'x')).err()
    };
    assert_eq!(between(1, 2), None);
    for (left, right) in [(2, 1), (1, 1), (0, 2), (0, 3), (3, 0)] {
        assert_eq!(between(left, right), Some(BadUpdate::Misplaced), "{left} and {right}");
    }
}

#[test]
fn whatever_forged_pieces_pass_read_alike_in_any_order() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (mut doc, mut ids, mut log) = (NoteDoc::new(9), vec![None::<[u8; 2]>], Vec::new());
        for letter in (b'0'..=b'z').cycle().take(120) {
            let client = rng.u8(1..5);
            let id = [client, ids.iter().flatten().filter(|[by, _]| *by == client).count() as u8];
            let update = forged(id, [(); 2].map(|()| ids[rng.usize(..ids.len())]), letter);
            if receive(&mut doc, &update).is_ok() {
                ids.push(Some(id));
                log.push(update);
            }
        }
        assert!((2..120).contains(&log.len()), "seed {seed}");
        assert_eq!(reloaded(&mut doc), doc.text(), "seed {seed}");

        let mut other = NoteDoc::new(8);
        rng.shuffle(&mut log);
        for _ in 0..log.len() {
            log.retain(|update| receive(&mut other, update).is_err());
        }
        assert_eq!(other.text(), doc.text(), "seed {seed}");
    }
}

#[test]
fn truncated_and_early_updates_are_refused() {
    let mut author = NoteDoc::new(1);
    let first = author.splice([(0..0, "one")]);
    let second = author.splice([(3..3, " two")]);
    let deletion = author.splice([(0..1, "")]);
    let mut doc = NoteDoc::new(2);
    for length in 0..first.len() {
        assert_eq!(doc.inspect(&first[..length]).err(), Some(BadUpdate::Malformed));
    }
    assert_eq!(doc.inspect(&second).err(), Some(BadUpdate::OutOfOrder));
    assert_eq!(doc.inspect(&deletion).err(), Some(BadUpdate::OutOfOrder));
}

#[test]
fn only_plain_text_in_the_one_root_is_accepted() {
    let check = |write: fn(&mut TransactionMut)| {
        let doc = new_doc(1);
        let mut transaction = doc.transact_mut();
        write(&mut transaction);
        let update = transaction.encode_update_v1();
        assert_eq!(NoteDoc::new(2).inspect(&update).err(), Some(BadUpdate::NotText));
    };
    check(|txn| txn.get_or_insert_text("other").push(txn, "text"));
    check(|txn| _ = txn.get_or_insert_map("map").insert(txn, "key", "value"));
    check(|txn| _ = txn.get_or_insert_text(TEXT_ROOT).insert_embed(txn, 0, vec![1_u8]));
    check(|txn| {
        let bold = [("bold".into(), true.into())].into();
        txn.get_or_insert_text(TEXT_ROOT).insert_with_attributes(txn, 0, "text", bold);
    });
}

#[test]
fn a_split_surrogate_pair_leaves_a_note_that_can_be_emptied() {
    let mut doc = NoteDoc::new(1);
    doc.splice([(0..0, "😀")]);
    let delete_first_half = [0, 1, 1, 1, 0, 1];
    receive(&mut doc, &delete_first_half).unwrap();
    assert_eq!(doc.text(), "\u{fffd}");

    doc.splice([(0..3, "")]);
    assert_eq!((doc.text().as_str(), doc.rough_bytes()), ("", 0));
}

#[test]
fn a_section_id_follows_its_character() {
    let mut doc = NoteDoc::new(0xabc);
    doc.splice([(0..0, "😀\n# One\n字\n# Two\n")]);
    let section_ids = |doc: &mut NoteDoc| {
        let reading = doc.read();
        let ids = reading.ids_at(reading.text.match_indices('#').map(|(offset, _)| offset));
        ids.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(section_ids(&mut doc), ["abc-3", "abc-b"]);

    doc.splice([(0..4, "é and more"), (7..10, "Uno")]);
    assert_eq!(section_ids(&mut doc), ["abc-3", "abc-b"]);

    let replica = new_doc(2);
    replica.transact_mut().apply_update(Update::decode_v1(&doc.encode()).unwrap()).unwrap();
    let found = section_anchor("abc-b").unwrap().get_offset(&replica.transact()).unwrap();
    assert_eq!(Some(found.index as usize), doc.text().rfind('#'));
}
