//! Folders and threads, a page at a time.

use knotwork_model::folders::{Folder, FolderKind};
use knotwork_model::id::{FolderId, GroupId};

use crate::db::FromRow;
use crate::{Actor, Core, Result};

#[derive(Default)]
pub struct Filter {
    pub kind: Option<FolderKind>,
    pub group: Option<GroupId>,
    pub parent: Option<FolderId>,
    /// Either if `None`, as is the next.
    pub archived: Option<bool>,
    pub trashed: Option<bool>,
}

/// Ties go by id.
#[derive(Clone, Copy)]
pub enum Order {
    /// Groups, then the person's own, then those for shared notes.
    Space,
    Oldest,
    LastActive,
    Id,
}

/// The folders whose key follows `after`, and the key to go on from if there are more.
pub async fn page(
    core: &Core,
    actor: &Actor,
    filter: Filter,
    order: Order,
    after: &str,
    limit: usize,
) -> Result<(Vec<Folder>, Option<String>)> {
    // Times are offset so that all have as many digits, and sort as text.
    let rank = match order {
        Order::Space => {
            "COALESCE(group_id, CASE for_shared WHEN 0 THEN 'personal' ELSE 'shared' END)"
        }
        Order::Oldest => "CAST(100000000000000 + created_at AS TEXT)",
        Order::LastActive => {
            "CAST(900000000000000 - CASE WHEN touched_at > created_at THEN touched_at ELSE created_at END AS TEXT)"
        }
        Order::Id => "''",
    };
    let reached = super::reached_by(actor);
    let query = sql!(
        "SELECT *, {rank} || id AS page_key FROM ({reached}) f
         WHERE {rank} || id > $2 AND kind = COALESCE($3, kind)
             AND (CAST($4 AS TEXT) IS NULL OR group_id = $4) AND (CAST($5 AS TEXT) IS NULL OR parent_id = $5)
             AND (CAST($6 AS BIGINT) IS NULL OR (archived_at IS NOT NULL) = ($6 = 1))
             AND (CAST($7 AS BIGINT) IS NULL OR (trashed_at IS NOT NULL) = ($7 = 1))
             AND (trashed_at IS NULL OR for_shared = 0)
         ORDER BY page_key LIMIT $8",
        actor.id(),
        after,
        filter.kind,
        filter.group,
        filter.parent,
        filter.archived,
        filter.trashed,
        limit + 1,
    );
    let mut rows = query.rows(&mut core.db.reader()).await?;
    let has_more = rows.len() > limit && rows.pop().is_some();
    let next = rows.last().filter(|_| has_more).map(|row| row.get("page_key")).transpose()?;
    let mut folders = rows.iter().map(Folder::from_row).collect::<Result<Vec<_>>>()?;
    folders.retain(super::is_shown);
    Ok((folders, next))
}
