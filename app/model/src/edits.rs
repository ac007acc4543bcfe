//! Changes to a note's text through the API, and their history.

use crate::content::OutlineEntry;
use crate::id::{EditId, NoteId};
use crate::time::Timestamp;

words! {
    pub enum EditOp {
        ReplaceAll,
        ReplaceSection,
        InsertAfter,
        Append,
        DeleteSection,
        ReplaceText,
        /// In the history only.
        Revert,
        /// In the history only: one place that a whole text changed when it was merged in.
        FileSync,
    }

    /// Why a downloaded copy cannot be written back.
    pub enum BaseProblem {
        NoteChanged,
        AlreadySent,
        OtherNote,
        Expired,
        Reverted,
    }

    pub enum SyncResult {
        Unchanged,
        Applied,
        Renamed,
        Created,
    }

    pub enum RenameFailure {
        Gone,
        OwnershipChanged,
        TitleChanged,
    }
}

requests! {
    pub struct NewEdit {
        pub op: EditOp,
        ? /// For `replace_section`, `insert_after` and `delete_section`.
        #[serde(rename = "section_id")]
        pub section_id: String,
        ? pub markdown: String,
        ? /// The fingerprint of the section, or else of the note. Optional for `append` and `replace_text`.
        #[serde(rename = "if_match")]
        pub if_match: String,
        ? /// For `replace_text`: text that the note holds exactly once.
        pub old: String,
        ? pub new: String,
    }
}

responses! {
    /// The note as the edit left it.
    pub struct Edited {
        pub edit_id: EditId,
        pub fingerprint: String,
        pub outline: Vec<OutlineEntry>,
        /// The place in `outline` at which the new text begins.
        #[serde(skip)]
        pub written_section: usize,
        /// How many of the wikilinks just written lead to no note.
        pub unbound_wikilinks: usize,
    }

    pub struct Edits {
        /// The latest 100, newest first.
        pub edits: Vec<Edit>,
    }

    pub struct Edit {
        pub id: EditId,
        pub op: EditOp,
        pub section_id: Option<String>,
        /// The section's heading now.
        pub heading: String,
        pub by_handle: String,
        pub agent_label: Option<String>,
        pub created_at: Timestamp,
        pub reverted_at: Option<Timestamp>,
        pub revert_of: Option<EditId>,
        pub revertable: bool,
    }

    pub struct EditDiff {
        pub before: String,
        pub after: String,
    }

    /// What became of a file that was sent back.
    pub struct Synced {
        pub id: NoteId,
        pub created: bool,
        pub result: SyncResult,
        /// How many places changed.
        pub applied: usize,
        /// How many places the note had already changed in the same way.
        pub same: usize,
        pub edit_ids: Vec<EditId>,
        pub renamed: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rename_failed: Option<RenameFailure>,
        pub unbound_wikilinks: usize,
        /// Always null: download the note again before changing it further.
        pub base: Option<String>,
    }
}
