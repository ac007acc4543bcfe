//! AI actions: what admins set up, and running one on a person's text.

pub mod actions;
pub mod models;
mod prompt;
pub mod providers;
mod reasoning;
pub mod run;
mod upstream;

use knotwork_model::ai::{ActionKind, ApplyMode, Protocol, Purpose};

stored_words!(ActionKind, ApplyMode, Protocol, Purpose);
