//! A person's tokens and apps, and the access that each has.

pub mod tokens;

use std::collections::HashSet;

use knotwork_model::connections::*;
use knotwork_model::error::Code;
use knotwork_model::grants::Grant;
use knotwork_model::id::{ConnectionId, UserId};
use knotwork_model::limits::Limit;
use knotwork_model::notes::Change;
use knotwork_model::text;
use knotwork_model::time::{DAY, Timestamp};
use tokens::Kind;

use crate::accounts::sessions;
use crate::db::{Conn, FromRow, Row};
use crate::error::{ensure, ensure_some_change};
use crate::operations::KEPT_FOR;
use crate::rates::Budget;
use crate::threads::requests;
use crate::{Actor, Core, Result, spaces};

const MAX_PLACES: usize = 500;

stored_json!(Grant);

pub(crate) struct NewConnection {
    pub name: String,
    pub client_id: Option<String>,
    pub grant: Grant,
    pub receives_requests: bool,
    pub expires_at: Option<Timestamp>,
}

pub async fn list(core: &Core, actor: &Actor, query: ConnectionQuery) -> Result<Connections> {
    let all =
        sql!("SELECT * FROM connections WHERE user_id = $1 ORDER BY created_at DESC", actor.id());
    let mut tokens: Vec<Connection> = all.all(&mut core.db.reader()).await?;
    tokens.retain(|connection| query.ended == Some(true) || connection.revoked_at.is_none());
    Ok(Connections { tokens })
}

pub async fn create_token(core: &Core, actor: &Actor, mut new: NewToken) -> Result<IssuedToken> {
    new.scope = new.scope.map(|scope| {
        if scope == "notes:write" { "notes:read notes:write".to_owned() } else { scope }
    });
    let (name, grant) = (text::line(&new.name, 64, "A token's name")?, new.grant(None)?);
    let is_offered = new.expires_in_days.is_none_or(|days| [30, 90, 365].contains(&days));
    ensure(is_offered, Code::InvalidBody.because("expiresInDays is 30, 90, 365 or null."))?;
    ensure_may_grant(actor)?;
    check_places(&mut core.db.reader(), actor, &grant, None).await?;
    core.spend(Budget::TokenCreate, actor.id())?;
    let expires_at = new.expires_in_days.map(|days| core.now() + days * DAY);
    let new = NewConnection {
        name,
        client_id: None,
        grant,
        receives_requests: new.receives_requests == Some(true),
        expires_at,
    };
    let mut tx = core.db.begin().await?;
    let connection = insert(core, &mut tx, actor.id(), new).await?;
    let token = tokens::mint(core, &mut tx, connection.id, Kind::Access, None).await?;
    commit(core, tx, actor.id()).await.map(|()| IssuedToken { connection, token })
}

pub async fn change(
    core: &Core,
    actor: &Actor,
    address: &str,
    id: ConnectionId,
    change: ConnectionChange,
) -> Result<Connection> {
    ensure_some_change(&change)?;
    let at_name = change.at_name.as_deref().map(at_name_key);
    change.agent_label.iter().flatten().chain(&at_name).try_for_each(|label| check_label(label))?;
    change.grant(Some(&Grant::of(Default::default())))?;
    let is_renaming = change
        == ConnectionChange { agent_label: change.agent_label.clone(), ..Default::default() };
    if !is_renaming {
        ensure_may_grant(actor)?;
    }
    ensure(id != ConnectionId::default(), Code::TokenNotFound)?;
    core.spend(Budget::TokenChange, actor.id())?;
    let db = &mut core.db.reader();
    let held = unrevoked(db, actor, id).await?;
    let grant = change.grant(Some(&held.grant))?;
    check_places(db, actor, &grant, Some(&held.grant)).await?;
    // The first contract's `scope` asks for no confirmation, and scripts rely on that.
    if change.scope.is_none() && grant.is_raised_from(&held.grant) {
        sessions::confirm_identity(core, actor, address, change.password).await?;
    }

    let mut tx = core.db.begin().await?;
    spaces::lock(&mut tx, actor.id()).await?;
    let now = unrevoked(&mut tx, actor, id).await?;
    ensure(now.grant == held.grant, Code::Conflict)?;
    let others = live(core, &mut tx, actor.id()).await?;
    ensure(
        !others.iter().any(|other| other.id != id && Some(&other.at_name) == at_name.as_ref()),
        Code::NameTaken,
    )?;
    let update = sql!(
        "UPDATE connections SET access = $2, paused = $3, receives_requests = $4, at_name = $5,
             agent_label = CASE WHEN $6 = 1 THEN $7 ELSE agent_label END WHERE id = $1 RETURNING *",
        id,
        grant,
        change.paused.unwrap_or(now.paused),
        change.receives_requests.unwrap_or(now.receives_requests),
        at_name.unwrap_or(now.at_name),
        change.agent_label.is_some(),
        change.agent_label.flatten(),
    );
    let connection = update.one(&mut tx).await?;
    commit(core, tx, actor.id()).await.map(|()| connection)
}

/// Its tokens stop working at once. The row stays while its work can be undone.
pub async fn revoke(core: &Core, actor: &Actor, id: ConnectionId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    unrevoked(&mut tx, actor, id).await?;
    end(core, tx, id).await
}

pub(crate) async fn end(core: &Core, mut tx: Conn, id: ConnectionId) -> Result<()> {
    sql!(
        "UPDATE connections SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1",
        id,
        core.now()
    )
    .run(&mut tx)
    .await?;
    cut_off(core, tx, id).await
}

/// Takes away a connection's tokens, and closes its requests.
async fn cut_off(core: &Core, mut tx: Conn, id: ConnectionId) -> Result<()> {
    let requests = requests::abandon(core, &mut tx, id).await?;
    let person = sql!("SELECT user_id FROM connections WHERE id = $1", id).one(&mut tx).await?;
    sql!("DELETE FROM tokens WHERE connection_id = $1", id).run(&mut tx).await?;
    commit(core, tx, person).await?;
    for note in requests {
        core.publish_note(note).await?;
    }
    Ok(())
}

/// One of the actor's, even if it has ended.
pub(crate) async fn own(conn: &mut Conn, actor: &Actor, id: ConnectionId) -> Result<Connection> {
    let connection =
        sql!("SELECT * FROM connections WHERE id = $1 AND user_id = $2", id, actor.id());
    Ok(connection.optional(conn).await?.ok_or(Code::TokenNotFound)?)
}

/// Those that are neither revoked nor expired.
pub(crate) async fn live(core: &Core, conn: &mut Conn, person: UserId) -> Result<Vec<Connection>> {
    let working = sql!(
        "SELECT * FROM connections WHERE user_id = $1 AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > $2)",
        person,
        core.now(),
    );
    working.all(conn).await
}

/// An app that is already connected keeps its connection, with the new grant and none of its tokens.
pub(crate) async fn insert(
    core: &Core,
    tx: &mut Conn,
    person: UserId,
    new: NewConnection,
) -> Result<Connection> {
    spaces::lock(tx, person).await?;
    let others = live(core, tx, person).await?;
    if let Some(earlier) =
        others.iter().find(|other| other.client_id.is_some() && other.client_id == new.client_id)
    {
        sql!("DELETE FROM tokens WHERE connection_id = $1", earlier.id).run(tx).await?;
        let renewal = sql!(
            "UPDATE connections SET name = $2, access = $3, receives_requests = $4, paused = 0 WHERE id = $1 RETURNING *",
            earlier.id,
            new.name,
            new.grant,
            new.receives_requests,
        );
        return renewal.one(tx).await;
    }
    ensure_room(core, &others)?;
    let stem = Some(at_name_key(text::cut(&label_for(&new.name), 27)))
        .filter(|stem| !stem.is_empty())
        .unwrap_or("agent".into());
    let mut names =
        std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    let at_name = names.find(|name| others.iter().all(|other| other.at_name != *name));
    let insert = sql!(
        "INSERT INTO connections (id, user_id, client_id, name, at_name, access, receives_requests, created_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING *",
        core.new_id::<ConnectionId>(),
        person,
        new.client_id,
        new.name,
        at_name,
        new.grant,
        new.receives_requests,
        core.now(),
        new.expires_at,
    );
    insert.one(tx).await
}

pub(crate) fn ensure_room(core: &Core, live: &[Connection]) -> Result<()> {
    ensure((live.len() as i64) < core.limit(Limit::ApiTokensPerUser), Code::TokenLimit)
}

pub(crate) fn ensure_may_grant(actor: &Actor) -> Result<()> {
    ensure(!actor.user.must_change_password, Code::Forbidden.because("Change your password first."))
}

/// A mistyped exclusion would hide nothing, so each id must be a place that the person sees, or
/// one that `held` names already.
pub(crate) async fn check_places(
    db: &mut Conn,
    actor: &Actor,
    grant: &Grant,
    held: Option<&Grant>,
) -> Result<()> {
    let spaces = "(SELECT $1 UNION ALL SELECT group_id FROM members WHERE user_id = $1)";
    let folders = format!("SELECT id FROM folders WHERE space_id IN {spaces}");
    let notes = format!("SELECT id FROM notes n WHERE {}", crate::notes::access::visible_to("$1"));
    let reach = |grant: &Grant| {
        Vec::from_iter(grant.places.iter().flatten().chain(&grant.exclude).copied())
    };
    let shared = |grant: &Grant| grant.shared_places.clone().unwrap_or_default();
    for (ids, kept, source, kinds) in [
        (
            reach(grant),
            held.map(reach),
            folders,
            "places and exclude take groups, folders and threads",
        ),
        (shared(grant), held.map(shared), notes, "sharedPlaces takes groups and notes"),
    ] {
        ensure(
            ids.len() <= MAX_PLACES,
            Code::InvalidBody.because(format!("Name {MAX_PLACES} places at most.")),
        )?;
        let added: HashSet<_> =
            ids.into_iter().filter(|id| !kept.iter().flatten().any(|kept| kept == id)).collect();
        let known = sql!(
            "SELECT COUNT(*) FROM (SELECT id FROM spaces WHERE id IN {spaces} UNION ALL {source}) known WHERE id IN ",
            actor.id(),
        );
        let are_known =
            added.is_empty() || known.list(&added).one::<usize>(db).await? == added.len();
        ensure(are_known, Code::InvalidBody.because(format!("{kinds} that you can see.")))?;
    }
    Ok(())
}

pub(crate) async fn commit(core: &Core, tx: Conn, person: UserId) -> Result<()> {
    tx.commit().await?;
    core.publish([person.into()], Change::Connections);
    Ok(())
}

pub(crate) async fn forget_expired(core: &Core) -> Result<()> {
    let (db, now) = (&mut core.db.writer(), core.now());
    let lapsed = sql!(
        "SELECT DISTINCT c.id FROM connections c JOIN tokens t ON t.connection_id = c.id WHERE c.expires_at <= $1",
        now
    );
    for id in lapsed.all(db).await? {
        cut_off(core, core.db.begin().await?, id).await?;
    }
    for table in ["tokens", "receipts", "oauth_flows"] {
        sql!("DELETE FROM {table} WHERE expires_at <= $1", now).run(db).await?;
    }
    for old in [
        "activity WHERE created_at <= $1",
        "copies WHERE used_at <= $1",
        "connections WHERE revoked_at <= $1 AND id NOT IN (SELECT connection_id FROM requests)",
        "oauth_clients WHERE seen_at <= $1 AND NOT EXISTS (SELECT 1 FROM connections WHERE client_id = oauth_clients.id)",
    ] {
        sql!("DELETE FROM {old}", now - KEPT_FOR).run(db).await?;
    }
    Ok(())
}

async fn unrevoked(conn: &mut Conn, actor: &Actor, id: ConnectionId) -> Result<Connection> {
    let connection = own(conn, actor, id).await?;
    ensure(connection.revoked_at.is_none(), Code::TokenNotFound).map(|()| connection)
}

impl FromRow for Connection {
    fn from_row(row: &Row) -> Result<Self> {
        let (name, grant, client_id): (String, Grant, Option<String>) =
            (row.get("name")?, row.get("access")?, row.get("client_id")?);
        Ok(Self {
            id: row.get("id")?,
            kind: if client_id.is_some() { ConnectionKind::Oauth } else { ConnectionKind::Pat },
            agent_label: row.get::<Option<_>>("agent_label")?.unwrap_or_else(|| label_for(&name)),
            name,
            at_name: row.get("at_name")?,
            scope: grant.scope(),
            grant,
            paused: row.get("paused")?,
            receives_requests: row.get("receives_requests")?,
            client_id,
            created_at: row.get("created_at")?,
            last_used_at: row.get("last_used_at")?,
            expires_at: row.get("expires_at")?,
            revoked_at: row.get("revoked_at")?,
        })
    }
}
