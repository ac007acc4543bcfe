//! One-time links that create an account.

use knotwork_model::accounts::*;
use knotwork_model::error::Code;
use knotwork_model::id::{GroupId, InviteId};
use knotwork_model::text;
use knotwork_model::time::{DAY, Timestamp};

use super::read_person;
use super::registration::Account;
use super::sessions::{self, SignIn};
use super::sso::policy;
use crate::db::{Conn, Row};
use crate::error::{ensure, in_range};
use crate::rates::Budget;
use crate::{Admin, Core, Result, secret};

const PENDING: &str =
    "token_hash = $1 AND expires_at > $2 AND used_at IS NULL AND revoked_at IS NULL";

pub async fn create(core: &Core, admin: &Admin, new: NewInvite) -> Result<IssuedInvite> {
    let days = in_range("expiresInDays", new.expires_in_days, 1..=7)?;
    let label = text::optional_label(new.label.as_deref(), 100)?;
    policy::ensure_accepts_passwords(core).await?;
    let (id, token, now): (InviteId, _, _) = (core.new_id(), core.world.token(), core.now());
    let mut tx = core.db.begin().await?;
    forget_old(&mut tx, now).await?;
    let invite = sql!(
        "INSERT INTO invites (id, token_hash, label, created_by, created_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6)",
        id,
        secret::hash(&token),
        label,
        admin.id(),
        now,
        now + days * DAY,
    );
    invite.run(&mut tx).await?;
    for group in std::collections::BTreeSet::from_iter(new.group_ids.unwrap_or_default()) {
        let joining = sql!(
            "INSERT INTO invite_groups (invite_id, group_id) SELECT $1, id FROM user_groups WHERE id = $2",
            id,
            group,
        );
        ensure(joining.run(&mut tx).await? > 0, Code::GroupNotFound)?;
    }
    tx.commit().await?;
    let invite = list(core, admin).await?.into_iter().find(|invite| invite.id == id);
    Ok(IssuedInvite { invite: invite.ok_or(Code::InviteNotFound)?, token })
}

pub async fn list(core: &Core, _: &Admin) -> Result<Vec<Invite>> {
    let db = &mut core.db.reader();
    let groups = sql!("SELECT invite_id, group_id FROM invite_groups").all(db).await?;
    let invites = sql!(
        "SELECT i.*, creator.id AS creator_id, creator.email AS creator_email,
             creator.display_name AS creator_name, joiner.id AS joiner_id,
             joiner.email AS joiner_email, joiner.display_name AS joiner_name
         FROM invites i LEFT JOIN users creator ON creator.id = i.created_by
         LEFT JOIN users joiner ON joiner.id = i.used_by ORDER BY i.created_at DESC, i.id"
    );
    invites.rows(db).await?.iter().map(|row| read(row, &groups, core.now())).collect()
}

pub async fn revoke(core: &Core, _: &Admin, id: InviteId) -> Result<()> {
    let revocation = sql!(
        "UPDATE invites SET revoked_at = CASE WHEN used_at IS NULL AND expires_at > $2
             THEN COALESCE(revoked_at, $2) ELSE revoked_at END
         WHERE id = $1 RETURNING used_at",
        id,
        core.now(),
    );
    let used_at: Option<Timestamp> =
        revocation.optional(&mut core.db.writer()).await?.ok_or(Code::InviteNotFound)?;
    ensure(used_at.is_none(), Code::InviteUsed)
}

pub async fn inspect(core: &Core, address: &str, token: &str) -> Result<InviteValidity> {
    core.spend(Budget::LinkToken, address)?;
    policy::ensure_accepts_passwords(core).await?;
    let expiry =
        sql!("SELECT expires_at FROM invites WHERE {PENDING}", secret::hash(token), core.now());
    let expires_at = expiry.optional(&mut core.db.reader()).await?.ok_or(Code::InviteInvalid)?;
    Ok(InviteValidity { expires_at })
}

pub async fn accept(core: &Core, address: &str, request: InvitedRegistration) -> Result<SignIn> {
    let (token, registration) = request.split();
    inspect(core, address, &token).await?;
    let account = Account::prepare(core, registration).await?;
    let mut tx = core.db.begin().await?;
    let claim = sql!(
        "UPDATE invites SET used_at = $2 WHERE {PENDING} RETURNING id",
        secret::hash(&token),
        core.now(),
    );
    let invite: InviteId = claim.optional(&mut tx).await?.ok_or(Code::InviteInvalid)?;
    let user = account.insert(core, &mut tx, false).await?;
    sql!("UPDATE invites SET used_by = $2 WHERE id = $1", invite, user).run(&mut tx).await?;
    let memberships = sql!(
        "INSERT INTO members (group_id, user_id, role_id)
         SELECT r.group_id, $2, r.id FROM invite_groups i
         JOIN roles r ON r.group_id = i.group_id AND r.builtin = 'member' WHERE i.invite_id = $1",
        invite,
        user,
    );
    memberships.run(&mut tx).await?;
    sessions::sign_in(core, tx, user).await
}

pub(super) async fn forget_old(conn: &mut Conn, now: Timestamp) -> Result<()> {
    let ended = sql!(
        "DELETE FROM invites WHERE COALESCE(used_at, revoked_at, expires_at) < $1",
        now - 30 * DAY
    );
    ended.run(conn).await.map(drop)
}

fn read(row: &Row, groups: &[(InviteId, GroupId)], now: Timestamp) -> Result<Invite> {
    let (id, expires_at) = (row.get("id")?, row.get("expires_at")?);
    let (used_at, revoked_at) = (row.get("used_at")?, row.get("revoked_at")?);
    Ok(Invite {
        id,
        label: row.get("label")?,
        status: match (used_at, revoked_at) {
            (Some(_), _) => InviteStatus::Used,
            (_, Some(_)) => InviteStatus::Revoked,
            _ if expires_at <= now => InviteStatus::Expired,
            _ => InviteStatus::Pending,
        },
        created_at: row.get("created_at")?,
        expires_at,
        used_at,
        revoked_at,
        created_by: read_person(row, "creator")?,
        used_by: read_person(row, "joiner")?,
        group_ids: groups
            .iter()
            .filter(|(invite, _)| *invite == id)
            .map(|(_, group)| *group)
            .collect(),
    })
}
