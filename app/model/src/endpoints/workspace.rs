//! Folders and groups.

use crate::endpoint::endpoints;
use crate::folders::*;
use crate::groups::*;
use crate::id::*;
use crate::storage::*;

endpoints! {
    /// Every folder that the caller can see.
    ListFolders = Connected GET "/api/folders" => 200 Folders;
    /// Creates a folder.
    CreateFolder = SignedIn POST "/api/folders", body NewFolder => 201 Folder;
    /// Renames or moves a folder.
    ChangeFolder { id: FolderId }
        = SignedIn PATCH "/api/folders/{id}", body FolderChange => 200 Folder;
    /// Deletes a folder, and moves its notes to the trash.
    DeleteFolder { id: FolderId }
        = SignedIn DELETE "/api/folders/{id}", body FolderDeletion => 200 DeletedFolder;
    /// The deleted folders and threads that the caller can restore.
    ListTrashedFolders = SignedIn GET "/api/trash/folders" => 200 Folders;
    /// Restores a folder or thread with all that was deleted with it.
    RestoreFolder { id: FolderId } = SignedIn POST "/api/trash/folders/{id}/restore" => 200 Folder;
    /// Deletes a folder or thread in the trash for good, with its notes.
    PurgeFolder { id: FolderId } = SignedIn DELETE "/api/trash/folders/{id}" => 204;
    /// The caller's groups.
    ListGroups = SignedIn GET "/api/groups" => 200 Vec<Group>;
    /// Creates a group, with the caller as its Admin.
    CreateGroup = SignedIn POST "/api/groups", body NewGroup => 201 Group;
    /// One group.
    GetGroup { id: GroupId } = SignedIn GET "/api/groups/{id}" => 200 Group;
    /// Renames a group, or switches its automatic versions.
    ChangeGroup { id: GroupId } = SignedIn PATCH "/api/groups/{id}", body GroupChange => 200 Group;
    /// Deletes a group, and hands over or deletes its notes.
    DeleteGroup { id: GroupId } = SignedIn DELETE "/api/groups/{id}", body GroupDeletion => 204;
    /// A group's roles.
    ListRoles { id: GroupId } = SignedIn GET "/api/groups/{id}/roles" => 200 Vec<GroupRole>;
    /// Creates a custom role.
    CreateRole { id: GroupId }
        = SignedIn POST "/api/groups/{id}/roles", body NewRole => 201 GroupRole;
    /// Renames a role, or changes what it allows.
    ChangeRole { id: GroupId, role_id: RoleId }
        = SignedIn PATCH "/api/groups/{id}/roles/{roleId}", body RoleChange => 200 GroupRole;
    /// Deletes a custom role. Those who held it become Members.
    DeleteRole { id: GroupId, role_id: RoleId }
        = SignedIn DELETE "/api/groups/{id}/roles/{roleId}" => 204;
    /// A group's members.
    ListMembers { id: GroupId } = SignedIn GET "/api/groups/{id}/members" => 200 Vec<Member>;
    /// Adds a person to a group.
    AddMember { id: GroupId } = SignedIn PUT "/api/groups/{id}/members", body NewMember => 200 Member;
    /// Changes a member's role.
    ChangeMember { id: GroupId, user_id: UserId }
        = SignedIn PATCH "/api/groups/{id}/members/{userId}", body MemberChange => 200 Member;
    /// Removes a member, or leaves the group.
    RemoveMember { id: GroupId, user_id: UserId }
        = SignedIn DELETE "/api/groups/{id}/members/{userId}" => 204;
    /// What the caller's attachments take up.
    GetUsage = SignedIn GET "/api/storage" => 200 Usage;
    /// What a group's attachments take up.
    GetGroupUsage { id: GroupId } = SignedIn GET "/api/groups/{id}/storage" => 200 Usage;
}
