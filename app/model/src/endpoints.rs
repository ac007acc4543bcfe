//! Every endpoint of the HTTP API.

use crate::accounts::*;
use crate::content::*;
use crate::endpoint::{Events, File, endpoints};
use crate::folders::*;
use crate::groups::*;
use crate::id::*;
use crate::limits::*;
use crate::notes::*;
use crate::public::*;
use crate::search::*;
use crate::storage::*;
use crate::trash::*;
use crate::versions::*;

// Accounts.
endpoints! {
    /// Answers while the server runs.
    GetHealth = Anyone GET "/healthz" => 200 Health;
    /// How to sign in, and the site's size limits.
    GetConfig = Anyone GET "/api/auth/config" => 200 SiteConfig;
    /// Creates the first admin with the set-up link's token, and signs in.
    SetUp = Anyone POST "/api/auth/setup", body InvitedRegistration => 201 User;
    /// Signs in with a password.
    LogIn = Anyone POST "/api/auth/login", body Credentials => 200 User;
    /// Ends this browser's session.
    LogOut = Anyone POST "/api/auth/logout" => 204;
    /// Creates an account, where the site allows that, and signs in.
    Register = Anyone POST "/api/auth/register", body Registration => 201 User;
    /// Checks an invitation without using it.
    InspectInvite = Anyone POST "/api/auth/invite/inspect", body LinkToken => 200 InviteValidity;
    /// Creates an account from an invitation, and signs in.
    AcceptInvite = Anyone POST "/api/auth/invite/accept", body InvitedRegistration => 201 User;
    /// The signed-in person.
    GetMe = SignedIn GET "/api/auth/me" => 200 User;
    /// Changes the username, the name or automatic versions.
    ChangeProfile = SignedIn PATCH "/api/auth/profile", body ProfileChange => 200 User;
    /// Changes the password, and signs out every other session.
    ChangePassword = SignedIn POST "/api/auth/password", body PasswordChange => 204;
    /// People the caller already works with, by part of a name or email.
    SuggestUsers = SignedIn GET "/api/users/suggest", query SuggestQuery => 200 Suggestions;
}

// Notes.
endpoints! {
    /// Creates a note.
    CreateNote = SignedIn POST "/api/notes", body NewNote => 201 Note;
    /// The notes that the caller can see.
    ListNotes = SignedIn GET "/api/notes", query NoteQuery => 200 Vec<Note>;
    /// A note, by its id or by any words followed by a hyphen and its id.
    GetNote { id: String } = SignedIn GET "/api/notes/{id}" => 200 Note;
    /// A personal note, by its address.
    GetNoteByPath { handle: String, slug: String }
        = SignedIn GET "/api/notes/by-path/{handle}/{slug}" => 200 Note;
    /// A group's note, by its address.
    GetNoteByGroupPath { group_id: GroupId, slug: String }
        = SignedIn GET "/api/notes/by-group-path/{groupId}/{slug}" => 200 Note;
    /// Changes a note's title or slug.
    ChangeNote { id: NoteId } = SignedIn PATCH "/api/notes/{id}", body NoteChange => 200 Note;
    /// Moves a note to the trash.
    TrashNote { id: NoteId } = SignedIn DELETE "/api/notes/{id}" => 204;
    /// Files a note in a folder.
    FileNote { id: NoteId } = SignedIn PUT "/api/notes/{id}/folder", body Filing => 200 Note;
    /// Moves a personal note into a group. Its shares, public link and versions go.
    MoveNote { id: NoteId } = SignedIn POST "/api/notes/{id}/move", body MoveToGroup => 200 Note;
    /// Copies a note with its attachments.
    CopyNote { id: NoteId } = SignedIn POST "/api/notes/{id}/copy", body CopyTarget => 201 Note;
    /// The people a note is shared with.
    ListShares { id: NoteId } = SignedIn GET "/api/notes/{id}/shares" => 200 Vec<Share>;
    /// Shares a note with a person, or changes their role.
    PutShare { id: NoteId } = SignedIn PUT "/api/notes/{id}/shares", body NewShare => 200 Share;
    /// Stops sharing a note with a person.
    DeleteShare { id: NoteId, user_id: UserId }
        = SignedIn DELETE "/api/notes/{id}/shares/{userId}" => 204;
    /// A token that opens the note on `/collab` for two minutes.
    IssueCollabToken { id: NoteId }
        = SignedIn POST "/api/notes/{id}/collab-token", body CollabTokenRequest => 200 CollabToken;
    /// Finds notes by title and text.
    Search = SignedIn GET "/api/search", query SearchQuery => 200 SearchResults;
    /// Streams the changes that the caller may see.
    WatchChanges = SignedIn GET "/api/events" => 200 Events<Change>;
}

// What notes hold.
endpoints! {
    /// A note's Markdown and outline, or one section.
    GetContent { id: NoteId }
        = SignedIn GET "/api/notes/{id}/content", query ContentQuery => 200 Content;
    /// Where a note's wikilinks lead.
    GetLinks { id: NoteId } = SignedIn GET "/api/notes/{id}/links" => 200 Links;
    /// Settles which note an ambiguous wikilink means.
    SetLinks { id: NoteId } = SignedIn POST "/api/notes/{id}/links", body LinkTargets => 204;
    /// The notes that link to this one.
    GetBacklinks { id: NoteId } = SignedIn GET "/api/notes/{id}/backlinks" => 200 Backlinks;
    /// Attaches the multipart field `file` to a note.
    CreateUpload { id: NoteId } = SignedIn POST "/api/notes/{id}/uploads", body File => 201 Upload;
    /// Copies another note's attachment into this one. One of its own is returned as it is.
    CopyUpload { id: NoteId, upload_id: UploadId }
        = SignedIn POST "/api/notes/{id}/uploads/{uploadId}/copy" => 201 Upload;
    /// An attachment.
    GetUpload { id: UploadId } = SignedIn GET "/api/uploads/{id}" => 200 File;
    /// Draws a Mermaid diagram.
    DrawDiagram = SignedIn POST "/api/render/diagram", body DiagramSource => 200 Diagram;
}

// Public pages.
endpoints! {
    /// A note's public link.
    GetPublicLink { id: NoteId } = SignedIn GET "/api/notes/{id}/public-link" => 200 PublicLink;
    /// Turns the public link on, with a new token.
    RenewPublicLink { id: NoteId } = SignedIn PUT "/api/notes/{id}/public-link" => 200 PublicLink;
    /// Turns the public link off.
    DeletePublicLink { id: NoteId } = SignedIn DELETE "/api/notes/{id}/public-link" => 204;
    /// Gives the public page a custom address.
    SetPublicSlug { id: NoteId }
        = SignedIn PUT "/api/notes/{id}/public-link/slug", body PublicSlug => 200 PublicLink;
    /// Removes the custom address.
    DeletePublicSlug { id: NoteId } = SignedIn DELETE "/api/notes/{id}/public-link/slug" => 204;
    /// Sets the public page's width.
    SetPublicWidth { id: NoteId }
        = SignedIn PUT "/api/notes/{id}/public-width", body PublicWidth => 200 PublicWidth;
    /// A public note, by its token.
    GetPublicNote { token: String } = Anyone GET "/api/public/notes/{token}" => 200 PublicNote;
    /// A public note, by its custom address.
    GetNamedPublicNote { handle: String, slug: String }
        = Anyone GET "/api/public/notes/{handle}/{slug}" => 200 PublicNote;
    /// An attachment of a public note, by the note's token.
    GetPublicUpload { token: String, upload_id: UploadId }
        = Anyone GET "/api/public/notes/{token}/uploads/{uploadId}" => 200 File;
    /// An attachment of a public note, by the note's custom address.
    GetNamedPublicUpload { handle: String, slug: String, upload_id: UploadId }
        = Anyone GET "/api/public/notes/{handle}/{slug}/uploads/{uploadId}" => 200 File;
}

// Versions and the trash.
endpoints! {
    /// A note's versions, newest first.
    ListVersions { id: NoteId }
        = SignedIn GET "/api/notes/{id}/versions", query VersionQuery => 200 Versions;
    /// Saves the note's text as a version that is never thinned out.
    SaveVersion { id: NoteId }
        = SignedIn POST "/api/notes/{id}/versions", body NewVersion => 201 SavedVersion;
    /// A version's text.
    GetVersion { id: NoteId, seq: u32 }
        = SignedIn GET "/api/notes/{id}/versions/{seq}" => 200 VersionContent;
    /// Names a version, which makes it manual.
    NameVersion { id: NoteId, seq: u32 }
        = SignedIn PATCH "/api/notes/{id}/versions/{seq}", body VersionName => 200 Version;
    /// Deletes a version.
    DeleteVersion { id: NoteId, seq: u32 } = SignedIn DELETE "/api/notes/{id}/versions/{seq}" => 204;
    /// Makes a version's text the note's text.
    ApplyVersion { id: NoteId, seq: u32 }
        = SignedIn POST "/api/notes/{id}/versions/{seq}/apply", body VersionApplication
        => 200 AppliedVersion;
    /// The deleted notes that the caller can restore.
    ListTrash = SignedIn GET "/api/trash" => 200 Trash;
    /// Puts deleted notes back where they were.
    RestoreNotes = SignedIn POST "/api/trash/restore", body NoteIds => 200 Restored;
    /// Deletes notes in the trash for good.
    PurgeNotes = SignedIn POST "/api/trash/purge", body NoteIds => 200 Purged;
}

// Folders and groups.
endpoints! {
    /// Every folder that the caller can see.
    ListFolders = SignedIn GET "/api/folders" => 200 Folders;
    /// Creates a folder.
    CreateFolder = SignedIn POST "/api/folders", body NewFolder => 201 Folder;
    /// Renames or moves a folder.
    ChangeFolder { id: FolderId }
        = SignedIn PATCH "/api/folders/{id}", body FolderChange => 200 Folder;
    /// Deletes a folder, and moves its notes to the trash.
    DeleteFolder { id: FolderId }
        = SignedIn DELETE "/api/folders/{id}", body FolderDeletion => 200 DeletedFolder;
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

// Administration.
endpoints! {
    /// Invitations, newest first.
    ListInvites = SiteAdmin GET "/api/admin/invites" => 200 Vec<Invite>;
    /// Makes a one-time invitation link.
    CreateInvite = SiteAdmin POST "/api/admin/invites", body NewInvite => 201 IssuedInvite;
    /// Revokes an invitation.
    RevokeInvite { id: InviteId } = SiteAdmin DELETE "/api/admin/invites/{id}" => 204;
    /// The sign-in settings.
    GetAuthSettings = SiteAdmin GET "/api/admin/auth/settings" => 200 AuthSettings;
    /// Changes the sign-in settings.
    ChangeAuthSettings
        = SiteAdmin PATCH "/api/admin/auth/settings", body AuthSettingsChange => 200 AuthSettings;
    /// The site's limits and their latest changes.
    GetLimits = SiteAdmin GET "/api/admin/limits" => 200 SiteLimits;
    /// Changes limits, with immediate effect.
    ChangeLimits = SiteAdmin PATCH "/api/admin/limits", body LimitsChange => 200 SiteLimits;
    /// Every account, oldest first.
    ListUsers = SiteAdmin GET "/api/admin/users" => 200 Vec<AdminUser>;
    /// Puts a person on a storage plan.
    SetUserPlan { id: UserId }
        = SiteAdmin PATCH "/api/admin/users/{id}/storage-plan", body PlanChoice => 200 AdminUser;
    /// Every group on the site.
    ListAllGroups = SiteAdmin GET "/api/admin/groups" => 200 Vec<AdminGroup>;
    /// Puts a group on a storage plan.
    SetGroupPlan { id: GroupId }
        = SiteAdmin PATCH "/api/admin/groups/{id}/storage-plan", body PlanChoice => 200 AdminGroup;
    /// The storage plans.
    ListPlans = SiteAdmin GET "/api/admin/storage-plans" => 200 Plans;
    /// Creates a storage plan.
    CreatePlan = SiteAdmin POST "/api/admin/storage-plans", body NewPlan => 201 Plan;
    /// Chooses the plans that new people and groups start on.
    ChangeDefaultPlans = SiteAdmin PATCH "/api/admin/storage-plans/defaults", body DefaultPlansChange
        => 200 DefaultPlans;
    /// Renames a storage plan, or changes its limit.
    ChangePlan { id: PlanId }
        = SiteAdmin PATCH "/api/admin/storage-plans/{id}", body PlanChange => 200 Plan;
    /// Deletes a storage plan that is not in use.
    DeletePlan { id: PlanId } = SiteAdmin DELETE "/api/admin/storage-plans/{id}" => 204;
    /// When versions are saved and thinned out.
    GetVersionSettings = SiteAdmin GET "/api/admin/versions/settings" => 200 VersionSettings;
    /// Changes when versions are saved and thinned out.
    ChangeVersionSettings = SiteAdmin PATCH "/api/admin/versions/settings", body VersionSettingsChange
        => 200 VersionSettings;
    /// How long the trash keeps notes.
    GetTrashSettings = SiteAdmin GET "/api/admin/trash/settings" => 200 TrashSettings;
    /// Changes how long the trash keeps notes.
    ChangeTrashSettings
        = SiteAdmin PATCH "/api/admin/trash/settings", body TrashSettings => 200 TrashSettings;
}
