//! A UUID type for each kind of thing, so that one cannot stand in for another.

use std::fmt;
use std::str::FromStr;

use uuid::Uuid;

use crate::endpoint::Segment;

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident,)*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Uuid);

        impl From<[u8; 16]> for $name {
            fn from(random: [u8; 16]) -> Self {
                Self(uuid::Builder::from_random_bytes(random).into_uuid())
            }
        }

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                parse(text).map(Self).ok_or("expected a UUID")
            }
        }

        impl Segment for $name {
            /// A malformed id is the nil one, so it is answered exactly like an unknown id.
            fn from_segment(text: &str) -> Self {
                text.parse().unwrap_or_default()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        wire_string!($name, { "type": "string", "format": "uuid" });
    )*};
}

ids! {
    ActivityId,
    AiActionId,
    AiModelId,
    AiProviderId,
    ConnectionId,
    EditId,
    FolderId,
    GroupId,
    IdentityId,
    InviteId,
    LimitChangeId,
    NoteId,
    OperationId,
    /// A group, a folder, a thread or a note, as a grant names it.
    PlaceId,
    PlanId,
    /// A sign-in service.
    ProviderId,
    RequestId,
    RoleId,
    /// What holds notes, folders and a storage plan. It has the id of its person or group.
    SpaceId,
    UploadId,
    UserId,
    VersionId,
}

impl From<UserId> for SpaceId {
    fn from(user: UserId) -> Self {
        Self(user.0)
    }
}

impl From<GroupId> for SpaceId {
    fn from(group: GroupId) -> Self {
        Self(group.0)
    }
}

macro_rules! places {
    ($($kind:ident),*) => {$(
        impl From<$kind> for PlaceId {
            fn from(id: $kind) -> Self {
                Self(id.0)
            }
        }
    )*};
}

places!(FolderId, GroupId, NoteId, SpaceId);

impl UserId {
    /// The colour of this person's cursor and avatar. White text is readable on each.
    pub fn color(self) -> &'static str {
        const COLORS: [&str; 8] = [
            "#c2410c", "#a16207", "#15803d", "#0f766e", "#0369a1", "#4f46e5", "#a21caf", "#be123c",
        ];
        COLORS[usize::from(self.0.as_bytes()[0]) % COLORS.len()]
    }
}

/// The id that `text` is, or that follows its last word, as in `meeting-notes-<id>`.
pub fn trailing_note_id(text: &str) -> Option<NoteId> {
    let (words, id) = text.split_at_checked(text.len().checked_sub(LENGTH)?)?;
    id.parse().ok().filter(|_| words.is_empty() || words.ends_with('-'))
}

const LENGTH: usize = uuid::fmt::Hyphenated::LENGTH;

fn parse(text: &str) -> Option<Uuid> {
    Uuid::try_parse(text).ok().filter(|_| text.len() == LENGTH)
}
