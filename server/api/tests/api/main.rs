//! The HTTP API and the live protocol, each test on SQLite and on PostgreSQL.

#![expect(clippy::unwrap_used)]

#[macro_use]
mod support;

mod accounts;
mod administration;
mod assistants;
mod attachments;
mod contract;
mod convergence;
mod folders;
mod groups;
mod links;
mod live;
mod notes;
mod permissions;
mod planning;
mod public;
mod races;
mod rules;
mod search;
mod site;
mod storage;
mod trash;
mod versions;
