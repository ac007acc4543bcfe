//! An OpenID provider whose answers a test dictates. It signs with the client secret, as Authentik
//! does without a signing key; the browser tests use a real provider with RSA.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::{Json, Router};
use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use url::Url;

use crate::support::*;

pub const CLIENT_SECRET: &str = "client-secret-of-at-least-32-bytes";
const CLIENT_ID: &str = "knotwork";

type Parameters = HashMap<String, String>;

#[derive(Clone, Default)]
pub struct IdentityProvider(Arc<Mutex<Inner>>);

#[derive(Default)]
struct Inner {
    origin: String,
    path: String,
    discovery: Value,
    /// By code, which is also the access token: the request, and who approved it.
    approvals: HashMap<String, (Parameters, Value)>,
}

impl IdentityProvider {
    /// `path` follows the origin in the issuer.
    pub async fn start(path: &str) -> Self {
        let provider = Self::default();
        let origin =
            super::serve(Router::new().fallback(answer).with_state(provider.clone())).await;
        *provider.0.lock().unwrap() =
            Inner { origin: origin.clone(), path: path.to_owned(), ..Inner::default() };
        provider.pose_as(&origin);
        provider
    }

    /// Describes itself by another origin, as behind a proxy.
    pub fn pose_as(&self, origin: &str) {
        let mut inner = self.0.lock().unwrap();
        inner.discovery = json!({
            "issuer": format!("{origin}{}", inner.path),
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "userinfo_endpoint": format!("{origin}/userinfo"),
            "jwks_uri": format!("{origin}/keys"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["HS256"],
            "token_endpoint_auth_methods_supported": ["client_secret_post"],
        });
    }

    pub fn advertise(&self, field: &str, value: Value) {
        self.0.lock().unwrap().discovery[field] = value;
    }

    pub fn origin(&self) -> String {
        self.0.lock().unwrap().origin.clone()
    }

    pub fn issuer(&self) -> String {
        text(&self.0.lock().unwrap().discovery, "issuer")
    }

    /// Adds a service that is on and creates accounts, with `fields` in place of the usual.
    pub async fn add_to(&self, site: &Site, fields: Value) -> String {
        let usual = json!({
            "template": "oidc",
            "displayName": "Company",
            "issuerUrl": self.issuer(),
            "clientId": CLIENT_ID,
            "clientSecret": CLIENT_SECRET,
        });
        let id = site.admin.create("/api/admin/auth/providers", merged(usual, &fields)).await;
        let on = json!({ "enabled": true, "autoCreateEnabled": true });
        site.admin.patch(format!("/api/admin/auth/providers/{id}"), on).await.is("200");
        id
    }

    /// The callback for an authorisation request that a person with these claims approves.
    /// `userinfo` among them is served apart from the token, and `key` signs it.
    pub fn approve(&self, url: &str, claims: Value) -> String {
        let request: Parameters = Url::parse(url).unwrap().query_pairs().into_owned().collect();
        let callback = format!(
            "{}?state={}",
            request["redirect_uri"].strip_prefix(ORIGIN).unwrap(),
            request["state"]
        );
        // Like Google.
        if !request["scope"].split(' ').all(|scope| ["openid", "email", "profile"].contains(&scope))
        {
            return format!("{callback}&error=invalid_scope");
        }
        let code = fastrand::u64(..).to_string();
        self.0.lock().unwrap().approvals.insert(code.clone(), (request, claims));
        format!("{callback}&code={code}&session_state=ignored")
    }
}

async fn answer(
    State(provider): State<IdentityProvider>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Result<Json<Value>, StatusCode> {
    let inner = provider.0.lock().unwrap();
    let authorization = headers.get("authorization").map_or("", |value| value.to_str().unwrap());
    let discovery =
        format!("{}/.well-known/openid-configuration", inner.path.trim_end_matches('/'));
    let found = match uri.path() {
        "/keys" => Some(json!({ "keys": [] })),
        "/token" => inner.tokens(authorization, serde_urlencoded::from_str(&body).unwrap()),
        "/userinfo" => inner
            .approvals
            .get(authorization.trim_start_matches("Bearer "))
            .map(|(_, claims)| merged(json!({ "sub": claims["sub"] }), &claims["userinfo"])),
        path => (path == discovery).then(|| inner.discovery.clone()),
    };
    found.map(Json).ok_or(StatusCode::BAD_REQUEST)
}

impl Inner {
    fn tokens(&self, authorization: &str, form: Parameters) -> Option<Value> {
        let (request, claims) = self.approvals.get(&form["code"])?;
        let is_client = match self.discovery["token_endpoint_auth_methods_supported"][0].as_str() {
            Some("client_secret_post") => form.get("client_secret")? == CLIENT_SECRET,
            _ => {
                authorization
                    == format!(
                        "Basic {}",
                        BASE64_STANDARD.encode(format!("{CLIENT_ID}:{CLIENT_SECRET}"))
                    )
            }
        };
        let encode = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
        let is_same_trip = encode(&Sha256::digest(&form["code_verifier"]))
            == request["code_challenge"]
            && form["redirect_uri"] == request["redirect_uri"];
        let usual = json!({
            "iss": self.discovery["issuer"],
            "aud": CLIENT_ID,
            "nonce": request["nonce"],
            "iat": 1_890_000_000,
            "exp": 2_000_000_000,
        });
        let signed = format!(
            "{}.{}",
            encode(br#"{"alg":"HS256"}"#),
            encode(merged(usual, claims).to_string().as_bytes())
        );
        let key = Hmac::<Sha256>::new_from_slice(
            claims["key"].as_str().unwrap_or(CLIENT_SECRET).as_bytes(),
        );
        let signature = encode(&key.unwrap().chain_update(&signed).finalize().into_bytes());
        let tokens = json!({ "access_token": form["code"], "token_type": "Bearer", "id_token": format!("{signed}.{signature}") });
        (is_client && is_same_trip).then_some(tokens)
    }
}

fn merged(mut usual: Value, fields: &Value) -> Value {
    usual.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    usual
}
