//! `private_key_jwt`: a client proves who it is by signing a short-lived claim (RFC 7523).

use anyhow::{Context, ensure};
use base64::prelude::*;
use openidconnect::JsonWebKey;
use openidconnect::core::{CoreJsonWebKeySet, CoreJwsSigningAlgorithm};
use serde_json::Value;

use super::clients::Client;
use super::fetch;
use crate::Core;

pub(super) const ALGORITHMS: [&str; 4] = ["RS256", "PS256", "ES256", "EdDSA"];
const MAX_LIFETIME_SECONDS: f64 = 3600.0;

/// The client that an assertion claims to be from.
pub(super) fn subject(jwt: &str) -> Option<String> {
    Some(part(jwt, 1).ok()?["sub"].as_str()?.to_owned())
}

pub(super) async fn verify(core: &Core, client: &Client, jwt: &str) -> anyhow::Result<()> {
    let (header, claims) = (part(jwt, 0)?, part(jwt, 1)?);
    ensure!(
        claims["iss"] == client.client_id && claims["sub"] == client.client_id,
        "iss and sub must be the client_id"
    );
    let audiences = claims["aud"].as_array().cloned().unwrap_or(vec![claims["aud"].clone()]);
    let is_ours = |audience: &str| {
        audience
            .strip_prefix(&core.origin())
            .is_some_and(|path| ["", "/", "/oauth/token"].contains(&path))
    };
    ensure!(audiences.iter().filter_map(Value::as_str).any(is_ours), "aud must be this server");
    let seconds_left = claims["exp"].as_f64().unwrap_or_default() - core.now().0 as f64 / 1000.0;
    ensure!(
        (0.0..=MAX_LIFETIME_SECONDS + 60.0).contains(&seconds_left),
        "exp must be within the next hour"
    );

    ensure!(
        ALGORITHMS.iter().any(|name| header["alg"] == *name),
        "alg must be one of {ALGORITHMS:?}"
    );
    let algorithm: CoreJwsSigningAlgorithm = serde_json::from_value(header["alg"].clone())?;
    let keys: CoreJsonWebKeySet = match (&client.jwks, &client.jwks_uri) {
        (Some(keys), _) => serde_json::from_value(keys.clone())?,
        (None, address) => fetch::json(core, address.as_deref().context("the client has no keys")?)
            .await
            .ok()
            .context("jwks_uri could not be read")?,
    };
    let (signed, signature) = jwt.rsplit_once('.').context("it is not a JWT")?;
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature)?;
    let is_signed = keys
        .keys()
        .iter()
        .any(|key| key.verify_signature(&algorithm, signed.as_bytes(), &signature).is_ok());
    ensure!(is_signed, "no key of the client's made its signature");
    Ok(())
}

fn part(jwt: &str, index: usize) -> anyhow::Result<Value> {
    let encoded = jwt.split('.').nth(index).context("it is not a JWT")?;
    Ok(serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(encoded)?)?)
}
