//! The tools of `/api/mcp`. Nine of them are listed at `/mcp` too.

mod content;
mod folders;
mod notes;
mod shelf;
mod transfer;

pub(super) use content::outline_page;
use knotwork_model::grants::Need::*;

use super::Effect::*;
use super::{Audience, Tool};

pub(super) fn shared() -> Vec<Tool> {
    vec![
        Tool::new("list_notes", "List notes", Reads, &[Read], notes::list),
        Tool::new("read_note_outline", "Read a note's outline", Reads, &[Read], content::outline),
        Tool::new("read_note_section", "Read a section", Reads, &[Read], content::section),
        Tool::new("edit_note", "Edit a note", Overwrites, &[Add], content::edit),
        Tool::new("copy_note", "Copy a note", Adds, &[Add], notes::copy),
        Tool::new(
            "move_note_to_group",
            "Move a note into a group",
            Overwrites,
            &[Move],
            notes::move_to_group,
        ),
        Tool::new("list_trash", "List the trash", Reads, &[Read], notes::list_trash),
        Tool::new(
            "create_transfer_token",
            "Upload or download an attachment",
            Issues,
            &[Read],
            transfer::attachment,
        )
        .only_for(Audience::Connections),
        Tool::new("open_notes_as_files", "Open notes as files", Issues, &[Read], transfer::files)
            .only_for(Audience::Connections),
    ]
}

pub(super) fn own() -> Vec<Tool> {
    vec![
        Tool::new("search_notes", "Search notes", Reads, &[Read], notes::search),
        Tool::new("read_note_image", "Look at an image", Reads, &[Read], content::image),
        Tool::new("create_note", "Create a note", Adds, &[Capture], notes::create),
        Tool::new("move_note_to_folder", "File a note", Sets, &[Add], notes::file),
        Tool::new(
            "delete_note",
            "Move a note to the trash",
            Overwrites,
            &[Delete, Add],
            notes::delete,
        ),
        Tool::new("restore_note", "Restore a note", Sets, &[Delete, Add], notes::restore),
        Tool::new("list_folders", "List folders", Reads, &[Read], folders::list),
        Tool::new("create_folder", "Create a folder", Adds, &[Organize], folders::create),
        Tool::new("rename_folder", "Rename a folder", Sets, &[Organize], folders::rename),
        Tool::new("move_folder", "Move a folder", Sets, &[Organize], folders::relocate),
        Tool::new("delete_folder", "Delete a folder", Overwrites, &[Delete], folders::delete),
    ]
}
