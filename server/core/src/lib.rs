//! Operations and their storage, open notes and jobs.
//!
//! An operation takes an actor, checks permission and commits. Nothing here knows HTTP.

#[macro_use]
mod db;

pub mod accounts;
mod actor;
pub mod ai;
pub mod attachments;
mod context;
pub mod diagrams;
mod error;
pub mod events;
pub mod folders;
pub mod groups;
pub mod jobs;
pub mod live;
pub mod notes;
pub mod public;
pub mod rates;
pub mod search;
mod secret;
pub mod site;
mod spaces;
pub mod storage;
pub mod trash;
pub mod versions;
mod workers;
mod world;

pub use actor::{Actor, Admin};
pub use context::{Core, Options};
pub use error::{Error, Result};
pub use world::{SystemWorld, World};
