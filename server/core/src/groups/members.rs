//! Who is in a group, and in which role.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::groups::{BuiltinRole, Member, MemberChange, NewMember};
use knotwork_model::id::{GroupId, RoleId, UserId};
use knotwork_model::text;

use super::{commit, ensure_may_grant, lock, roles, visible};
use crate::db::{Conn, Query};
use crate::error::ensure;
use crate::{Actor, Core, Result, accounts};

from_row!(Member { user_id, email, display_name, role_id, builtin });

pub async fn list(core: &Core, actor: &Actor, id: GroupId) -> Result<Vec<Member>> {
    let db = &mut core.db.reader();
    visible(db, actor, id).await?;
    all(db, id).await
}

pub async fn add(core: &Core, actor: &Actor, id: GroupId, new: NewMember) -> Result<Member> {
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_members).await?;
    let person = accounts::by_email(&mut tx, &new.email).await?;
    let role = roles::find(&mut tx, id, new.role_id.as_deref().map(RoleId::from_segment)).await?;
    ensure_may_grant(actor, &group, role.permissions.rights)?;
    ensure(insert(&mut tx, id, person.id, role.id).await?, Code::AlreadyMember)?;
    let member = find(&mut tx, id, person.id).await?;
    commit(core, tx, &[person.id]).await.map(|()| member)
}

pub async fn change(
    core: &Core,
    actor: &Actor,
    id: GroupId,
    user: UserId,
    change: MemberChange,
) -> Result<Member> {
    let (mut tx, group) = lock(core, actor, id, |group| group.can_manage_members).await?;
    let role = roles::find(&mut tx, id, Some(RoleId::from_segment(&change.role_id))).await?;
    ensure_may_grant(actor, &group, role.permissions.rights)?;
    sql!("UPDATE members SET role_id = $3 WHERE group_id = $1 AND user_id = $2", id, user, role.id)
        .run(&mut tx)
        .await?;
    let member = find(&mut tx, id, user).await?;
    ensure_an_admin_remains(&mut tx, id).await?;
    commit(core, tx, &[user]).await.map(|()| member)
}

pub async fn remove(core: &Core, actor: &Actor, id: GroupId, user: UserId) -> Result<()> {
    let (mut tx, group) = lock(core, actor, id, |_| true).await?;
    ensure(group.can_manage_members || user == actor.id(), Code::Forbidden)?;
    let removed = sql!("DELETE FROM members WHERE group_id = $1 AND user_id = $2", id, user)
        .run(&mut tx)
        .await?;
    ensure(removed > 0, Code::NotFound)?;
    ensure_an_admin_remains(&mut tx, id).await?;
    commit(core, tx, &[user]).await
}

/// Returns whether the person was new to the group.
pub(super) async fn insert(
    tx: &mut Conn,
    group: GroupId,
    user: UserId,
    role: RoleId,
) -> Result<bool> {
    let insert = sql!(
        "INSERT INTO members (group_id, user_id, role_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        group,
        user,
        role
    );
    Ok(insert.run(tx).await? > 0)
}

pub(super) async fn all(conn: &mut Conn, group: GroupId) -> Result<Vec<Member>> {
    let mut members: Vec<Member> = select(group).all(conn).await?;
    members.sort_by_cached_key(|member| {
        (!is_admin(member), text::name_key(&member.display_name), member.user_id)
    });
    Ok(members)
}

pub(super) fn is_admin(member: &Member) -> bool {
    member.builtin == Some(BuiltinRole::Admin)
}

async fn find(conn: &mut Conn, group: GroupId, user: UserId) -> Result<Member> {
    let member = select(group).then(" AND m.user_id = ").value(&user);
    Ok(member.optional(conn).await?.ok_or(Code::NotFound)?)
}

async fn ensure_an_admin_remains(tx: &mut Conn, group: GroupId) -> Result<()> {
    let admins = select(group).then(" AND r.builtin = ").value(&BuiltinRole::Admin);
    ensure(admins.exists(tx).await?, Code::LastAdmin)
}

fn select(group: GroupId) -> Query {
    sql!(
        "SELECT m.user_id, u.email, u.display_name, m.role_id, r.builtin FROM members m
         JOIN users u ON u.id = m.user_id JOIN roles r ON r.id = m.role_id WHERE m.group_id = $1",
        group,
    )
}
