//! Notes: finding, creating, naming and sharing them, and reading what they hold.

pub(crate) mod access;
pub mod content;
pub mod create;
pub mod filing;
pub mod links;
pub mod list;
pub mod lookup;
pub mod rename;
pub mod shares;
pub mod transfer;
