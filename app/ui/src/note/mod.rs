//! The page of one note.

mod edits;
mod page;
mod panel;
mod route;
mod share;
mod status;
mod title;
mod versions;

pub use route::{NoteRoute, Preloaded};
pub use status::{Presence, SaveState, Trouble};
pub use versions::changes::changes;
