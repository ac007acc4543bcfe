//! What a person's notes and a group's notes have in common: a lock and a quota.

use knotwork_model::error::{Code, Refusal, Shortfall};
use knotwork_model::id::{GroupId, SpaceId};
use knotwork_model::permissions::GroupRights;

use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Result, folders};

/// The attachment bytes in the space `s`.
pub(crate) const USED_BYTES: &str = "(SELECT CAST(COALESCE(SUM(u.bytes), 0) AS BIGINT)
    FROM uploads u JOIN notes n ON n.id = u.note_id WHERE n.space_id = s.id)";

/// Holds the space until the transaction ends.
pub(crate) async fn lock(tx: &mut Conn, space: impl Into<SpaceId>) -> Result<()> {
    let space = space.into();
    sql!("UPDATE spaces SET auto_versions = auto_versions WHERE id = $1", space)
        .run(tx)
        .await
        .map(drop)
}

/// Locks two spaces in one order, so that two such transactions cannot deadlock.
pub(crate) async fn lock_both(tx: &mut Conn, one: SpaceId, other: SpaceId) -> Result<()> {
    lock(tx, one.min(other)).await?;
    lock(tx, one.max(other)).await
}

/// Refuses `incoming` bytes that would pass the quota, or with `None` a space that is full.
/// The answer holds only while the space is locked.
pub(crate) async fn check_quota(
    conn: &mut Conn,
    actor: &Actor,
    space: SpaceId,
    incoming: Option<i64>,
) -> Result<()> {
    if incoming == Some(0) {
        return Ok(());
    }
    let limited = sql!(
        "SELECT p.quota_bytes, {USED_BYTES} FROM spaces s JOIN plans p ON p.id = s.plan_id
         WHERE s.id = $1 AND p.quota_bytes IS NOT NULL",
        space,
    );
    let usage: Option<(i64, i64)> = limited.optional(conn).await?;
    let Some((quota, used)) = usage.filter(|(quota, used)| used + incoming.unwrap_or(1) > *quota)
    else {
        return Ok(());
    };
    let rights = rights_in(conn, actor, space).await?;
    let shown = (actor.user.is_admin || rights.is_some_and(|rights| rights.manage_group))
        && actor.reaches_everything();
    let shortfall = Shortfall {
        incoming_bytes: incoming,
        used_bytes: shown.then_some(used),
        quota_bytes: shown.then_some(quota),
    };
    Err(Refusal { storage: Some(Box::new(shortfall)), ..Code::StorageQuotaExceeded.into() }.into())
}

/// Every right in the actor's own space, their role's in a group, and `None` anywhere else.
async fn rights_in(conn: &mut Conn, actor: &Actor, space: SpaceId) -> Result<Option<GroupRights>> {
    if space == actor.space() {
        return Ok(Some(GroupRights::ALL));
    }
    let rights = sql!(
        "SELECT r.rights FROM members m JOIN roles r ON r.id = m.role_id
         WHERE m.user_id = $1 AND m.group_id = $2",
        actor.id(),
        space,
    );
    rights.optional(conn).await
}

/// The actor's rights in a group of theirs, or with `None` in their own space.
pub(crate) async fn rights_at(
    conn: &mut Conn,
    actor: &Actor,
    group: Option<GroupId>,
) -> Result<GroupRights> {
    let Some(group) = group.map(SpaceId::from) else { return Ok(GroupRights::ALL) };
    // A person's own id names their space, but no group.
    let rights = rights_in(conn, actor, group).await?.filter(|_| group != actor.space());
    Ok(rights.ok_or(Code::GroupNotFound)?)
}

/// As `rights_at`, for a change at the top level, which a connection may not reach.
pub(crate) async fn rights_at_top(
    conn: &mut Conn,
    actor: &Actor,
    group: Option<GroupId>,
) -> Result<GroupRights> {
    let unreached = match group {
        Some(_) => Code::GroupNotFound.into(),
        None => Code::FolderNotFound
            .because("This connection reaches only chosen places. Name one of them."),
    };
    ensure(actor.reaches_top_of(group.map_or(actor.space(), SpaceId::from)), unreached)?;
    rights_at(conn, actor, group).await
}

/// As `rights_at`, for a group of which a connection must reach some part.
pub(crate) async fn rights_within(
    conn: &mut Conn,
    actor: &Actor,
    group: Option<GroupId>,
) -> Result<GroupRights> {
    if let Some(group) = group.filter(|&group| !actor.reaches_top_of(group.into())) {
        let reached = folders::select(actor).then(" AND f.space_id = ").value(&group);
        ensure(reached.exists(conn).await?, Code::GroupNotFound)?;
    }
    rights_at(conn, actor, group).await
}

/// The actor's own space, then their groups.
pub(crate) async fn of(conn: &mut Conn, actor: &Actor) -> Result<Vec<SpaceId>> {
    let groups =
        sql!("SELECT group_id FROM members WHERE user_id = $1", actor.id()).all(conn).await?;
    Ok([vec![actor.space()], groups].concat())
}
