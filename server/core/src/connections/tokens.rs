//! The bearer tokens of a connection. Only their hashes are stored.

use std::time::Duration;

use knotwork_model::connections::Connection;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::ConnectionId;
use knotwork_model::time::MINUTE;

use crate::db::{Conn, FromRow, Row};
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result, accounts, jobs, secret};

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Access,
    Refresh,
    Transfer,
}

impl Kind {
    /// Also what storage calls the kind.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Access => "knb_",
            Self::Refresh => "knbr_",
            Self::Transfer => "knbt_",
        }
    }
}

/// `address` pays for a token that is not valid.
pub async fn authenticate(core: &Core, address: &str, token: &str) -> Result<Actor> {
    match holder(core, token, Kind::Access).await? {
        Some((actor, _)) => admit(core, actor).await,
        None => Err(refuse(
            core,
            address,
            Code::Unauthorized.because("The token is invalid, expired or revoked."),
        )),
    }
}

/// The answer to a bad `Authorization` header, until its sender has had too many.
pub fn refuse(core: &Core, address: &str, refusal: Refusal) -> Error {
    core.spend(Budget::InvalidBearer, address).err().unwrap_or(refusal.into())
}

pub(crate) async fn mint(
    core: &Core,
    tx: &mut Conn,
    connection: ConnectionId,
    kind: Kind,
    lifetime: Option<Duration>,
) -> Result<String> {
    let token = format!("{}{}", kind.prefix(), core.world.token());
    let insert = sql!(
        "INSERT INTO tokens (token_hash, connection_id, kind, created_at, expires_at) VALUES ($1, $2, $3, $4, $5)",
        hash(&token),
        connection,
        kind.prefix(),
        core.now(),
        lifetime.map(|lifetime| core.now() + lifetime),
    );
    insert.run(tx).await.map(|_| token)
}

/// Who holds a token that is still good, with its row.
pub(crate) async fn holder(core: &Core, token: &str, kind: Kind) -> Result<Option<(Actor, Row)>> {
    let db = &mut core.db.reader();
    let found = sql!(
        "SELECT c.*, t.purpose FROM tokens t JOIN connections c ON c.id = t.connection_id JOIN users u ON u.id = c.user_id
         WHERE t.token_hash = $1 AND t.kind = $2 AND (t.expires_at IS NULL OR t.expires_at > $3)
             AND (c.expires_at IS NULL OR c.expires_at > $3) AND c.revoked_at IS NULL
             AND u.disabled_at IS NULL AND u.must_change_password = 0",
        hash(token),
        kind.prefix(),
        core.now(),
    );
    let Some(row) = found.rows(db).await?.pop() else { return Ok(None) };
    let user = accounts::load(db, row.get("user_id")?).await?;
    Ok(Some((Actor::connected(user, Connection::from_row(&row)?), row)))
}

/// Refuses a paused connection, and records the use of any other.
pub(crate) async fn admit(core: &Core, actor: Actor) -> Result<Actor> {
    if let Some(connection) = &actor.connection {
        ensure(!connection.paused, Code::ConnectionPaused)?;
        if connection.last_used_at.is_none_or(|used| core.now().since(used) >= MINUTE) {
            let used = sql!(
                "UPDATE connections SET last_used_at = $2 WHERE id = $1",
                connection.id,
                core.now()
            );
            jobs::log_failure(
                "recording a token's use",
                used.run(&mut core.db.writer()).await.map(drop),
            );
        }
    }
    Ok(actor)
}

/// The second contract's prefix is accepted in place of ours.
pub(crate) fn hash(token: &str) -> String {
    match token.strip_prefix("tp_") {
        Some(rest) => secret::hash(&[Kind::Access.prefix(), rest].concat()),
        None => secret::hash(token),
    }
}

/// What a connection sends back to show that its person agreed to `action`. It lasts ten minutes.
pub fn confirmation(core: &Core, actor: &Actor, action: &str) -> String {
    core.secret
        .seal(&confirmation_purpose(actor, action), &(core.now() + 10 * MINUTE).0.to_string())
}

pub fn is_confirmation(core: &Core, actor: &Actor, action: &str, token: &str) -> bool {
    let expiry = core.secret.open(&confirmation_purpose(actor, action), token);
    expiry.and_then(|expiry| expiry.parse().ok()).is_some_and(|expiry: i64| expiry > core.now().0)
}

fn confirmation_purpose(actor: &Actor, action: &str) -> String {
    format!("confirm {} {action}", actor.connection_id().unwrap_or_default())
}
