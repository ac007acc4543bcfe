//! Groups, their roles and their members.

use crate::id::{GroupId, RoleId, UserId};
use crate::permissions::GroupRights;
use crate::time::Timestamp;

words! {
    #[derive(PartialOrd, Ord)]
    pub enum BuiltinRole {
        Admin,
        Member,
    }
}

requests! {
    pub struct NewGroup {
        pub name: String,
    }

    #[derive(Default)]
    pub struct GroupChange {
        ? pub name: String,
        ? pub auto_versions: bool,
    }

    pub struct NewRole {
        pub name: String,
        pub permissions: GroupRights,
    }

    #[derive(Default)]
    pub struct RoleChange {
        ? pub name: String,
        ? pub permissions: GroupRights,
    }

    pub struct NewMember {
        pub email: String,
        ? /// The built-in Member role if left out.
        pub role_id: String,
    }

    pub struct MemberChange {
        pub role_id: String,
    }
}

responses! {
    #[serde(tag = "mode", deny_unknown_fields)]
    pub enum GroupDeletion {
        /// The notes become the personal notes of one of the group's Admins.
        #[serde(rename_all = "camelCase")]
        Transfer { transfer_to: String },
        /// The notes are deleted for good.
        Delete {},
    }

    pub struct Group {
        pub id: GroupId,
        pub name: String,
        /// Null for a site admin who is not a member.
        pub my_role: Option<GroupRole>,
        pub can_manage_members: bool,
        pub can_manage_group: bool,
        pub auto_versions: bool,
        pub created_at: Timestamp,
    }

    pub struct GroupRole {
        pub id: RoleId,
        pub builtin: Option<BuiltinRole>,
        /// Null for the built-in roles.
        pub name: Option<String>,
        pub permissions: RolePermissions,
        pub member_count: i64,
    }

    #[derive(Copy)]
    pub struct RolePermissions {
        pub read: bool,
        #[serde(flatten)]
        pub rights: GroupRights,
    }

    pub struct Member {
        pub user_id: UserId,
        pub email: String,
        pub display_name: String,
        pub role_id: RoleId,
        pub builtin: Option<BuiltinRole>,
    }
}

impl Group {
    /// What the caller may do with the group's notes.
    pub fn rights(&self) -> GroupRights {
        self.my_role.as_ref().map(|role| role.permissions.rights).unwrap_or_default()
    }
}
