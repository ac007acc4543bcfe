//! Keystrokes that the server has accepted and has not yet given to yrs.
//!
//! A transaction for each keystroke costs more than relaying it. Here it is usually one more
//! character on the end of a string.

use yrs::ClientID;
use yrs::encoding::write::Write;

use crate::pieces::Piece;

/// Each keystroke looks through them for its author's last.
const MAX_INSERTIONS: usize = 64;

/// One piece with its text.
#[derive(Clone, Copy)]
pub(crate) struct Insertion<Text> {
    pub client: ClientID,
    pub piece: Piece,
    pub text: Text,
}

/// In an order in which each comes after those that it builds on.
#[derive(Default)]
pub(crate) struct Typing(Vec<Insertion<String>>);

impl<Text: AsRef<str>> Insertion<Text> {
    pub fn update(&self) -> Vec<u8> {
        const MAX_FRAMING_BYTES: usize = 64;
        let (text, [authors, pieces, deletions]) = (self.text.as_ref(), [1, 1, 0]);
        let mut update = Vec::with_capacity(MAX_FRAMING_BYTES + text.len());
        update.extend([authors, pieces]);
        update.write_var(self.client.get());
        update.write_var(self.piece.start);
        self.piece.write(text, &mut update);
        update.push(deletions);
        update
    }
}

impl Typing {
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_INSERTIONS
    }

    pub fn push(&mut self, Insertion { client, piece, text }: Insertion<&str>) {
        match self.0.iter_mut().rfind(|earlier| earlier.client == client) {
            Some(last) if piece.continues(client, last.piece) => {
                last.piece.end = piece.end;
                last.text.push_str(text);
            }
            _ => self.0.push(Insertion { client, piece, text: text.to_owned() }),
        }
    }

    pub fn take_updates(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.0).iter().map(Insertion::update).collect()
    }
}
