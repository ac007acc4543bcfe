//! The apps that may ask for consent: registered here, or described by a document of their own.

use knotwork_model::text;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Outcome, fail, fetch, redirect, require};
use crate::rates::Budget;
use crate::{Core, Result};

pub(super) const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
pub(super) const AUTH_METHODS: [&str; 2] = ["none", "private_key_jwt"];
const BAD_METADATA: &str = "invalid_client_metadata";
const MAX_REDIRECTS: usize = 20;

/// RFC 7591's fields. This is a stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Client {
    pub client_id: String,
    client_name: Option<String>,
    pub redirect_uris: Vec<String>,
    grant_types: Option<Vec<String>>,
    response_types: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    token_endpoint_auth_methods_supported: Vec<String>,
    pub jwks: Option<Value>,
    pub jwks_uri: Option<String>,
}

stored_json!(Client);

impl Client {
    pub fn name(&self) -> &str {
        self.client_name.as_deref().map_or("MCP client", str::trim)
    }

    /// Whether it may come to the token endpoint with no proof but PKCE.
    pub fn is_public(&self) -> bool {
        self.methods().any(|method| method == "none")
    }

    fn methods(&self) -> impl Iterator<Item = &str> {
        let listed = self.token_endpoint_auth_methods_supported.iter().map(String::as_str);
        [self.token_endpoint_auth_method.as_deref().unwrap_or("none")].into_iter().chain(listed)
    }

    fn check(&self) -> Outcome<()> {
        let is_readable = (1..=64).contains(&self.name().chars().count())
            && !self.name().contains(text::is_invisible);
        require(
            is_readable,
            BAD_METADATA,
            "client_name needs 1 to 64 characters, all of them visible.",
        )?;
        let has_keys = self.jwks.is_some() || self.jwks_uri.is_some();
        let can_prove = has_keys && self.methods().any(|method| method == "private_key_jwt");
        require(
            self.is_public() || can_prove,
            BAD_METADATA,
            "token_endpoint_auth_method is none, or private_key_jwt with keys.",
        )
    }
}

pub async fn register(core: &Core, address: &str, body: &[u8]) -> Outcome<Value> {
    core.spend(Budget::OauthRegister, address)?;
    let unreadable = |error| fail(BAD_METADATA, format!("The body is not valid: {error}."));
    let fields: serde_json::Map<_, _> = serde_json::from_slice(body).map_err(unreadable)?;
    let client = Client {
        client_id: core.world.token(),
        ..serde_json::from_value(fields.into()).map_err(unreadable)?
    };
    let are_allowed = client.redirect_uris.iter().all(|uri| redirect::parse(uri).is_some());
    require(
        are_allowed && (1..=MAX_REDIRECTS).contains(&client.redirect_uris.len()),
        "invalid_redirect_uri",
        "Give 1 to 20 redirect_uris: loopback, HTTPS or an app's own scheme, with no fragment or user name.",
    )?;
    let are_offered =
        client.grant_types.iter().flatten().all(|name| GRANT_TYPES.contains(&name.as_str()))
            && client.response_types.iter().flatten().all(|name| name == "code");
    require(
        are_offered,
        BAD_METADATA,
        "Only the authorization_code and refresh_token grants are offered.",
    )?;
    client.check()?;
    store(core, &client).await?;
    Ok(json!({
        "client_id": client.client_id,
        "client_name": client.name(),
        "redirect_uris": client.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": if client.is_public() { "none" } else { "private_key_jwt" },
        "client_id_issued_at": core.now().0 / 1000,
    }))
}

/// For an authorisation. A `client_id` that is an address is read afresh.
pub(super) async fn current(core: &Core, id: &str) -> Outcome<Client> {
    let client =
        if id.contains(':') { read_document(core, id).await? } else { known(core, id).await? };
    store(core, &client).await?;
    Ok(client)
}

pub(super) async fn known(core: &Core, id: &str) -> Outcome<Client> {
    let client = sql!("SELECT metadata FROM oauth_clients WHERE id = $1", id)
        .optional(&mut core.db.reader())
        .await?;
    client.ok_or_else(|| {
        fail(
            "invalid_grant",
            "This app is not registered here. Remove the server in the app, and add it again.",
        )
    })
}

/// The cause goes to the log alone, since it would tell a stranger about names on this network.
async fn read_document(core: &Core, id: &str) -> Outcome<Client> {
    let unreadable = || {
        fail(
            BAD_METADATA,
            "The app's client_id is not a public HTTPS address with a JSON document of at most 64 KiB.",
        )
    };
    require(
        id.len() <= 512 && !id.contains('#'),
        BAD_METADATA,
        "client_id is too long, or has a fragment.",
    )?;
    let client: Client = fetch::json(core, id).await.map_err(|error| {
        tracing::warn!(client_id = ?id, "cannot read a client's document: {error:#}");
        unreadable()
    })?;
    require(client.client_id == id, BAD_METADATA, "The app's document names another client_id.")?;
    client.check().map(|()| client)
}

async fn store(core: &Core, client: &Client) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO oauth_clients (id, metadata, seen_at) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET metadata = excluded.metadata, seen_at = excluded.seen_at",
        client.client_id,
        client,
        core.now(),
    );
    upsert.run(&mut core.db.writer()).await.map(drop)
}
