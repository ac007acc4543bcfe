//! The things that the `$names` in `site.txt` stand for.

use crate::site::mocks::{IdentityProvider, ModelServer};
use crate::support::*;

const SERVICES: &str = "/api/admin/auth/providers";

pub struct Mocks(IdentityProvider, ModelServer);

impl Mocks {
    pub async fn start() -> Self {
        Self(IdentityProvider::start("").await, ModelServer::start("openai_compatible").await)
    }
}

/// Runs again after each change to one of them.
pub async fn fixture(site: &Site, Mocks(provider, models): &Mocks) -> Vec<(&'static str, String)> {
    let invite =
        site.admin.post("/api/admin/invites", json!({ "expiresInDays": 1 })).await.is("201");
    let plan = json!({ "name": invite["invite"]["id"], "quotaBytes": null });
    let service = provider.add_to(site, json!({})).await;
    site.admin
        .send_file("PUT", &format!("{SERVICES}/{service}/icon"), "icon.png", &png(1, 50))
        .await
        .is("200");
    let off = json!({ "template": "oidc", "displayName": "Off", "issuerUrl": provider.issuer() });
    let (ai_provider, model) = models.add_to(site, None).await;
    let action = json!({ "name": "Shorten", "systemPrompt": "", "userTemplate": "{{text}}", "applyMode": "direct" });
    vec![
        ("$plan", site.admin.create("/api/admin/storage-plans", plan).await),
        ("$invitation", text(&invite["invite"], "id")),
        ("$invitetoken", text(&invite, "token")),
        ("$admin", site.admin.id.clone()),
        ("$service", service),
        ("$offservice", site.admin.create(SERVICES, off).await),
        ("$issuer", provider.issuer()),
        ("$aiprovider", ai_provider),
        ("$model", model),
        ("$action", site.admin.create("/api/admin/ai/actions", action).await),
    ]
}
