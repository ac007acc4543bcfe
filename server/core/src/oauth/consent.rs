//! From an app's request, through the person's answer, to a code.

use std::time::Duration;

use knotwork_model::connections::{Connection, Consent, ConsentOutcome, ConsentRequest, Decision};
use knotwork_model::error::Code;
use knotwork_model::grants::{Grant, Scope};
use knotwork_model::id::UserId;
use knotwork_model::time::MINUTE;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Failure, Outcome, Parameters, clients, fail, redirect, require};
use crate::rates::Budget;
use crate::{Actor, Core, Result, connections, secret};

const LIFETIME: Duration = MINUTE.saturating_mul(10);

#[derive(Serialize, Deserialize)]
pub(super) struct Flow {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    pub challenge: String,
    state: Option<String>,
    scope: Scope,
    /// The person's answer.
    pub grant: Option<Grant>,
    pub receives_requests: bool,
}

stored_json!(Flow);

/// Where to send the browser. It fails, and sends it nowhere, until the callback is known to be the app's.
pub async fn authorize(core: &Core, address: &str, query: &Parameters) -> Outcome<String> {
    let (client_id, redirect_uri) = (query.required("client_id")?, query.required("redirect_uri")?);
    core.spend(Budget::OauthAuthorize, address)?;
    let client = clients::current(core, client_id).await?;
    let callback = redirect::parse(redirect_uri)
        .filter(|url| client.redirect_uris.iter().any(|uri| redirect::matches(uri, url)));
    let callback = callback.ok_or_else(|| {
        fail("invalid_request", "redirect_uri is not one that this app registered.")
    })?;
    let state = query.optional("state").ok().flatten().filter(|state| state.len() <= 2048);
    let challenge = match check_request(core, query, state) {
        Err(Failure::Protocol { error, description }) => {
            return Ok(answer(
                core,
                callback,
                state,
                &[("error", error), ("error_description", &description)],
            ));
        }
        checked => checked?,
    };
    let flow = Flow {
        client_id: client_id.to_owned(),
        client_name: client.name().to_owned(),
        redirect_uri: redirect_uri.to_owned(),
        challenge: challenge.to_owned(),
        state: state.map(str::to_owned),
        scope: Scope::requested(query.all("scope").next().unwrap_or_default()),
        grant: None,
        receives_requests: false,
    };
    Ok(format!("/authorize?req={}", store(core, &flow, None).await?))
}

pub async fn describe(core: &Core, actor: &Actor, request: &str) -> Result<ConsentRequest> {
    let flow = pending(core, request).await?;
    let existing = existing(core, actor, &flow).await?.1;
    Ok(ConsentRequest {
        redirect_host: redirect::describe(&flow.callback()?),
        client_name: flow.client_name,
        scope: flow.scope,
        scopes: flow.scope.names().into_iter().map(str::to_owned).collect(),
        existing_scope: existing.as_ref().map(|connection| connection.scope),
        replaces_existing: existing.is_some(),
        existing,
    })
}

pub async fn decide(core: &Core, actor: &Actor, consent: Consent) -> Result<ConsentOutcome> {
    let chosen = (consent.decision == Decision::Allow).then(|| consent.grant(None)).transpose()?;
    connections::ensure_may_grant(actor)?;
    let mut flow = pending(core, &consent.req).await?;
    let (all, existing) = existing(core, actor, &flow).await?;
    if let Some(chosen) = chosen {
        let held = existing.as_ref().map(|connection| &connection.grant);
        connections::check_places(&mut core.db.reader(), actor, &chosen, held).await?;
        // A scope says nothing of places, so it must not widen those chosen before.
        let chosen = if consent.scope.is_some() { consent.grant(held)? } else { chosen };
        flow.grant = Some(
            chosen
                .within(flow.scope)
                .ok_or(Code::InvalidBody.because("This app asked only to read."))?,
        );
        flow.receives_requests = consent
            .receives_requests
            .unwrap_or(existing.as_ref().is_some_and(|held| held.receives_requests));
    }
    let used = sql!("DELETE FROM oauth_flows WHERE secret_hash = $1", secret::hash(&consent.req));
    crate::error::ensure(used.run(&mut core.db.writer()).await? > 0, Code::OauthRequestInvalid)?;
    let (name, value) = match flow.grant {
        None => ("error", "access_denied".to_owned()),
        Some(_) => {
            if existing.is_none() {
                connections::ensure_room(core, &all)?;
            }
            ("code", store(core, &flow, Some(actor.id())).await?)
        }
    };
    Ok(ConsentOutcome {
        redirect_to: answer(core, flow.callback()?, flow.state.as_deref(), &[(name, &value)]),
    })
}

impl Flow {
    fn callback(&self) -> Result<Url> {
        Ok(redirect::parse(&self.redirect_uri).ok_or(Code::OauthRequestInvalid)?)
    }
}

/// Returns the PKCE challenge.
fn check_request<'a>(core: &Core, query: &'a Parameters, state: Option<&str>) -> Outcome<&'a str> {
    require(
        query.optional("response_type")? == Some("code"),
        "unsupported_response_type",
        "response_type must be code.",
    )?;
    require(
        query.optional("state")? == state,
        "invalid_request",
        "state can have 2048 characters at most.",
    )?;
    let challenge = query.required("code_challenge")?;
    let is_pkce = is_pkce_text(challenge) && query.required("code_challenge_method")? == "S256";
    require(is_pkce, "invalid_request", "Send an S256 code_challenge of 43 to 128 characters.")?;
    query.check_resources(core).map(|()| challenge)
}

pub(super) fn is_pkce_text(text: &str) -> bool {
    (43..=128).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

fn answer(core: &Core, mut callback: Url, state: Option<&str>, fields: &[(&str, &str)]) -> String {
    callback
        .query_pairs_mut()
        .extend_pairs(fields)
        .extend_pairs(state.map(|state| ("state", state)))
        .append_pair("iss", &core.origin());
    callback.into()
}

/// Returns the secret that finds it: a request's id, or with a person, a code.
async fn store(core: &Core, flow: &Flow, person: Option<UserId>) -> Result<String> {
    let key = core.world.token();
    let insert = sql!(
        "INSERT INTO oauth_flows (secret_hash, flow, user_id, expires_at) VALUES ($1, $2, $3, $4)",
        secret::hash(&key),
        flow,
        person,
        core.now() + LIFETIME,
    );
    insert.run(&mut core.db.writer()).await.map(|_| key)
}

async fn pending(core: &Core, request: &str) -> Result<Flow> {
    let flow = sql!(
        "SELECT flow FROM oauth_flows WHERE secret_hash = $1 AND user_id IS NULL AND expires_at > $2",
        secret::hash(request),
        core.now(),
    );
    Ok(flow.optional(&mut core.db.reader()).await?.ok_or(Code::OauthRequestInvalid)?)
}

/// All the person's connections, and the one that this app has.
async fn existing(
    core: &Core,
    actor: &Actor,
    flow: &Flow,
) -> Result<(Vec<Connection>, Option<Connection>)> {
    let all = connections::live(core, &mut core.db.reader(), actor.id()).await?;
    let own = all
        .iter()
        .find(|connection| connection.client_id.as_ref() == Some(&flow.client_id))
        .cloned();
    Ok((all, own))
}
