//! A whole site in one ZIP file: its rows, its attachments and its generated secret.
//!
//! Rows are JSON, so a backup of either database restores into either.

pub mod nightly;
mod restore;
mod rows;
mod write;

use knotwork_model::time::Timestamp;
pub use restore::restore;
use serde::{Deserialize, Serialize};
pub use write::write;

/// The name of the generated `APP_SECRET`, in the data folder and in a backup.
pub const SECRET_FILE: &str = "app-secret";

const MANIFEST: &str = "knotwork-backup.json";
const TABLES: &str = "tables/";
const UPLOADS: &str = "uploads/";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    /// How many migrations the rows have been through.
    migrations: usize,
    created_at: Timestamp,
}
