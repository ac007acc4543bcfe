//! A group's built-in and custom roles.

use knotwork_model::error::Code;
use knotwork_model::groups::{BuiltinRole, GroupRole, NewRole, RoleChange};
use knotwork_model::id::{GroupId, RoleId, UserId};
use knotwork_model::permissions::GroupRights;
use knotwork_model::text;

use super::{ROLE_COLUMNS, commit, ensure_may_grant, lock, visible};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::{Actor, Core, Result};

/// What the built-in roles are called, in each language.
const RESERVED_NAMES: [&str; 4] = ["admin", "member", "管理員", "一般成員"];

pub async fn list(core: &Core, actor: &Actor, id: GroupId) -> Result<Vec<GroupRole>> {
    let db = &mut core.db.reader();
    visible(db, actor, id).await?;
    all(db, id).await
}

pub async fn create(core: &Core, actor: &Actor, id: GroupId, new: NewRole) -> Result<GroupRole> {
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_group).await?;
    let (role, name): (RoleId, _) = (core.new_id(), checked_name(&new.name)?);
    ensure_may_grant(actor, &group, new.permissions)?;
    ensure_name_is_free(&mut tx, id, role, &name).await?;
    let insert = sql!(
        "INSERT INTO roles (id, group_id, name, name_key, rights) VALUES ($1, $2, $3, $4, $5)",
        role,
        id,
        name,
        text::name_key(&name),
        new.permissions,
    );
    insert.run(&mut tx).await?;
    let created = find(&mut tx, id, Some(role)).await?;
    tx.commit().await.map(|()| created)
}

pub async fn change(
    core: &Core,
    actor: &Actor,
    id: GroupId,
    role_id: RoleId,
    change: RoleChange,
) -> Result<GroupRole> {
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_group).await?;
    ensure_some_change(&change)?;
    let name = change.name.as_deref().map(checked_name).transpose()?;
    let role = find(&mut tx, id, Some(role_id)).await?;
    let is_fixed =
        role.builtin == Some(BuiltinRole::Admin) || role.builtin.is_some() && name.is_some();
    ensure(!is_fixed, Code::BuiltinRole)?;
    if let Some(name) = name {
        ensure_name_is_free(&mut tx, id, role_id, &name).await?;
        let rename = sql!(
            "UPDATE roles SET name = $2, name_key = $3 WHERE id = $1",
            role_id,
            name,
            text::name_key(&name)
        );
        rename.run(&mut tx).await?;
    }
    if let Some(rights) = change.permissions {
        ensure_may_grant(actor, &group, gained(role.permissions.rights, rights))?;
        sql!("UPDATE roles SET rights = $2 WHERE id = $1", role_id, rights).run(&mut tx).await?;
    }
    let holders: Vec<UserId> =
        sql!("SELECT user_id FROM members WHERE role_id = $1", role_id).all(&mut tx).await?;
    let changed = find(&mut tx, id, Some(role_id)).await?;
    commit(core, tx, &holders).await.map(|()| changed)
}

pub async fn delete(core: &Core, actor: &Actor, id: GroupId, role_id: RoleId) -> Result<()> {
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_group).await?;
    let (role, member) = (find(&mut tx, id, Some(role_id)).await?, find(&mut tx, id, None).await?);
    ensure(role.builtin.is_none(), Code::BuiltinRole)?;
    if role.member_count > 0 {
        ensure_may_grant(
            actor,
            &group,
            gained(role.permissions.rights, member.permissions.rights),
        )?;
    }
    let moved = sql!(
        "UPDATE members SET role_id = $2 WHERE role_id = $1 RETURNING user_id",
        role_id,
        member.id
    );
    let holders: Vec<UserId> = moved.all(&mut tx).await?;
    sql!("DELETE FROM roles WHERE id = $1", role_id).run(&mut tx).await?;
    commit(core, tx, &holders).await
}

/// `None` finds the built-in Member role.
pub(super) async fn find(conn: &mut Conn, group: GroupId, id: Option<RoleId>) -> Result<GroupRole> {
    let is_wanted =
        |role: &GroupRole| id.map_or(role.builtin == Some(BuiltinRole::Member), |id| role.id == id);
    Ok(all(conn, group).await?.into_iter().find(is_wanted).ok_or(Code::RoleNotFound)?)
}

async fn all(conn: &mut Conn, group: GroupId) -> Result<Vec<GroupRole>> {
    let mut roles: Vec<GroupRole> =
        sql!("SELECT {ROLE_COLUMNS} FROM roles r WHERE r.group_id = $1", group).all(conn).await?;
    roles.sort_by_cached_key(|role| {
        (role.name.as_deref().map(text::name_key), role.builtin, role.id)
    });
    Ok(roles)
}

fn gained(before: GroupRights, after: GroupRights) -> GroupRights {
    GroupRights::from_bits(after.bits() & !before.bits())
}

fn checked_name(name: &str) -> Result<String> {
    let name = text::role_name(name)?;
    ensure(!RESERVED_NAMES.contains(&text::name_key(&name).as_str()), Code::RoleNameTaken)
        .map(|()| name)
}

async fn ensure_name_is_free(
    tx: &mut Conn,
    group: GroupId,
    role: RoleId,
    name: &str,
) -> Result<()> {
    let rival = sql!(
        "SELECT id FROM roles WHERE group_id = $1 AND name_key = $2 AND id <> $3",
        group,
        text::name_key(name),
        role
    );
    ensure(!rival.exists(tx).await?, Code::RoleNameTaken)
}
