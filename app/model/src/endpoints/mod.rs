//! Every endpoint of the HTTP API.

mod accounts;
mod admin;
mod ai;
mod archive;
mod assistants;
mod notes;
mod threads;
mod workspace;

pub use accounts::*;
pub use admin::*;
pub use ai::*;
pub use archive::*;
pub use assistants::*;
pub use notes::*;
pub use threads::*;
pub use workspace::*;
