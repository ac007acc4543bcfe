//! Groups, which own notes and folders together.

use knotwork_model::groups::{Group, GroupRole, RolePermissions};
use knotwork_model::text;

use crate::db::{FromRow, Query, Row};
use crate::{Actor, Core, Result};

/// What `GroupRole` reads of the role `r`.
const ROLE_COLUMNS: &str = "r.id AS role_id, r.builtin, r.name AS role_name, r.rights,
    (SELECT COUNT(*) FROM members WHERE role_id = r.id) AS member_count";

pub async fn list(core: &Core, actor: &Actor) -> Result<Vec<Group>> {
    let rows = select(actor).then("m.user_id = $1").rows(&mut core.db.reader()).await?;
    let mut groups = rows.iter().map(|row| read(row, actor)).collect::<Result<Vec<_>>>()?;
    groups.sort_by_cached_key(|group| {
        let builtin = group.my_role.as_ref().and_then(|role| role.builtin);
        (builtin.is_none(), builtin, text::name_key(&group.name), group.id)
    });
    Ok(groups)
}

fn select(actor: &Actor) -> Query {
    sql!(
        "SELECT g.id, g.name, g.created_at, s.auto_versions, {ROLE_COLUMNS} FROM user_groups g
         JOIN spaces s ON s.id = g.id LEFT JOIN members m ON m.group_id = g.id AND m.user_id = $1
         LEFT JOIN roles r ON r.id = m.role_id WHERE ",
        actor.id(),
    )
}

fn read(row: &Row, actor: &Actor) -> Result<Group> {
    let is_member = row.get::<Option<String>>("role_id")?.is_some();
    let my_role = is_member.then(|| GroupRole::from_row(row)).transpose()?;
    let rights = my_role.as_ref().map(|role| role.permissions.rights).unwrap_or_default();
    Ok(Group {
        id: row.get("id")?,
        name: row.get("name")?,
        my_role,
        can_manage_members: rights.manage_members || actor.user.is_admin,
        can_manage_group: rights.manage_group || actor.user.is_admin,
        auto_versions: row.get("auto_versions")?,
        created_at: row.get("created_at")?,
    })
}

impl FromRow for GroupRole {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("role_id")?,
            builtin: row.get("builtin")?,
            name: row.get("role_name")?,
            permissions: RolePermissions { read: true, rights: row.get("rights")? },
            member_count: row.get("member_count")?,
        })
    }
}
