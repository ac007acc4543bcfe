//! Notes that are open in memory, and the sockets that edit them.
//!
//! Locks are taken in one order: a room's `journal`, its `state`, then the database.

mod admission;
mod assistants;
mod commit;
mod connection;
mod derive;
pub(crate) mod elsewhere;
mod loading;
mod log;
mod outbox;
mod pace;
pub mod polled;
mod room;
mod rooms;
mod state;
mod view;
mod writer;

pub use admission::issue_token;
pub(crate) use admission::{Seats, recheck, recheck_here};
pub(crate) use assistants::{Sighting, show_assistant, show_assistant_here};
pub(crate) use commit::commit_continuously;
pub use connection::{Connection, Hangup};
pub(crate) use derive::derive_leftovers;
pub use outbox::{Outbox, Wire};
pub use rooms::{Load, load, send_renewals, tend};
pub(crate) use rooms::{
    Rooms, announce_links, announce_links_here, derive_overdue, has_underived_typing, peek, read,
    settle, settle_notes, text,
};
pub(crate) use view::View;
pub(crate) use writer::{Writer, retrying};
