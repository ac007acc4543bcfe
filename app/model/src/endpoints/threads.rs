//! Threads, requests and reminders. `/api/folders` lists threads and deletes them.

use crate::endpoint::endpoints;
use crate::folders::*;
use crate::id::*;
use crate::notes::*;
use crate::reminders::*;
use crate::threads::*;

endpoints! {
    /// Creates a thread.
    CreateThread = SignedIn POST "/api/threads", body NewThread => 201 Folder;
    /// The caller's Inbox, which is made on first use.
    OpenInbox = SignedIn PUT "/api/inbox" => 200 Folder;
    /// Renames, moves, describes or archives a thread, or sets its status.
    ChangeThread { id: FolderId }
        = SignedIn PATCH "/api/threads/{id}", body ThreadChange => 200 Folder;
    /// A thread's notes with their text.
    GetTimeline { id: FolderId }
        = SignedIn GET "/api/threads/{id}/notes", query TimelineQuery => 200 Timeline;
    /// Adds a note. The `@name` of a connection that receives requests makes it a request.
    PostToThread { id: FolderId } = SignedIn POST "/api/threads/{id}/notes", body Post => 201 Note;
    /// Pins a note, or marks it done.
    MarkNote { id: NoteId } = SignedIn PATCH "/api/notes/{id}/marks", body Marks => 200 Note;
    /// The statuses that threads in a space can have.
    GetStatuses = SignedIn GET "/api/statuses", query StatusQuery => 200 Statuses;
    /// Replaces them.
    SetStatuses = SignedIn PUT "/api/statuses", query StatusQuery, body Statuses => 200 Statuses;
    /// Adds the answer to a request's question.
    AnswerRequest { id: RequestId } = SignedIn POST "/api/requests/{id}/answer", body Post => 201 Note;
    /// Asks the connection to stop. Sent again, or before it has begun, it ends the request.
    CancelRequest { id: RequestId } = SignedIn POST "/api/requests/{id}/cancel" => 204;
    /// The caller's reminders.
    ListReminders = SignedIn GET "/api/reminders" => 200 Reminders;
    /// Sets the reminder on the note or thread with this id.
    SetReminder { id: PlaceId } = SignedIn PUT "/api/reminders/{id}", body Rule => 200 Reminder;
    /// Removes it.
    RemoveReminder { id: PlaceId } = SignedIn DELETE "/api/reminders/{id}" => 204;
    /// Puts it off.
    SnoozeReminder { id: PlaceId } = SignedIn POST "/api/reminders/{id}/snooze", body Snooze => 204;
    /// Moves it to its next time, or removes it if there is none.
    DismissReminder { id: PlaceId } = SignedIn POST "/api/reminders/{id}/dismiss" => 204;
}
