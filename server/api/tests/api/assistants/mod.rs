//! Tokens, OAuth, edits, MCP, files, threads and undoing.

pub mod client;

mod attachments;
mod compact;
mod edits;
mod files;
mod oauth;
mod protocol;
mod reach;
mod receipts;
mod reminders;
mod requests;
mod threads;
mod tokens;
mod undo;
