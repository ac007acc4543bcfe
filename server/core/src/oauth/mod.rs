//! The OAuth 2.1 authorisation server, through which an app gets a connection.

mod assertion;
pub mod clients;
pub mod consent;
pub mod exchange;
mod fetch;
mod redirect;

use knotwork_model::error::Code;
use serde_json::{Value, json};
use url::Url;

use crate::{Core, Error};

/// The paths at which a token is good. They are one resource.
pub const RESOURCES: [&str; 2] = ["/mcp", "/api/mcp"];

/// A refusal in the form that OAuth clients read.
pub enum Failure {
    Protocol { error: &'static str, description: String },
    Other(Error),
}

pub type Outcome<T> = Result<T, Failure>;

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

/// The fields of a query or a form. One that is empty counts as left out.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn read(encoded: &[u8]) -> Self {
        Self(
            url::form_urlencoded::parse(encoded)
                .into_owned()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn optional(&self, name: &str) -> Outcome<Option<&str>> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) if value.is_none_or(|value| !value.contains('\0')) => Ok(value),
            _ => Err(fail("invalid_request", format!("{name} is malformed, or is given twice."))),
        }
    }

    fn required(&self, name: &str) -> Outcome<&str> {
        self.optional(name)?.ok_or_else(|| fail("invalid_request", format!("{name} is missing.")))
    }

    /// Each `resource` must be a spelling of this server. With none, this server is meant.
    fn check_resources(&self, core: &Core) -> Outcome<()> {
        let ours = &core.public_url;
        let is_ours = |url: Url| {
            let is_alias = redirect::is_loopback(ours) && redirect::is_loopback(&url);
            let path = url.path().trim_end_matches('/');
            (is_alias || url.host() == ours.host())
                && (url.scheme(), url.port()) == (ours.scheme(), ours.port())
                && (path.is_empty() || RESOURCES.contains(&path))
                && url.query().or(url.fragment()).is_none()
        };
        let are_ours = self.all("resource").all(|resource| resource.parse().is_ok_and(is_ours));
        require(
            are_ours,
            "invalid_target",
            format!("resource must be {}/mcp or {0}/api/mcp.", core.origin()),
        )
    }
}

/// RFC 8414. It leaves out that callbacks carry `iss`, since some clients drop that and then fail.
pub fn server_metadata(core: &Core) -> Value {
    let origin = core.origin();
    json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/oauth/authorize"),
        "token_endpoint": format!("{origin}/oauth/token"),
        "registration_endpoint": format!("{origin}/oauth/register"),
        "revocation_endpoint": format!("{origin}/oauth/revoke"),
        "scopes_supported": knotwork_model::grants::Scope::ALL.names(),
        "response_types_supported": ["code"],
        "grant_types_supported": clients::GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": clients::AUTH_METHODS,
        "token_endpoint_auth_signing_alg_values_supported": assertion::ALGORITHMS,
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": true,
    })
}

/// RFC 9728.
pub fn resource_metadata(core: &Core, path: &str) -> Value {
    json!({
        "resource": core.origin() + path,
        "resource_name": "Knotwork",
        "authorization_servers": [core.origin()],
        "scopes_supported": knotwork_model::grants::Scope::ALL.names(),
        "bearer_methods_supported": ["header"],
    })
}

fn fail(error: &'static str, description: impl Into<String>) -> Failure {
    Failure::Protocol { error, description: description.into() }
}

fn require(holds: bool, error: &'static str, description: impl Into<String>) -> Outcome<()> {
    if holds { Ok(()) } else { Err(fail(error, description)) }
}

/// What the token endpoint says when a person has no room for another connection.
fn as_invalid_grant(error: Error) -> Failure {
    if error.is(Code::TokenLimit) { fail("invalid_grant", error.to_string()) } else { error.into() }
}
