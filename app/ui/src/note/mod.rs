//! The page of one note.

mod actions;
mod page;
mod panel;
mod route;
mod share;
mod status;
mod title;
mod versions;

pub use actions::Actions;
pub use route::{NoteRoute, Preloaded};
