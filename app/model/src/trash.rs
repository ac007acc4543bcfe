//! Deleted notes that can still be restored.

use crate::id::NoteId;
use crate::notes::{GroupName, Note};
use crate::time::Timestamp;

pub const MAX_BATCH: usize = 200;

words! {
    pub enum SkipReason {
        NotFound,
        NotInTrash,
    }
}

requests! {
    pub struct NoteIds {
        /// From 1 to 200.
        pub ids: Vec<NoteId>,
    }

    #[derive(Debug)]
    pub struct TrashSettings {
        /// From 1 to 3650, or null to keep notes until someone purges them.
        pub retention_days: Option<u32>,
    }
}

responses! {
    pub struct Trash {
        pub retention_days: Option<u32>,
        pub items: Vec<TrashItem>,
        pub truncated: bool,
    }

    pub struct TrashItem {
        pub id: NoteId,
        pub title: String,
        pub deleted_at: Timestamp,
        pub purge_at: Option<Timestamp>,
        pub deleted_by: Option<Deleter>,
        pub group: Option<GroupName>,
        pub folder_path: Vec<String>,
    }

    pub struct Deleter {
        pub handle: String,
        pub display_name: String,
    }

    pub struct Restored {
        pub restored: Vec<Note>,
        pub skipped: Vec<Skipped>,
    }

    pub struct Purged {
        pub purged: Vec<NoteId>,
        pub skipped: Vec<Skipped>,
    }

    pub struct Skipped {
        pub id: NoteId,
        pub reason: SkipReason,
    }
}
