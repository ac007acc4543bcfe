//! What a person may do. The server enforces these functions, and the app shows buttons by them.

/// How a person comes to see a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Owner,
    Shared(ShareRole),
    Member(GroupRights),
}

words! {
    pub enum Role {
        Owner,
        Editor,
        Viewer,
        None,
    }

    pub enum ShareRole {
        Editor,
        Viewer,
    }
}

requests! {
    /// What a role in a group allows, besides reading.
    #[derive(Debug, Copy, Default, Eq)]
    pub struct GroupRights {
        pub create: bool,
        pub edit: bool,
        pub delete: bool,
        pub manage_public_link: bool,
        pub manage_members: bool,
        pub manage_group: bool,
    }
}

responses! {
    #[derive(Copy)]
    pub struct NotePermissions {
        pub read: bool,
        pub edit: bool,
        pub delete: bool,
        pub manage_shares: bool,
        pub manage_public_link: bool,
        pub change_slug: bool,
        pub move_to_group: bool,
    }

    #[derive(Copy)]
    pub struct FolderPermissions {
        pub manage: bool,
        pub delete_notes: bool,
        pub create_note: bool,
    }
}

impl Standing {
    pub fn role(self) -> Role {
        match self {
            Self::Owner => Role::Owner,
            _ if self.permissions().edit => Role::Editor,
            _ => Role::Viewer,
        }
    }

    pub fn permissions(self) -> NotePermissions {
        let rights = match self {
            Self::Owner => GroupRights::ALL,
            Self::Shared(role) => {
                GroupRights { edit: role == ShareRole::Editor, ..GroupRights::default() }
            }
            Self::Member(rights) => rights,
        };
        NotePermissions {
            read: true,
            edit: rights.edit,
            delete: rights.delete,
            manage_shares: self == Self::Owner,
            manage_public_link: rights.manage_public_link,
            change_slug: rights.manage_public_link,
            move_to_group: self == Self::Owner,
        }
    }

    /// For the folders in which this person files such notes.
    pub fn folder_permissions(self) -> FolderPermissions {
        match self {
            Self::Owner => {
                FolderPermissions { manage: true, delete_notes: true, create_note: true }
            }
            Self::Shared(_) => {
                FolderPermissions { manage: true, delete_notes: true, create_note: false }
            }
            Self::Member(rights) => FolderPermissions {
                manage: rights.edit,
                delete_notes: rights.edit && rights.delete,
                create_note: rights.edit && rights.create,
            },
        }
    }
}

impl NotePermissions {
    /// An archived thread holds its notes still, and a request's questions and result keep their text.
    pub fn locked(self, is_archived: bool, is_immutable: bool) -> Self {
        Self {
            edit: self.edit && !is_archived && !is_immutable,
            delete: self.delete && !is_archived,
            move_to_group: self.move_to_group && !is_archived,
            ..self
        }
    }

    /// Whether the person sees the note in the trash, and may restore or purge it.
    pub fn restore(self) -> bool {
        self.edit && self.delete
    }
}

impl GroupRights {
    pub const ALL: Self = Self::from_bits(u8::MAX);
    /// What the built-in Member role starts with.
    pub const MEMBER: Self = Self { create: true, edit: true, ..Self::from_bits(0) };

    /// Nobody hands out a right that they lack.
    pub fn include(self, other: Self) -> bool {
        other.bits() & !self.bits() == 0
    }

    /// The stored form: one bit for each field, in order.
    pub fn bits(self) -> u8 {
        let Self { create, edit, delete, manage_public_link, manage_members, manage_group } = self;
        let flags = [create, edit, delete, manage_public_link, manage_members, manage_group];
        flags.into_iter().enumerate().map(|(index, flag)| u8::from(flag) << index).sum()
    }

    pub const fn from_bits(bits: u8) -> Self {
        Self {
            create: bits & 1 != 0,
            edit: bits & 2 != 0,
            delete: bits & 4 != 0,
            manage_public_link: bits & 8 != 0,
            manage_members: bits & 16 != 0,
            manage_group: bits & 32 != 0,
        }
    }
}
