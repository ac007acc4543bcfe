//! The collaboration protocol and the note document.
//!
//! Nothing here owns a socket or a clock: both ends take frames and return frames.

mod client;
mod document;
mod inspect;
mod pieces;
mod presence;
mod protocol;
mod reading;
mod typing;

pub use client::{Client, Event};
pub use document::{NoteDoc, TEXT_ROOT, merged, new_doc, section_anchor};
pub use inspect::{BadUpdate, Incoming};
pub use presence::{Announcement, AssistantState, Cursor, Identity, Peer, Roster};
pub use protocol::{Frame, Malformed, Message, PING, PONG, notice, reason};
pub use reading::{CharId, Reading};

/// The editor version that may open a note.
pub const NOTE_SCHEMA_VERSION: i64 = 1;
