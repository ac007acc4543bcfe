//! Notes and what they hold.

use crate::content::*;
use crate::endpoint::{Events, File, endpoints};
use crate::id::*;
use crate::notes::*;
use crate::public::*;
use crate::search::*;
use crate::trash::*;
use crate::versions::*;

// Notes.
endpoints! {
    /// Creates a note.
    CreateNote = Connected POST "/api/notes", body NewNote => 201 Note;
    /// The notes that the caller can see.
    ListNotes = Connected GET "/api/notes", query NoteQuery => 200 Vec<Note>;
    /// A note, by its id or by any words followed by a hyphen and its id.
    GetNote { id: String } = Connected GET "/api/notes/{id}" => 200 Note;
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
    Search = Connected GET "/api/search", query SearchQuery => 200 SearchResults;
    /// Streams the changes that the caller may see.
    WatchChanges = SignedIn GET "/api/events" => 200 Events<Change>;
}

// Live editing where WebSockets are blocked.
endpoints! {
    /// Opens a link that carries the frames of `/collab`. It ends when it is not polled for 30 seconds.
    OpenLink = SignedIn POST "/api/collab/links" => 201 PolledLink;
    /// Sends frames. Wait for the answer before sending more.
    SendFrames { id: String } = SignedIn POST "/api/collab/links/{id}", body Frames => 204;
    /// Waits up to 20 seconds for frames. After any failure, open a new link and sync again.
    PollFrames { id: String } = SignedIn GET "/api/collab/links/{id}" => 200 Frames;
    /// Ends a link.
    CloseLink { id: String } = SignedIn DELETE "/api/collab/links/{id}" => 204;
    /// Whether something between browsers and the server blocks WebSockets.
    GetNetwork = SiteAdmin GET "/api/admin/network" => 200 Network;
}

// What notes hold.
endpoints! {
    /// A note's Markdown and outline, or one section.
    GetContent { id: NoteId }
        = Connected GET "/api/notes/{id}/content", query ContentQuery => 200 Content;
    /// Where a note's wikilinks lead.
    GetLinks { id: NoteId } = SignedIn GET "/api/notes/{id}/links" => 200 Links;
    /// Settles which note an ambiguous wikilink means.
    SetLinks { id: NoteId } = SignedIn POST "/api/notes/{id}/links", body LinkTargets => 204;
    /// The notes that link to this one.
    GetBacklinks { id: NoteId } = SignedIn GET "/api/notes/{id}/backlinks" => 200 Backlinks;
    /// Attaches the multipart field `file` to a note.
    CreateUpload { id: NoteId } = Attaching POST "/api/notes/{id}/uploads", body File => 201 Upload;
    /// Copies another note's attachment into this one. One of its own is returned as it is.
    CopyUpload { id: NoteId, upload_id: UploadId }
        = SignedIn POST "/api/notes/{id}/uploads/{uploadId}/copy" => 201 Upload;
    /// An attachment.
    GetUpload { id: UploadId } = Attaching GET "/api/uploads/{id}" => 200 File;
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
