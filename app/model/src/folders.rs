//! Folders, and the spaces that hold them.

use std::fmt;
use std::str::FromStr;

use crate::id::{FolderId, GroupId, NoteId};
use crate::permissions::FolderPermissions;
use crate::threads::Thread;
use crate::time::Timestamp;

pub const MAX_DEPTH: usize = 5;
pub const MAX_PER_SPACE: usize = 1000;

words! {
    pub enum FolderKind {
        Folder,
        Thread,
    }
}

requests! {
    /// Give `parentId` or `space`, not both.
    pub struct NewFolder {
        pub name: String,
        ? pub parent_id: String,
        ? pub space: Space,
    }

    #[derive(Default)]
    pub struct FolderChange {
        ? pub name: String,
        ? /// Null for the top level.
        pub parent_id: Option<String>,
    }

    #[derive(Default)]
    pub struct FolderDeletion {
        ? pub only_if_empty: bool,
    }
}

responses! {
    /// In the order that folders are listed.
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    #[serde(tag = "kind", deny_unknown_fields)]
    pub enum Space {
        #[serde(rename_all = "camelCase")]
        Group {
            #[serde(deserialize_with = "crate::endpoint::lenient")]
            group_id: GroupId,
        },
        Personal,
        /// Notes that others shared with the caller.
        Shared,
    }

    pub struct Folders {
        pub folders: Vec<Folder>,
    }

    pub struct Folder {
        pub id: FolderId,
        pub name: String,
        pub parent_id: Option<FolderId>,
        pub space: Space,
        pub created_at: Timestamp,
        pub permissions: FolderPermissions,
        pub kind: FolderKind,
        pub revision: i64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub thread: Option<Thread>,
        /// In the trash only.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub deleted_at: Option<Timestamp>,
    }

    pub struct DeletedFolder {
        pub trashed_note_ids: Vec<NoteId>,
        pub deleted_folder_ids: Vec<FolderId>,
    }
}

impl Folder {
    pub fn is_inbox(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| thread.is_inbox)
    }

    pub fn is_archived(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| thread.archived_at.is_some())
    }
}

impl FolderId {
    /// The page of the thread with this id.
    pub fn path(self) -> String {
        format!("/threads/{self}")
    }
}

impl Space {
    pub fn group_id(self) -> Option<GroupId> {
        match self {
            Self::Group { group_id } => Some(group_id),
            Self::Personal | Self::Shared => None,
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Group { group_id } => group_id.fmt(formatter),
            Self::Personal => formatter.write_str("personal"),
            Self::Shared => formatter.write_str("shared"),
        }
    }
}

impl FromStr for Space {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "personal" => Self::Personal,
            "shared" => Self::Shared,
            id => Self::Group { group_id: id.parse()? },
        })
    }
}
