//! The tools that only `/mcp` lists. A write that answers nothing answers its receipt.

mod access;
mod attachments;
mod folders;
mod notes;
mod reminders;
mod requests;
mod search;
mod threads;
mod versions;

use knotwork_core::folders::page::Filter;
use knotwork_model::folders::{Folder, FolderKind};
use knotwork_model::grants::Need::*;

use super::Effect::*;
use super::refusals::ASK_FOR_MORE;
use super::{Audience, Tool};

arguments! {
    #[derive(Clone, Copy, Default, PartialEq)]
    enum State {
        #[default]
        Active,
        Archived,
        Trash,
        All,
    }
}

impl State {
    fn of(folder: &Folder) -> &'static str {
        match () {
            () if folder.deleted_at.is_some() => "trash",
            () if folder.is_archived() => "archived",
            () => "active",
        }
    }

    fn filter(self, kind: FolderKind) -> Filter {
        let (archived, trashed) = match self {
            Self::Active => (Some(false), Some(false)),
            Self::Archived => (Some(true), Some(false)),
            Self::Trash => (None, Some(true)),
            Self::All => (None, None),
        };
        Filter { kind: Some(kind), archived, trashed, ..Filter::default() }
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let about_access = format!(
        "Says what this connection may do: its level, its places, where it may write, its limits and the person's time zone. {ASK_FOR_MORE}"
    );
    let reading = [
        Tool::new("get_access", "Check this connection's access", Reads, &[], access::describe)
            .described(&about_access),
        Tool::new("get_operation", "Check on a write", Reads, &[], access::operation),
        Tool::new("get_guide", "Read a guide", Reads, &[], access::guide),
        Tool::new("search", "Search", Reads, &[Read], search::search),
        Tool::new("list_threads", "List threads", Reads, &[Read, Append], threads::list),
        Tool::new("get_thread", "Read a thread", Reads, &[Read], threads::get),
        Tool::new("list_statuses", "List statuses", Reads, &[Organize], threads::statuses),
        Tool::new("list_folders", "List folders", Reads, &[Read], folders::list),
        Tool::new("get_note", "Read a note", Reads, &[Read], notes::get),
        Tool::new("get_note_history", "List a note's versions", Reads, &[Read], versions::list),
        Tool::new("get_note_version", "Read a version", Reads, &[Read], versions::get),
        Tool::new("read_note_attachment", "Look at an image", Reads, &[Read], attachments::image),
        Tool::new("read_note_file", "Read a file", Reads, &[Read], attachments::file),
        Tool::new("list_reminders", "List a thread's reminders", Reads, &[Read], reminders::list),
        Tool::new("get_reminder", "Read a reminder", Reads, &[Read], reminders::get),
    ];
    let adding = [
        Tool::new("create_note", "Add a note", Adds, &[Capture], notes::create),
        Tool::new("upload_note_image", "Upload an image", Adds, &[Append], attachments::upload),
        Tool::new("create_thread", "Create a thread", Adds, &[Add], threads::create),
        Tool::new("create_folder", "Create a folder", Adds, &[Organize], folders::create),
    ];
    let changing = [
        Tool::new("update_note", "Change a note's text", Overwrites, &[Add], notes::update),
        Tool::new("update_note_properties", "Pin a note or mark it done", Sets, &[Organize], notes::mark),
        Tool::new("move_note", "Move a note", Sets, &[Add], notes::relocate),
        Tool::new("trash_note", "Move a note to the trash", Overwrites, &[Add], notes::trash)
            .described("Moves a note to the trash, from which restore_note brings it back."),
        Tool::new("restore_note", "Restore a note", Sets, &[Add], notes::restore)
            .described("Brings a note back from the trash, with the thread or folders that it was in."),
        Tool::new("restore_note_version", "Restore a version", Overwrites, &[Add], versions::restore),
        Tool::new("update_thread", "Change a thread", Sets, &[Organize], threads::update),
        Tool::new("move_thread", "Move a thread", Sets, &[Organize], threads::relocate),
        Tool::new("archive_thread", "Archive a thread", Sets, &[Organize], |c, thread| threads::archive(c, thread, true))
            .described("Archives a thread. Its notes stay readable, and nothing in it can change until it is unarchived."),
        Tool::new("unarchive_thread", "Unarchive a thread", Sets, &[Organize], |c, thread| threads::archive(c, thread, false))
            .described("Makes an archived thread active again."),
        Tool::new("trash_thread", "Move a thread to the trash", Overwrites, &[Delete], threads::trash)
            .described("Moves a thread and its notes to the trash, from which restore_thread brings them back."),
        Tool::new("restore_thread", "Restore a thread", Sets, &[Delete], threads::restore)
            .described("Brings a thread back from the trash, with the notes that went with it."),
        Tool::new("rename_folder", "Rename a folder", Sets, &[Organize], folders::rename),
        Tool::new("move_folder", "Move a folder", Sets, &[Organize], folders::relocate)
            .confirming(|name, threads| format!("Move “{name}” and its {threads}?")),
        Tool::new("trash_folder", "Move a folder to the trash", Overwrites, &[Delete], folders::trash)
            .described("Moves a folder to the trash with all that it holds. If that includes threads, the person must confirm.")
            .confirming(|name, threads| format!("Move “{name}” and its {threads} to Trash?")),
        Tool::new("delete_folder_container", "Remove a folder and keep its contents", Overwrites, &[Delete], folders::dissolve)
            .described("Moves what a folder holds up to its parent, and the empty folder to the trash. If it holds threads, the person must confirm.")
            .confirming(|name, threads| format!("Move “{name}” to Trash and keep its {threads}?")),
        Tool::new("restore_folder", "Restore a folder", Sets, &[Delete], folders::restore)
            .described("Brings a folder back from the trash, with all that went with it."),
    ];
    let reminding = [
        Tool::new("set_reminder", "Set a reminder", Sets, &[Add], reminders::set),
        Tool::new("remove_reminder", "Remove a reminder", Overwrites, &[Add], reminders::remove)
            .described("Removes the reminder on a thread, or on one of its notes."),
    ];
    let requested = [
        Tool::new("list_requests", "List requests", Reads, &[Add], requests::list),
        Tool::new("get_request", "Read a request", Reads, &[Add], requests::get),
        Tool::new("claim_request", "Claim a request", Adds, &[Add], requests::claim)
            .described("Takes a request on, so that nobody else does. Keep the claim_id that it answers: it is shown once."),
        Tool::new("report_request_status", "Report on a request", Adds, &[Add], requests::report),
        Tool::new("complete_request", "Complete a request", Adds, &[Add], requests::complete),
    ];
    let writing = adding
        .map(Tool::needing_operation_id)
        .into_iter()
        .chain(changing.map(Tool::needing_revision));
    let requested = requested.map(|tool| tool.only_for(Audience::ReceiversOfRequests));
    reading.into_iter().chain(writing).chain(reminding).chain(requested).collect()
}
