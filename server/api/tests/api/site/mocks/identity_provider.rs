//! An OpenID provider whose answers a test dictates. It signs with the client secret, as Authentik
//! does without a signing key; the browser tests use a real provider with RSA.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::{Json, Router};

use crate::support::*;

pub const CLIENT_SECRET: &str = "client-secret-of-at-least-32-bytes";
const CLIENT_ID: &str = "knotwork";

#[derive(Clone, Default)]
pub struct IdentityProvider(Arc<Mutex<Inner>>);

#[derive(Default)]
struct Inner {
    path: String,
    discovery: Value,
}

impl IdentityProvider {
    /// `path` follows the origin in the issuer.
    pub async fn start(path: &str) -> Self {
        let provider = Self::default();
        let origin =
            super::serve(Router::new().fallback(answer).with_state(provider.clone())).await;
        *provider.0.lock().unwrap() = Inner { path: path.to_owned(), ..Inner::default() };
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
}

async fn answer(State(provider): State<IdentityProvider>) -> Json<Value> {
    Json(provider.0.lock().unwrap().discovery.clone())
}

fn merged(mut usual: Value, fields: &Value) -> Value {
    usual.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    usual
}
