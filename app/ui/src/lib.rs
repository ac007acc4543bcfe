//! Leptos pages and components.

// `cargo install` ignores `.cargo/config.toml`, and without its flag views are deeply nested types.
#![recursion_limit = "256"]

#[expect(clippy::new_ret_no_self)]
pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/i18n/mod.rs"));
}
use generated::i18n;

/// A text of the interface: `tr!(app.close)`, or `tr!(app.note.edited, when = "today")`.
macro_rules! tr {
    ($($key_and_values:tt)*) => {
        $crate::i18n::td_string!($crate::language::current(), $($key_and_values)*)
    };
}

pub mod api;
mod app;
pub mod browser;
pub mod components;
mod deferred;
mod editor;
pub mod language;
pub mod lazy;
pub mod live;
mod note;
pub mod offline;
mod organize;
mod packed;
mod pages;
mod palette;
pub mod public;
mod reminders;
mod sidebar;
mod start;
pub mod workspace;

pub use app::{App, Boot, Document};
pub use pages::ENTRY_PATHS;
pub use start::start;
pub use workspace::{Listing, Lists, Snapshot};
