//! Sign-in services, people and AI actions.

mod ai_answers;
mod ai_setup;
mod archives;
mod backups;
mod limits;
mod linking;
pub mod mocks;
mod people;
mod services;
mod sign_on;
