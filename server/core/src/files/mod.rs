//! Notes and attachments as files, for an assistant with a shell.

pub mod export;
pub mod header;
pub(crate) mod layout;
pub mod sync;
pub mod tokens;

use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::{FolderId, GroupId};
use knotwork_model::notes::Note;
use serde::{Deserialize, Serialize};

use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Result, folders, spaces};

/// Which notes a transfer token opens. This is a stored format, and the manifest's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Range {
    All,
    Personal,
    Shared,
    Group { group_id: GroupId },
    Folder { folder_id: FolderId },
}

/// A range as it is now.
struct Extent {
    space: Option<Space>,
    /// The range's folder, and all below it.
    folders: Option<Vec<FolderId>>,
}

impl Range {
    async fn extent(self, db: &mut Conn, actor: &Actor) -> Result<Extent> {
        let space = match self {
            Self::All => None,
            Self::Personal => Some(Space::Personal),
            Self::Shared => Some(Space::Shared),
            Self::Group { group_id } => {
                spaces::rights_within(db, actor, Some(group_id)).await?;
                Some(Space::Group { group_id })
            }
            Self::Folder { folder_id } => {
                let (space, below) = (
                    folders::visible(db, actor, folder_id).await?.space,
                    folders::tree::below(folder_id),
                );
                let folders = sql!("SELECT id FROM folders WHERE id IN {below}").all(db).await?;
                return Ok(Extent { space: Some(space), folders: Some(folders) });
            }
        };
        Ok(Extent { space, folders: None })
    }

    /// For a token that was issued while the place could be seen.
    async fn remaining(self, db: &mut Conn, actor: &Actor) -> Result<Extent> {
        self.extent(db, actor).await.map_err(|error| {
            match error.is(Code::GroupNotFound) || error.is(Code::FolderNotFound) {
                true => Code::Forbidden
                    .because("The group or folder that this token opens can no longer be seen.")
                    .into(),
                false => error,
            }
        })
    }
}

impl Extent {
    fn covers(&self, space: Space, folder: Option<FolderId>) -> bool {
        self.space.is_none_or(|own| own == space)
            && self
                .folders
                .as_ref()
                .is_none_or(|folders| folder.is_some_and(|folder| folders.contains(&folder)))
    }

    fn require(&self, note: &Note) -> Result<()> {
        ensure(
            self.covers(note.space(), note.folder_id),
            Code::Forbidden.because("That note is outside this token's range."),
        )
    }
}
