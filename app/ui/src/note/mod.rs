//! The page of one note.

mod edits;
mod head;
mod page;
mod panel;
mod route;
mod share;
mod status;
mod title;
mod versions;

pub use head::head;
pub use page::OpenNote;
pub use panel::panel;
pub use route::{NoteRoute, Preloaded, look_up, missing};
pub use status::{Presence, SaveState, Trouble};
pub use versions::changes::changes;
