//! What a token or an app may do, within what its person may do.

use std::fmt;
use std::str::FromStr;

use crate::error::Code;
use crate::id::PlaceId;
use crate::permissions::NotePermissions;

words! {
    /// In the order that a settings page offers them.
    pub enum Level {
        /// Adds notes to the Inbox.
        Inbox,
        /// Adds notes to threads, and sees their titles.
        Append,
        Read,
        /// Reads, adds, and changes the notes that it added.
        ReadAdd,
        Full,
    }
}

responses! {
    pub struct Grant {
        pub level: Level,
        /// At `full`: may move or copy notes into a group.
        pub may_move: bool,
        /// At `full`: may trash and restore.
        pub may_delete: bool,
        /// The groups, folders and threads that it reaches. Null is everything.
        pub places: Option<Vec<PlaceId>>,
        pub exclude: Vec<PlaceId>,
        /// The groups and shared notes that it may write in. Null is all of them.
        pub shared_places: Option<Vec<PlaceId>>,
    }
}

/// What an operation asks of a grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Read,
    /// Adding a note to the Inbox.
    Capture,
    /// Adding a note or an image to a thread.
    Append,
    /// Adding anything else, and changing what it added.
    Add,
    Organize,
    Move,
    Delete,
}

/// An OAuth scope: reading, and these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scope {
    pub write: bool,
    pub r#move: bool,
    pub delete: bool,
}

impl Level {
    /// The level to propose when this one is not enough.
    pub fn next(self) -> Self {
        match self {
            Self::Inbox => Self::Append,
            Self::Append | Self::Read => Self::ReadAdd,
            Self::ReadAdd | Self::Full => Self::Full,
        }
    }
}

impl Need {
    const ALL: [Self; 7] = [
        Self::Read,
        Self::Capture,
        Self::Append,
        Self::Add,
        Self::Organize,
        Self::Move,
        Self::Delete,
    ];

    pub fn refusal(self) -> Code {
        match self {
            Self::Read => Code::ReadNotAllowed,
            Self::Capture | Self::Append | Self::Add => Code::WriteNotAllowed,
            Self::Organize | Self::Move | Self::Delete => Code::OrganizeNotAllowed,
        }
    }
}

impl Grant {
    /// Reaches everything, and writes in no shared place.
    pub fn at(level: Level) -> Self {
        let (may_delete, shared_places) = (level == Level::Full, Some(Vec::new()));
        Self {
            level,
            may_move: false,
            may_delete,
            places: None,
            exclude: Vec::new(),
            shared_places,
        }
    }

    /// What a scope names by itself: everything, shared places included.
    pub fn of(scope: Scope) -> Self {
        Self { shared_places: None, ..Self::at(Level::Read) }.with_scope(scope)
    }

    pub fn with_scope(self, scope: Scope) -> Self {
        let level = if scope.write { Level::Full } else { Level::Read };
        Self { level, may_move: scope.r#move, may_delete: scope.delete, ..self }
    }

    pub fn scope(&self) -> Scope {
        let (r#move, delete) = (self.allows(Need::Move), self.allows(Need::Delete));
        Scope { write: self.allows(Need::Capture), r#move, delete }
    }

    /// Cut back to what an app asked for. `None` if nothing is left.
    pub fn within(self, asked: Scope) -> Option<Self> {
        let level = match asked.write {
            true => self.level,
            false => self.allows(Need::Read).then_some(Level::Read)?,
        };
        let (may_move, may_delete) =
            (self.may_move && asked.r#move, self.may_delete && asked.delete);
        Some(Self { level, may_move, may_delete, ..self })
    }

    pub fn allows(&self, need: Need) -> bool {
        use Level::*;
        match need {
            Need::Read => matches!(self.level, Read | ReadAdd | Full),
            Need::Capture => self.level != Read,
            Need::Append => matches!(self.level, Append | ReadAdd | Full),
            Need::Add => matches!(self.level, ReadAdd | Full),
            Need::Organize => self.level == Full,
            Need::Move => self.level == Full && self.may_move,
            Need::Delete => self.level == Full && self.may_delete,
        }
    }

    /// Whether this allows something that `earlier` did not.
    pub fn is_raised_from(&self, earlier: &Self) -> bool {
        Need::ALL.into_iter().any(|need| self.allows(need) && !earlier.allows(need))
    }

    /// Cuts down what the person may do with a note. `added` is whether this connection made it.
    pub fn on_note(&self, person: NotePermissions, added: bool) -> NotePermissions {
        let is_own = added && self.level == Level::ReadAdd;
        NotePermissions {
            read: person.read && self.allows(Need::Read),
            edit: person.edit && (is_own || self.allows(Need::Organize)),
            delete: person.delete && (is_own || self.allows(Need::Delete)),
            move_to_group: person.move_to_group && self.allows(Need::Move),
            manage_shares: false,
            manage_public_link: false,
            change_slug: false,
        }
    }

    pub fn reaches_everything(&self) -> bool {
        self.places.is_none() && self.exclude.is_empty()
    }

    /// Whether it reaches the top level of a group, or of the person's own space.
    pub fn reaches_top_of(&self, space: PlaceId) -> bool {
        !self.exclude.contains(&space)
            && self.places.as_ref().is_none_or(|ids| ids.contains(&space))
    }

    pub fn writes_in(&self, shared_place: PlaceId) -> bool {
        self.shared_places.as_ref().is_none_or(|ids| ids.contains(&shared_place))
    }
}

impl Scope {
    pub const ALL: Self = Self { write: true, r#move: true, delete: true };

    /// What an app asks for. One that names none of our scopes leaves the choice to the person.
    pub fn requested(text: &str) -> Self {
        let has = |name| text.split(' ').any(|word| word == name);
        let (r#move, delete) = (has("notes:move"), has("notes:delete"));
        let scope = Self { write: has("notes:write") || r#move || delete, r#move, delete };
        if scope.write || has("notes:read") { scope } else { Self::ALL }
    }

    pub fn names(self) -> Vec<&'static str> {
        let all = [
            ("notes:read", true),
            ("notes:write", self.write),
            ("notes:move", self.r#move),
            ("notes:delete", self.delete),
        ];
        all.into_iter().filter_map(|(name, is_held)| is_held.then_some(name)).collect()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.names().join(" "))
    }
}

impl FromStr for Scope {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Some(Self::requested(text)).filter(|scope| scope.to_string() == text).ok_or(
            "expected notes:read, or notes:read notes:write with notes:move, notes:delete or both",
        )
    }
}

wire_string!(Scope, { "type": "string", "examples": ["notes:read notes:write"] });
