//! Folders in a person's notes, in what is shared with them, and in groups.

pub mod change;
pub mod delete;
pub(crate) mod tree;

use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, Folders, Space};
use knotwork_model::id::FolderId;
use knotwork_model::permissions::{ShareRole, Standing};
use knotwork_model::text;

use crate::db::{Conn, FromRow, Query, Row};
use crate::{Actor, Core, Result};

pub async fn list(core: &Core, actor: &Actor) -> Result<Folders> {
    let mut folders: Vec<Folder> = select(actor).all(&mut core.db.reader()).await?;
    folders.sort_by_cached_key(|folder| {
        (folder.space, folder.parent_id, text::name_key(&folder.name), folder.id)
    });
    Ok(Folders { folders })
}

/// A folder that the actor cannot see is not found, exactly like one that does not exist.
pub(crate) async fn visible(conn: &mut Conn, actor: &Actor, id: FolderId) -> Result<Folder> {
    Ok(select(actor)
        .then(" AND f.id = ")
        .value(&id)
        .optional(conn)
        .await?
        .ok_or(Code::FolderNotFound)?)
}

fn select(actor: &Actor) -> Query {
    sql!(
        "SELECT f.id, f.name, f.parent_id, f.for_shared, f.created_at, m.group_id, r.rights
         FROM folders f LEFT JOIN members m ON m.user_id = $1 AND m.group_id = f.space_id
         LEFT JOIN roles r ON r.id = m.role_id
         WHERE f.deleted_path IS NULL
             AND f.space_id IN (SELECT $1 UNION ALL SELECT group_id FROM members WHERE user_id = $1)",
        actor.id(),
    )
}

impl FromRow for Folder {
    fn from_row(row: &Row) -> Result<Self> {
        let (space, standing) = match row.get("group_id")? {
            Some(group_id) => (Space::Group { group_id }, Standing::Member(row.get("rights")?)),
            None if row.get("for_shared")? => (Space::Shared, Standing::Shared(ShareRole::Viewer)),
            None => (Space::Personal, Standing::Owner),
        };
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            parent_id: row.get("parent_id")?,
            space,
            created_at: row.get("created_at")?,
            permissions: standing.folder_permissions(),
        })
    }
}
