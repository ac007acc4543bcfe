//! Single sign-on. A browser navigates to two of these routes, so they refuse by redirecting.

use std::time::Duration;

use axum::http::header::*;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use knotwork_core::accounts::sso::flow::{self, Arrival, Callback, Departure, Purpose, Trip};
use knotwork_core::accounts::sso::{icons, identities, linking};
use knotwork_core::{Error, Result};
use knotwork_model::accounts::sso::{ConfirmedLink, Navigation};
use knotwork_model::endpoint::{Endpoint, encode_segment};
use knotwork_model::endpoints::*;
use knotwork_model::error::Code;

use crate::request::Call;
use crate::router::{Routes, reply};
use crate::{Api, ApiError};

const TRIP_COOKIE: &str = "knotebook_oidc";
const LINK_COOKIE: &str = "knotebook_oidc_link";

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListIdentities => identities::list(&c.core, &c.actor).await,
        Unlink => identities::unlink(&c.core, &c.actor, c.path.id).await,
    });
    routes.add(send_icon);
    routes.add(start);
    routes.add(finish);
    routes.add(|c: Call<StartLink>| async move {
        let departure = flow::start_link(&c.core, &c.actor, &c.address, c.path.provider_id).await?;
        Ok(navigate::<StartLink>(&c.api, departure))
    });
    routes.add(|c: Call<GetPendingLink>| async move {
        let ticket = link_ticket(c.request.headers());
        match linking::describe(&c.core, ticket.as_deref()).await {
            Err(error) if error.is(Code::OidcLinkExpired) => {
                Ok(clearing(&c.api, LINK_COOKIE, ApiError::from(error).into_response()))
            }
            pending => pending.map(reply::<GetPendingLink>),
        }
    });
    routes.add(|c: Call<ConfirmLink>| async move {
        let ticket = link_ticket(c.request.headers());
        let (session, next) =
            linking::confirm(&c.core, &c.address, ticket.as_deref(), c.body).await?;
        let response = reply::<ConfirmLink>(ConfirmedLink { user: session.user.clone(), next });
        Ok(clearing(&c.api, LINK_COOKIE, c.api.with_session(&session, response)))
    });
    routes.add(|c: Call<ProveLink>| async move {
        let (ticket, provider) = (link_ticket(c.request.headers()), c.path.provider_id);
        let proof = linking::start_proof(
            &c.core,
            &c.address,
            ticket.as_deref(),
            c.body.pending_id,
            provider,
        );
        Ok(navigate::<ProveLink>(&c.api, proof.await?))
    });
    routes.add(|c: Call<CancelLink>| async move {
        Ok(clearing(&c.api, LINK_COOKIE, reply::<CancelLink>(())))
    });
}

async fn start(c: Call<StartSignOn>) -> Result<Response> {
    // The cookie must be set on the host that the provider sends the browser back to.
    if is_loopback_alias(&c.api, c.request.headers()) {
        let path = c.request.uri().path_and_query().map_or("/", |path| path.as_str());
        return Ok(redirect(format!("{}{path}", c.core.origin())));
    }
    Ok(match flow::start(&c.core, &c.address, c.path.provider_id, c.query.next.as_deref()).await {
        Ok(Departure { url, ticket }) => holding(&c.api, TRIP_COOKIE, &ticket, redirect(url)),
        Err(error) => redirect(format!("/login?error={}", code(error))),
    })
}

async fn finish(c: Call<FinishSignOn>) -> Result<Response> {
    let (api, provider, headers) = (c.api, c.path.provider_id, c.request.into_parts().0.headers);
    let ticket = Api::cookie(&headers, TRIP_COOKIE);
    let trip = match Trip::resume(&c.core, &c.address, provider, ticket.as_deref()) {
        Ok(trip) => trip,
        Err(error) => return Ok(redirect(format!("/login?error={}", code(error)))),
    };
    let (actor, link_ticket) = (api.actor(&headers).await.ok(), link_ticket(&headers));
    let response = match trip.finish(&c.core, Callback { query: c.query, actor, link_ticket }).await
    {
        Ok(Arrival::SignedIn { session, next }) => {
            clearing(&api, LINK_COOKIE, api.with_session(&session, redirect(next)))
        }
        Ok(Arrival::Linked) => redirect(format!("/settings/login?linked={provider}")),
        Ok(Arrival::NeedsProof { ticket }) => {
            holding(&api, LINK_COOKIE, &ticket, redirect("/link-account".into()))
        }
        Err(error) => redirect(failure_page(&trip.purpose, code(error))),
    };
    Ok(clearing(&api, TRIP_COOKIE, response))
}

async fn send_icon(c: Call<GetProviderIcon>) -> Result<Response> {
    let icon = icons::get(&c.core, c.path.id).await?;
    let is_pinned = c.query.v == Some(icon.version.to_string());
    let headers = [
        (CONTENT_TYPE, icon.mime_type),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        (CACHE_CONTROL, if is_pinned { "public, max-age=31536000, immutable" } else { "no-cache" }),
    ];
    Ok((headers, icon.image).into_response())
}

fn failure_page(purpose: &Purpose, code: Code) -> String {
    match purpose {
        Purpose::SignIn { next } if next == "/" => format!("/login?error={code}"),
        Purpose::SignIn { next } => format!("/login?error={code}&next={}", encode_segment(next)),
        Purpose::Link { .. } => format!("/settings/login?link_error={code}"),
        Purpose::Prove { .. } => format!("/link-account?error={code}"),
    }
}

/// Whether the browser used `127.0.0.1` for a site at `localhost`, or the other way round.
fn is_loopback_alias(api: &Api, headers: &HeaderMap) -> bool {
    let alias = match api.core.public_url.host_str() {
        Some("localhost") => "127.0.0.1",
        Some("127.0.0.1") => "localhost",
        _ => return false,
    };
    let port = api.core.public_url.port().map(|port| format!(":{port}")).unwrap_or_default();
    headers.get(HOST).is_some_and(|host| *host == format!("{alias}{port}"))
}

fn navigate<E: Endpoint<Response = Navigation>>(
    api: &Api,
    Departure { url, ticket }: Departure,
) -> Response {
    holding(api, TRIP_COOKIE, &ticket, reply::<E>(Navigation { url }))
}

fn holding(api: &Api, cookie: &str, ticket: &str, mut response: Response) -> Response {
    api.set_cookie(&mut response, cookie, ticket, flow::LIFETIME);
    response
}

fn clearing(api: &Api, cookie: &str, mut response: Response) -> Response {
    api.set_cookie(&mut response, cookie, "", Duration::ZERO);
    response
}

fn link_ticket(headers: &HeaderMap) -> Option<String> {
    Api::cookie(headers, LINK_COOKIE)
}

fn redirect(location: String) -> Response {
    (StatusCode::FOUND, [(LOCATION, location)]).into_response()
}

fn code(error: Error) -> Code {
    ApiError::from(error).0.error.code
}
