//! Threads: folders that show their notes as a timeline. Also their statuses and requests.

use crate::folders::Space;
use crate::id::{ConnectionId, RequestId};
use crate::notes::Note;
use crate::time::Timestamp;

pub const MAX_TITLE_CHARS: usize = 200;
pub const MAX_DESCRIPTION_CHARS: usize = 500;
pub const MAX_STATUSES: usize = 20;

words! {
    pub enum StatusIcon {
        Circle,
        Progress,
        Clock,
        Check,
        Cross,
        Flag,
    }

    pub enum StatusColor {
        Gray,
        Brown,
        Red,
        Orange,
        Yellow,
        Green,
        Blue,
        Purple,
        Pink,
    }

    pub enum RequestState {
        Queued,
        /// The connection has seen it.
        Delivered,
        Running,
        NeedsInput,
        Completed,
        Failed,
        OutcomeUnknown,
        CancellationRequested,
        Cancelled,
    }

    /// What a note is to its request.
    pub enum RequestPart {
        Request,
        Question,
        Answer,
        Result,
    }
}

requests! {
    /// Give `parentId` or `space`, not both.
    #[derive(Default)]
    pub struct NewThread {
        pub title: String,
        ? pub parent_id: String,
        ? pub space: Space,
    }

    #[derive(Default)]
    pub struct ThreadChange {
        ? pub title: String,
        ? /// Null for the top level.
        pub parent_id: Option<String>,
        ? /// A status's id or name.
        pub status: String,
        ? pub description: String,
        ? pub archived: bool,
    }

    #[derive(Default)]
    pub struct TimelineQuery {
        ? pub cursor: String,
        ? /// From 1 to 50; 30 if left out.
        pub limit: u32,
    }

    pub struct Post {
        /// Markdown.
        pub content: String,
    }

    /// Each is a time, or null to clear it.
    #[derive(Default, Debug, Copy)]
    pub struct Marks {
        ? pub pinned_at: Option<Timestamp>,
        ? pub done_at: Option<Timestamp>,
    }

    #[derive(Default)]
    pub struct StatusQuery {
        ? /// The caller's own list if left out.
        pub group_id: String,
    }

    #[derive(Debug)]
    pub struct Statuses {
        /// From 1 to 20. The first is the default, and stands in for one that was removed.
        pub statuses: Vec<Status>,
    }

    #[derive(Debug)]
    pub struct Status {
        /// Any text of 1 to 40 characters that no other status in the list has.
        pub id: String,
        pub name: String,
        pub icon: StatusIcon,
        pub color: StatusColor,
    }
}

responses! {
    pub struct Thread {
        pub is_inbox: bool,
        /// Look it up with [`Statuses::find`].
        pub status_id: Option<String>,
        pub description: String,
        pub archived_at: Option<Timestamp>,
        pub last_activity_at: Timestamp,
    }

    pub struct Timeline {
        /// The newest notes, oldest first.
        pub entries: Vec<Entry>,
        /// On the first page only.
        pub pinned: Vec<Entry>,
        /// Leads to older notes.
        pub next_cursor: Option<String>,
    }

    pub struct Entry {
        pub note: Note,
        pub markdown: String,
        /// Whether the note goes on past `markdown`.
        pub truncated: bool,
        pub by_handle: String,
        pub agent_label: Option<String>,
        pub part: Option<RequestPart>,
        pub request: Option<Request>,
    }

    pub struct Request {
        pub id: RequestId,
        pub state: RequestState,
        /// The connection's latest word on its progress.
        pub message: Option<String>,
        pub connection_id: ConnectionId,
        pub at_name: String,
        /// Whether the caller sent it, and so may answer and cancel it.
        pub is_own: bool,
        pub updated_at: Timestamp,
    }
}

impl RequestState {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Completed | Self::Failed | Self::OutcomeUnknown | Self::Cancelled)
    }
}

impl Statuses {
    /// A thread's status.
    pub fn find(&self, id: Option<&str>) -> Option<&Status> {
        self.statuses.iter().find(|status| Some(&*status.id) == id).or(self.statuses.first())
    }
}

impl Default for Statuses {
    fn default() -> Self {
        let statuses = [
            ("todo", "To do", StatusIcon::Circle, StatusColor::Gray),
            ("in_progress", "In progress", StatusIcon::Progress, StatusColor::Blue),
            ("waiting", "Waiting", StatusIcon::Clock, StatusColor::Orange),
            ("done", "Done", StatusIcon::Check, StatusColor::Green),
        ];
        let status = |(id, name, icon, color): (&str, &str, _, _)| Status {
            id: id.to_owned(),
            name: name.to_owned(),
            icon,
            color,
        };
        Self { statuses: statuses.map(status).into() }
    }
}
