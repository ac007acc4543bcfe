//! The token endpoint, and revocation.

use std::time::Duration;

use knotwork_model::connections::Connection;
use knotwork_model::id::UserId;
use knotwork_model::time::{DAY, MINUTE};
use serde_json::{Value, json};

use super::consent::{Flow, is_pkce_text};
use super::{Outcome, Parameters, as_invalid_grant, assertion, clients, fail, require};
use crate::connections::tokens::{self, Kind};
use crate::connections::{self, NewConnection};
use crate::db::Conn;
use crate::rates::Budget;
use crate::{Core, Result, secret};

/// Several processes of one app often share a refresh token, and each comes to use it.
const ROTATION_GRACE: Duration = MINUTE.saturating_mul(15);
/// Each of those processes then holds tokens of its own.
const KEPT_OF_EACH_KIND: usize = 50;

pub async fn token(core: &Core, address: &str, form: &Parameters) -> Outcome<Value> {
    core.spend(Budget::OauthToken, address)?;
    let is_refresh = match form.required("grant_type")? {
        "authorization_code" => false,
        "refresh_token" => true,
        _ => {
            return Err(fail(
                "unsupported_grant_type",
                "grant_type is authorization_code or refresh_token.",
            ));
        }
    };
    let secret = form.required(if is_refresh { "refresh_token" } else { "code" })?;
    form.check_resources(core)?;
    let client_id = authenticate(core, form).await?;
    if is_refresh {
        refresh(core, &client_id, secret).await
    } else {
        redeem(core, &client_id, secret, form).await
    }
}

/// RFC 7009: any of an app's tokens ends its connection, and one that is unknown is no error.
pub async fn revoke(core: &Core, address: &str, form: &Parameters) -> Outcome<()> {
    core.spend(Budget::OauthToken, address)?;
    let mut tx = core.db.begin().await?;
    let app = sql!(
        "SELECT c.id FROM tokens t JOIN connections c ON c.id = t.connection_id
         WHERE t.token_hash = $1 AND t.purpose IS NULL AND c.client_id = COALESCE($2, c.client_id)",
        tokens::hash(form.required("token")?),
        form.optional("client_id")?.map(str::to_owned),
    );
    match app.optional(&mut tx).await? {
        Some(id) => Ok(connections::end(core, tx, id).await?),
        None => Ok(()),
    }
}

/// Returns the client's id.
async fn authenticate(core: &Core, form: &Parameters) -> Outcome<String> {
    let proof = form.optional("client_assertion")?;
    let id = match (form.optional("client_id")?, proof.and_then(assertion::subject)) {
        (None, Some(claimed)) => claimed,
        _ => form.required("client_id")?.to_owned(),
    };
    let client = clients::known(core, &id).await?;
    match proof {
        Some(jwt) => {
            let unproven =
                |error| fail("invalid_client", format!("client_assertion is not valid: {error}."));
            assertion::verify(core, &client, jwt).await.map_err(unproven)?;
        }
        None => require(
            client.is_public(),
            "invalid_client",
            "This client must send a client_assertion.",
        )?,
    }
    Ok(id)
}

async fn redeem(core: &Core, client_id: &str, code: &str, form: &Parameters) -> Outcome<Value> {
    let (verifier, redirect_uri) =
        (form.required("code_verifier")?, form.required("redirect_uri")?);
    require(
        is_pkce_text(verifier),
        "invalid_request",
        "code_verifier needs 43 to 128 characters.",
    )?;
    // One try uses the code up, right or wrong.
    let used = sql!(
        "DELETE FROM oauth_flows WHERE secret_hash = $1 AND expires_at > $2
             AND user_id IN (SELECT id FROM users WHERE disabled_at IS NULL) RETURNING flow, user_id",
        secret::hash(code),
        core.now(),
    );
    let unknown = || fail("invalid_grant", "The code is unknown, expired or used.");
    let (flow, person): (Flow, UserId) =
        used.optional(&mut core.db.writer()).await?.ok_or_else(unknown)?;
    let is_same = flow.client_id == client_id
        && flow.redirect_uri == redirect_uri
        && flow.challenge == secret::hash(verifier);
    require(
        is_same,
        "invalid_grant",
        "client_id, redirect_uri or code_verifier is not that of the authorisation.",
    )?;
    let new = NewConnection {
        name: flow.client_name,
        client_id: Some(flow.client_id),
        grant: flow.grant.ok_or_else(unknown)?,
        receives_requests: flow.receives_requests,
        expires_at: None,
    };
    let mut tx = core.db.begin().await?;
    let connection =
        connections::insert(core, &mut tx, person, new).await.map_err(as_invalid_grant)?;
    let issued = issue(core, &mut tx, &connection).await?;
    connections::commit(core, tx, person).await?;
    Ok(issued)
}

async fn refresh(core: &Core, client_id: &str, token: &str) -> Outcome<Value> {
    let unknown = || fail("invalid_grant", "The refresh token is unknown, expired or revoked.");
    let (actor, _) = tokens::holder(core, token, Kind::Refresh).await?.ok_or_else(unknown)?;
    let connection = actor
        .connection
        .as_deref()
        .filter(|held| held.client_id.as_deref() == Some(client_id))
        .ok_or_else(unknown)?;
    let mut tx = core.db.begin().await?;
    // Authorising again takes this lock too, so no token slips past its clearing of the old ones.
    crate::spaces::lock(&mut tx, actor.id()).await?;
    let rotation = sql!(
        "UPDATE tokens SET expires_at = COALESCE(expires_at, $2) WHERE token_hash = $1",
        tokens::hash(token),
        core.now() + ROTATION_GRACE,
    );
    if rotation.run(&mut tx).await? == 0 {
        return Err(unknown());
    }
    let issued = issue(core, &mut tx, connection).await?;
    tx.commit().await?;
    Ok(issued)
}

async fn issue(core: &Core, tx: &mut Conn, connection: &Connection) -> Result<Value> {
    let access = tokens::mint(core, tx, connection.id, Kind::Access, Some(DAY)).await?;
    let refresh = tokens::mint(core, tx, connection.id, Kind::Refresh, None).await?;
    for kind in [Kind::Access, Kind::Refresh] {
        let surplus = sql!(
            "DELETE FROM tokens WHERE connection_id = $1 AND kind = $2 AND token_hash NOT IN (SELECT token_hash FROM tokens
                 WHERE connection_id = $1 AND kind = $2 ORDER BY created_at DESC LIMIT {KEPT_OF_EACH_KIND})",
            connection.id,
            kind.prefix(),
        );
        surplus.run(tx).await?;
    }
    Ok(json!({
        "access_token": access,
        "token_type": "Bearer",
        "expires_in": DAY.as_secs(),
        "refresh_token": refresh,
        "scope": connection.scope,
    }))
}
