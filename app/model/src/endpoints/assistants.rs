//! What assistants and scripts use, and how a person governs them.

use crate::connections::*;
use crate::edits::*;
use crate::endpoint::{File, MarkdownFile, endpoints};
use crate::id::*;

// Edits.
endpoints! {
    /// Changes a note's text.
    CreateEdit { id: NoteId } = Connected POST "/api/notes/{id}/edits", body NewEdit => 201 Edited;
    /// The changes made to a note through the API.
    ListEdits { id: NoteId } = Connected GET "/api/notes/{id}/edits" => 200 Edits;
    /// The text before and after an edit, for those who may edit the note.
    GetEdit { id: NoteId, edit_id: EditId }
        = SignedIn GET "/api/notes/{id}/edits/{editId}" => 200 EditDiff;
    /// Takes an edit back.
    RevertEdit { id: NoteId, edit_id: EditId }
        = Connected POST "/api/notes/{id}/edits/{editId}/revert" => 201 Edited;
}

// Connections.
endpoints! {
    /// The caller's tokens and connected apps, newest first.
    ListConnections = SignedIn GET "/api/auth/tokens", query ConnectionQuery => 200 Connections;
    /// Makes a personal token.
    CreateToken = SignedIn POST "/api/auth/tokens", body NewToken => 201 IssuedToken;
    /// Changes a connection's label or access, from its next request on.
    ChangeConnection { id: ConnectionId }
        = SignedIn PATCH "/api/auth/tokens/{id}", body ConnectionChange => 200 Connection;
    /// Revokes a connection.
    RevokeConnection { id: ConnectionId } = SignedIn DELETE "/api/auth/tokens/{id}" => 204;
    /// What a connection changed in the last 30 days.
    ListActivity { id: ConnectionId }
        = SignedIn GET "/api/auth/tokens/{id}/activity", query ActivityQuery => 200 ActivityPage;
    /// Undoes what a connection changed, and keeps people's later work.
    UndoActivity { id: ConnectionId }
        = SignedIn POST "/api/auth/tokens/{id}/undo", body Undo => 200 Undone;
    /// What an app is asking for.
    GetConsentRequest = SignedIn GET "/api/oauth/request", query ConsentQuery => 200 ConsentRequest;
    /// Answers an app. The browser then goes to `redirectTo`.
    DecideConsent = SignedIn POST "/api/oauth/decision", body Consent => 200 ConsentOutcome;
    /// The guides for assistants, as a skill.
    GetSkill = Anyone GET "/api/skill/SKILL.md" => 200 MarkdownFile;
}

// Notes as files.
endpoints! {
    /// Every note in the token's range, as a `.tar.gz`.
    ExportFiles = Transferring GET "/api/transfer/export" => 200 File;
    /// One note as a file.
    GetNoteFile { id: NoteId } = Transferring GET "/api/transfer/notes/{id}" => 200 MarkdownFile;
    /// Merges a file into its note. A file with no `id` makes a note, and answers 201.
    PutNoteFile = Transferring PUT "/api/transfer/notes", body MarkdownFile => 200 Synced;
    /// Ends the token that this request carries.
    RevokeTransferToken = Transferring DELETE "/api/transfer/token" => 204;
}
