//! Sign-in services, people and AI actions.

mod ai_answers;
mod ai_setup;
mod limits;
pub mod mocks;
mod people;
