//! Operations and their storage, open notes and jobs.
//!
//! An operation takes an actor, checks permission and commits. Nothing here knows HTTP.

#[macro_use]
mod db;

pub mod accounts;
pub mod activity;
mod actor;
pub mod ai;
pub mod archive;
pub mod attachments;
pub mod backup;
mod cluster;
pub mod connections;
mod context;
mod crowd;
pub mod diagrams;
pub mod edits;
mod error;
pub mod events;
pub mod files;
pub mod folders;
pub mod groups;
pub mod jobs;
pub mod live;
pub mod notes;
pub mod oauth;
pub mod operations;
pub mod outbound;
pub mod public;
pub mod rates;
mod reach;
pub mod reminders;
pub mod search;
mod secret;
pub mod site;
mod spaces;
pub mod storage;
mod store;
pub mod threads;
pub mod trash;
pub mod versions;
mod workers;
mod world;

pub use actor::{Actor, Admin};
pub use context::{Core, Options};
pub use error::{Error, Result};
pub use store::Locations;
pub use world::{SystemWorld, World};
