//! Ids, request and response types, permission rules, limits and error codes.

#[macro_use]
mod macros;

pub mod accounts;
pub mod ai;
pub mod archive;
pub mod backups;
pub mod connections;
pub mod content;
pub mod edits;
pub mod endpoint;
pub mod endpoints;
pub mod error;
pub mod folders;
pub mod grants;
pub mod groups;
pub mod id;
pub mod limits;
pub mod notes;
pub mod permissions;
pub mod public;
pub mod reminders;
pub mod search;
pub mod slug;
pub mod storage;
pub mod text;
pub mod threads;
pub mod time;
pub mod trash;
pub mod versions;

pub use macros::present;
