//! Importing and exporting notes as files.

use crate::error::Refusal;
use crate::id::{FolderId, GroupId, NoteId};

requests! {
    /// At most one of these. With none, every note that the caller can see.
    #[derive(Default)]
    pub struct ExportQuery {
        ? pub note_id: NoteId,
        ? pub folder_id: FolderId,
        ? pub group_id: GroupId,
    }
}

responses! {
    #[derive(Default)]
    pub struct Import {
        pub finished: bool,
        /// The notes in the files, or 0 while they are being unpacked.
        pub total: usize,
        /// How many of those have been dealt with.
        pub done: usize,
        pub notes: usize,
        pub attachments: usize,
        /// Listed once the import has finished.
        pub skipped: Vec<Skipped>,
        /// What stopped it early. The notes that it had made stay.
        pub failure: Option<Refusal>,
    }

    pub struct Skipped {
        pub path: String,
        pub reason: SkipReason,
    }
}

words! {
    pub enum SkipReason {
        AlreadyImported,
        /// Another file has the same path, or the same table with more rows.
        Duplicate,
        /// In a hidden or a system folder.
        Hidden,
        NoRoom,
        NotUtf8,
        TooLarge,
        Unreadable,
        /// It leads outside the archive, or is a symbolic link.
        UnsafePath,
        /// It is not a note, and no note links to it.
        Unused,
    }
}
