//! Every endpoint of the HTTP API.

mod accounts;
mod admin;
mod ai;
mod notes;
mod workspace;

pub use accounts::*;
pub use admin::*;
pub use ai::*;
pub use notes::*;
pub use workspace::*;
