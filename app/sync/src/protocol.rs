//! Frames of the Hocuspocus protocol: an address, a message type and a payload.

use yrs::ClientID;
use yrs::encoding::read::{Cursor, Read};
use yrs::encoding::write::Write;

/// A keep-alive that has no address, and its answer.
pub const PING: &[u8] = &[9];
pub const PONG: &[u8] = &[10];

/// Why an address was denied or closed.
pub mod reason {
    pub const FORBIDDEN: &str = "forbidden";
    pub const NOTE_DELETING: &str = "note-deleting";
    pub const INVALID_TOKEN: &str = "invalid-token";
    pub const SERVER_ERROR: &str = "server-error";
    pub const CLIENT_OUTDATED: &str = "client-outdated";
    pub const REVOKED: &str = "knotebook:revoked";
    pub const NOTE_DELETED: &str = "knotebook:note-deleted";
    pub const NOTE_TOO_LARGE: &str = "knotebook:note-too-large";
    pub const TOO_MANY_OPEN: &str = "knotwork:too-many-open";
    pub const SERVER_FULL: &str = "knotwork:server-full";
    pub const CLIENT_CLOSED: &str = "provider_initiated";
    pub const BAD_MESSAGE: &str = "Reset Connection";
}

/// Stateless messages from the server.
pub mod notice {
    pub const STORAGE_FAILING: &str = "knotwork:storage-failing";
    pub const STORAGE_RECOVERED: &str = "knotwork:storage-recovered";
    pub const LINKS_CHANGED: &str = "knotwork:links-changed";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The note id, perhaps followed by NUL and a session id.
    pub address: &'a str,
    pub message: Message<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message<'a> {
    /// "This is what I have": a state vector.
    Step1(&'a [u8]),
    /// "This is what you lack": an update.
    Step2(&'a [u8]),
    Update(&'a [u8]),
    Awareness(&'a [u8]),
    QueryAwareness,
    Token(&'a str),
    Denied(&'a str),
    Granted {
        editable: bool,
    },
    Stateless(&'a str),
    Close(&'a str),
    /// Answers one `Step2` or `Update`, in order.
    Status {
        stored: bool,
    },
    /// A type that this end has no use for.
    Other(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the data is truncated or is not in the expected format")]
pub struct Malformed;

impl<'a> Frame<'a> {
    /// Reads the address alone, which a frame can have even when its message is unreadable.
    pub fn address_of(bytes: &'a [u8]) -> Result<&'a str, Malformed> {
        Reader::new(bytes).string()
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader::new(bytes);
        let address = reader.string()?;
        let message = match reader.byte()? {
            0 | 4 => match reader.byte()? {
                0 => Message::Step1(reader.bytes()?),
                1 => Message::Step2(reader.bytes()?),
                2 => Message::Update(reader.bytes()?),
                _ => return Err(Malformed),
            },
            1 => Message::Awareness(reader.bytes()?),
            2 => match reader.byte()? {
                0 => Message::Token(reader.optional_string()?),
                1 => Message::Denied(reader.string()?),
                2 => Message::Granted { editable: reader.string()? == READ_WRITE },
                _ => return Err(Malformed),
            },
            3 => Message::QueryAwareness,
            5 => Message::Stateless(reader.string()?),
            // A broadcast between servers, which no client may send.
            6 => return Err(Malformed),
            7 => Message::Close(reader.optional_string()?),
            8 => Message::Status { stored: reader.byte()? == 1 },
            other => Message::Other(other),
        };
        Ok(Self { address, message })
    }
}

impl Message<'_> {
    /// Whether the answer depends on what the document holds. It does not for a replica that says
    /// it has nothing, which lacks all of it.
    pub fn needs_document(self) -> bool {
        match self {
            Self::Step1([0]) | Self::Step2([0, 0]) => false,
            _ => matches!(self, Self::Step1(_) | Self::Step2(_) | Self::Update(_)),
        }
    }

    /// The frame that carries this message to `address`.
    pub fn encode(self, address: &str) -> Vec<u8> {
        let (kind, payload): (&[u8], Option<&[u8]>) = match self {
            Self::Step1(state) => (&[0, 0], Some(state)),
            Self::Step2(update) => (&[0, 1], Some(update)),
            Self::Update(update) => (&[0, 2], Some(update)),
            Self::Awareness(states) => (&[1], Some(states)),
            Self::Token(token) => (&[2, 0], Some(token.as_bytes())),
            Self::Denied(reason) => (&[2, 1], Some(reason.as_bytes())),
            Self::Granted { editable: true } => (&[2, 2], Some(READ_WRITE.as_bytes())),
            Self::Granted { editable: false } => (&[2, 2], Some(b"readonly")),
            Self::QueryAwareness => (&[3], None),
            Self::Stateless(text) => (&[5], Some(text.as_bytes())),
            Self::Close(reason) => (&[7], Some(reason.as_bytes())),
            Self::Status { stored } => (&[8, u8::from(stored)], None),
            Self::Other(kind) => (&[kind], None),
        };
        let mut frame = Vec::with_capacity(address.len() + payload.map_or(0, <[u8]>::len) + 8);
        frame.write_string(address);
        frame.extend_from_slice(kind);
        if let Some(payload) = payload {
            frame.write_buf(payload);
        }
        frame
    }
}

const READ_WRITE: &str = "read-write";

/// Reads lib0 values that borrow from the input, which yrs's own reader cannot return.
pub(crate) struct Reader<'a>(Cursor<'a>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Cursor::new(bytes))
    }

    pub fn position(&self) -> usize {
        self.0.next
    }

    pub fn is_finished(&self) -> bool {
        !self.0.has_content()
    }

    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.0.read_u8().or(Err(Malformed))
    }

    pub fn number(&mut self) -> Result<u32, Malformed> {
        self.wide_number()?.try_into().or(Err(Malformed))
    }

    pub fn client(&mut self) -> Result<ClientID, Malformed> {
        client_id(self.wide_number()?).ok_or(Malformed)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.number()? as usize;
        let bytes = self.0.buf[self.0.next..].get(..length).ok_or(Malformed)?;
        self.0.next += length;
        Ok(bytes)
    }

    pub fn string(&mut self) -> Result<&'a str, Malformed> {
        str::from_utf8(self.bytes()?).or(Err(Malformed))
    }

    fn optional_string(&mut self) -> Result<&'a str, Malformed> {
        if self.is_finished() { Ok("") } else { self.string() }
    }

    fn wide_number(&mut self) -> Result<u64, Malformed> {
        let start = self.0.next;
        let number = self.0.read_var().or(Err(Malformed))?;
        // Longer forms wrap around, so two readers could disagree on their value.
        if self.0.next - start > 8 { Err(Malformed) } else { Ok(number) }
    }
}

pub(crate) const MAX_CLIENT_ID: u64 = (1 << 53) - 1;

pub(crate) fn client_id(number: u64) -> Option<ClientID> {
    (number <= MAX_CLIENT_ID).then(|| ClientID::new(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_reads_back() {
        for message in [
            Message::Step1(&[0]),
            Message::Step2(&[0, 0]),
            Message::Update(&[7; 300]),
            Message::Awareness(&[0]),
            Message::QueryAwareness,
            Message::Token("secret"),
            Message::Denied(reason::FORBIDDEN),
            Message::Granted { editable: true },
            Message::Granted { editable: false },
            Message::Stateless("字"),
            Message::Close(reason::REVOKED),
            Message::Status { stored: true },
            Message::Status { stored: false },
            Message::Other(42),
        ] {
            let address = "note\0session";
            assert_eq!(Frame::decode(&message.encode(address)), Ok(Frame { address, message }));
        }
    }

    #[test]
    fn a_truncated_frame_is_malformed() {
        let frame = Message::Update(&[1, 2, 3]).encode("n");
        assert_eq!(frame, [1, b'n', 0, 2, 3, 1, 2, 3]);
        for length in 0..frame.len() {
            assert_eq!(Frame::decode(&frame[..length]), Err(Malformed));
        }
    }
}
