//! Notes and their shares.

use crate::endpoint::encode_segment;
use crate::folders::Space;
use crate::id::{FolderId, GroupId, NoteId, UserId};
use crate::permissions::{NotePermissions, Role, ShareRole};
use crate::time::Timestamp;

requests! {
    #[derive(Default)]
    pub struct NewNote {
        ? /// An id that the client made. The server makes one otherwise.
        pub id: NoteId,
        ? pub title: String,
        ? /// Markdown.
        pub content: String,
        ? pub group_id: String,
        ? pub folder_id: String,
    }

    #[derive(Default)]
    pub struct NoteChange {
        ? pub title: String,
        ? /// Null goes back to a slug made from the title.
        pub slug: Option<String>,
    }

    /// Notes come most recently edited first. `X-Next-Cursor` is set while more follow.
    #[derive(Default)]
    pub struct NoteQuery {
        ? pub folder_id: FolderId,
        ? /// Only the top level of a space: `personal`, `shared` or a group's id.
        pub top_of: String,
        ? pub cursor: String,
        ? /// From 1 to 1000. Without it, every note is listed.
        pub limit: u32,
    }

    pub struct Filing {
        /// Null for the top level.
        pub folder_id: Option<String>,
    }

    pub struct MoveToGroup {
        pub group_id: String,
        ? pub folder_id: String,
    }

    #[derive(Default)]
    pub struct CopyTarget {
        ? pub group_id: String,
        ? pub folder_id: String,
    }

    pub struct NewShare {
        pub email: String,
        pub role: ShareRole,
    }

    /// What would pass over the WebSocket, each in base64.
    pub struct Frames {
        pub frames: Vec<String>,
    }

    #[derive(Default)]
    pub struct CollabTokenRequest {
        ? pub note_schema_version: i64,
    }
}

responses! {
    pub struct Note {
        pub id: NoteId,
        pub title: String,
        pub slug: String,
        pub slug_is_custom: bool,
        pub prev_slug: Option<String>,
        pub created_at: Timestamp,
        /// When the title or slug last changed.
        pub updated_at: Timestamp,
        pub last_edited: Option<LastEdited>,
        pub owner_id: Option<UserId>,
        pub owner_handle: Option<String>,
        pub group_id: Option<GroupId>,
        pub group: Option<GroupName>,
        /// Where the caller sees it filed.
        pub folder_id: Option<FolderId>,
        pub role: Role,
        pub permissions: NotePermissions,
        /// A note in a thread needs no title, and `title` is then its first line.
        pub untitled: bool,
        pub pinned_at: Option<Timestamp>,
        pub done_at: Option<Timestamp>,
        /// Counts changes to everything but the text.
        pub revision: i64,
        /// In lists only: the stored state and the attachments.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub size_bytes: Option<i64>,
    }

    pub struct LastEdited {
        pub at: Timestamp,
        pub by_handle: String,
        pub agent_label: Option<String>,
    }

    pub struct GroupName {
        pub id: GroupId,
        pub name: String,
    }

    pub struct Share {
        pub user_id: UserId,
        pub email: String,
        pub display_name: String,
        pub role: ShareRole,
    }

    pub struct CollabToken {
        pub token: String,
        pub role: Role,
        /// A copy of the note from before this changed must not be merged into the restored one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub restored_at: Option<Timestamp>,
    }

    pub struct PolledLink {
        pub id: String,
    }

    pub struct Network {
        /// When a browser last fell back to polling, if that was in the last day.
        pub web_socket_blocked_at: Option<Timestamp>,
    }

    /// What to load again. `/api/events` sends these.
    #[serde(tag = "type")]
    #[derive(Copy)]
    pub enum Change {
        /// The note changed, appeared or went out of reach.
        Note { id: NoteId },
        Folders,
        Connections,
        Reminders,
        /// Anything may have changed: groups, roles, or many notes at once.
        Everything,
    }
}

impl Note {
    /// The readable address, which changes with the slug and the owner.
    pub fn path(&self) -> String {
        let slug = encode_segment(&self.slug);
        match (self.group_id, &self.owner_handle) {
            // One that was made offline has no slug yet.
            _ if slug.is_empty() => self.id.path(),
            (Some(group), _) => format!("/g/{group}/{slug}"),
            (None, handle) => format!("/n/{}/{slug}", handle.as_deref().unwrap_or_default()),
        }
    }

    /// Where the caller finds the note.
    pub fn space(&self) -> Space {
        match (self.group_id, self.role) {
            (Some(group_id), _) => Space::Group { group_id },
            (None, Role::Owner) => Space::Personal,
            (None, _) => Space::Shared,
        }
    }

    /// When its text or title last changed. Lists are in this order.
    pub fn touched_at(&self) -> Timestamp {
        self.last_edited.as_ref().map_or(self.updated_at, |edit| edit.at.max(self.updated_at))
    }

    /// Continues a list after this note.
    pub fn cursor(&self) -> String {
        format!("{}_{}", self.touched_at().0, self.id)
    }
}

impl NoteId {
    /// The address that always opens this note.
    pub fn path(self) -> String {
        format!("/notes/{self}")
    }
}
