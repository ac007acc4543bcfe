//! Leptos pages and components.

include!(concat!(env!("OUT_DIR"), "/i18n/mod.rs"));

/// A text of the interface: `tr!(app.close)`, or `tr!(app.note.edited, when = "today")`.
macro_rules! tr {
    ($($key_and_values:tt)*) => {
        $crate::i18n::td_string!($crate::i18n::Locale::default(), $($key_and_values)*)
    };
}

pub mod api;
mod app;
pub mod browser;
pub mod components;
mod editor;
pub mod lazy;
pub mod live;
mod note;
mod organize;
mod pages;
mod palette;
pub mod public;
mod sidebar;
pub mod workspace;

pub use app::{App, Boot, Document, FirstNote};
pub use workspace::{Listing, Snapshot};
