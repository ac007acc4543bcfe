//! Creating, moving and deleting notes and folders, from whichever menu, key or drag.

mod actions;
mod dialogs;
mod menus;
mod moving;
mod threads;

pub use actions::Actions;
pub use dialogs::{Ask, Dialogs};
use knotwork_model::folders::Space;
use knotwork_model::id::{FolderId, NoteId};

use crate::workspace::Listing;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Note(NoteId),
    Folder(FolderId),
}

/// A folder, or the top level of a space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub space: Space,
    pub folder: Option<FolderId>,
}

impl Place {
    pub fn listing(self) -> Listing {
        self.folder.map_or(Listing::Top(self.space), Listing::Folder)
    }

    fn group_id(self) -> Option<String> {
        self.space.group_id().map(|id| id.to_string())
    }

    fn folder_id(self) -> Option<String> {
        self.folder.map(|id| id.to_string())
    }
}
