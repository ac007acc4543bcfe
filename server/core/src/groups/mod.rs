//! Groups, which own notes and folders together.

pub mod delete;
pub mod members;
pub mod roles;

use knotwork_model::error::Code;
use knotwork_model::groups::*;
use knotwork_model::id::{GroupId, RoleId, UserId};
use knotwork_model::notes::Change;
use knotwork_model::permissions::GroupRights;
use knotwork_model::text;

use crate::db::{Conn, FromRow, Query, Row};
use crate::error::{ensure, ensure_some_change};
use crate::live::{self, Seats};
use crate::{Actor, Core, Result, spaces};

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

pub async fn get(core: &Core, actor: &Actor, id: GroupId) -> Result<Group> {
    visible(&mut core.db.reader(), actor, id).await
}

pub async fn create(core: &Core, actor: &Actor, new: NewGroup) -> Result<Group> {
    let name = text::group_name(&new.name)?;
    let (id, admin_role): (GroupId, RoleId) = (core.new_id(), core.new_id());
    let mut tx = core.db.begin().await?;
    sql!("INSERT INTO spaces (id, plan_id) SELECT $1, group_plan_id FROM site", id)
        .run(&mut tx)
        .await?;
    sql!(
        "INSERT INTO user_groups (id, name, created_at) VALUES ($1, $2, $3)",
        id,
        name,
        core.now()
    )
    .run(&mut tx)
    .await?;
    let roles = sql!(
        "INSERT INTO roles (id, group_id, builtin, rights) VALUES ($2, $1, 'admin', $3), ($4, $1, 'member', $5)",
        id,
        admin_role,
        GroupRights::ALL,
        core.new_id::<RoleId>(),
        GroupRights::MEMBER,
    );
    roles.run(&mut tx).await?;
    members::insert(&mut tx, id, actor.id(), admin_role).await?;
    commit(core, tx, &[actor.id()]).await?;
    get(core, actor, id).await
}

pub async fn change(core: &Core, actor: &Actor, id: GroupId, change: GroupChange) -> Result<Group> {
    ensure_some_change(&change)?;
    let name = change.name.as_deref().map(text::group_name).transpose()?;
    let (mut tx, _) = lock(core, actor, id, |group| group.can_manage_group).await?;
    if let Some(name) = name {
        sql!("UPDATE user_groups SET name = $2 WHERE id = $1", id, name).run(&mut tx).await?;
    }
    if let Some(on) = change.auto_versions {
        sql!("UPDATE spaces SET auto_versions = $2 WHERE id = $1", id, on).run(&mut tx).await?;
    }
    tx.commit().await?;
    core.publish([id.into()], Change::Everything);
    get(core, actor, id).await
}

/// Members and site admins see a group. To anyone else it does not exist.
pub(crate) async fn visible(conn: &mut Conn, actor: &Actor, id: GroupId) -> Result<Group> {
    let row = select(actor).then("g.id = ").value(&id).rows(conn).await?.pop();
    let group = row.map(|row| read(&row, actor)).transpose()?;
    Ok(group
        .filter(|group| group.my_role.is_some() || actor.user.is_admin)
        .ok_or(Code::NotFound)?)
}

/// Begins a transaction in which the group, and the actor's rights in it, hold still.
async fn lock(
    core: &Core,
    actor: &Actor,
    id: GroupId,
    allowed: fn(&Group) -> bool,
) -> Result<(Conn, Group)> {
    let mut tx = core.db.begin().await?;
    spaces::lock(&mut tx, id).await?;
    let group = visible(&mut tx, actor, id).await?;
    ensure(allowed(&group), Code::Forbidden).map(|()| (tx, group))
}

/// Commits a change to what these people may do, and brings their open tabs in line.
async fn commit(core: &Core, tx: Conn, affected: &[UserId]) -> Result<()> {
    tx.commit().await?;
    live::recheck(core, Seats::Of(affected)).await;
    core.publish(affected.iter().map(|&user| user.into()), Change::Everything);
    Ok(())
}

fn ensure_may_grant(actor: &Actor, group: &Group, rights: GroupRights) -> Result<()> {
    let lacking = Code::Forbidden.because("You cannot grant a permission that you do not have.");
    ensure(actor.user.is_admin || group.rights().include(rights), lacking)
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
