//! A sign-in service as it is stored.

use knotwork_model::accounts::sso::*;
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::{FinishSignOn, GetProviderIcon};
use knotwork_model::error::Code;
use knotwork_model::id::ProviderId;
use knotwork_model::time::Timestamp;

use crate::db::Conn;
use crate::{Core, Result};

/// The identities `i` that can sign in now.
pub(super) const USABLE_IDENTITIES: &str = "identities i JOIN sign_in_providers p
    ON p.enabled = 1 AND i.issuer = COALESCE(p.resolved_issuer, p.issuer_url)";

const COLUMNS: &str = "id, template, display_name, issuer_url, resolved_issuer, back_channel_url,
    client_id, encrypted_secret, enabled, auto_create, sort_order, icon_kind, icon_version, revision,
    created_at";

stored_words!(IconKind, Template);

pub(crate) struct Service {
    pub id: ProviderId,
    pub template: Template,
    pub display_name: String,
    pub issuer_url: String,
    /// The issuer as the provider itself spells it.
    pub resolved_issuer: Option<String>,
    pub back_channel_url: Option<String>,
    pub client_id: Option<String>,
    pub encrypted_secret: Option<String>,
    pub enabled: bool,
    pub auto_create: bool,
    pub sort_order: u32,
    pub icon_kind: IconKind,
    pub icon_version: u32,
    /// Counts changes of address, client and secret, which end the sign-ins under way.
    pub revision: u32,
    pub created_at: Timestamp,
}

from_row!(Service {
    id,
    template,
    display_name,
    issuer_url,
    resolved_issuer,
    back_channel_url,
    client_id,
    encrypted_secret,
    enabled,
    auto_create,
    sort_order,
    icon_kind,
    icon_version,
    revision,
    created_at
});

impl Service {
    /// In display order.
    pub async fn all(conn: &mut Conn) -> Result<Vec<Self>> {
        sql!("SELECT {COLUMNS} FROM sign_in_providers ORDER BY sort_order, created_at, id")
            .all(conn)
            .await
    }

    pub async fn all_enabled(conn: &mut Conn) -> Result<Vec<Self>> {
        Ok(Self::all(conn).await?.into_iter().filter(|service| service.enabled).collect())
    }

    pub async fn find(conn: &mut Conn, id: ProviderId) -> Result<Option<Self>> {
        sql!("SELECT {COLUMNS} FROM sign_in_providers WHERE id = $1", id).optional(conn).await
    }

    pub async fn load(conn: &mut Conn, id: ProviderId) -> Result<Self> {
        Ok(Self::find(conn, id).await?.ok_or(Code::NotFound)?)
    }

    pub async fn load_enabled(conn: &mut Conn, id: ProviderId, missing: Code) -> Result<Self> {
        Ok(Self::find(conn, id).await?.filter(|service| service.enabled).ok_or(missing)?)
    }

    pub fn issuer(&self) -> &str {
        self.resolved_issuer.as_ref().unwrap_or(&self.issuer_url)
    }

    /// Does nothing if the service has been changed since it was loaded.
    pub async fn record_issuer(&self, core: &Core, issuer: &str) -> Result<()> {
        if self.resolved_issuer.as_deref() != Some(issuer) {
            let update = sql!(
                "UPDATE sign_in_providers SET resolved_issuer = $3 WHERE id = $1 AND revision = $2",
                self.id,
                self.revision,
                issuer,
            );
            update.run(&mut core.db.writer()).await?;
        }
        Ok(())
    }

    pub fn secret(&self, core: &Core) -> Option<String> {
        core.secret.decrypt(&secret_purpose(self.id), self.encrypted_secret.as_ref()?)
    }

    pub fn callback_url(&self, core: &Core) -> String {
        format!("{}{}", core.origin(), FinishSignOn { provider_id: self.id }.path())
    }

    pub fn button(&self) -> SignInProvider {
        SignInProvider { id: self.id, display_name: self.display_name.clone(), icon: self.icon() }
    }

    pub fn icon(&self) -> Option<ProviderIcon> {
        let name = match (self.icon_kind, self.template) {
            (IconKind::None, _) => return None,
            (IconKind::Upload, _) => {
                let url =
                    format!("{}?v={}", GetProviderIcon { id: self.id }.path(), self.icon_version);
                return Some(ProviderIcon::Upload { url });
            }
            (IconKind::Gitlab, _) | (IconKind::Template, Template::Gitlab) => BuiltinIcon::Gitlab,
            (IconKind::Google, _) | (IconKind::Template, Template::Google) => BuiltinIcon::Google,
            (IconKind::Template, Template::Oidc) => BuiltinIcon::Generic,
        };
        Some(ProviderIcon::Builtin { name })
    }

    pub fn describe(self, core: &Core) -> Provider {
        Provider {
            callback_url: self.callback_url(core),
            icon: self.icon(),
            insecure_issuer: self.issuer_url.starts_with("http:"),
            issuer_resolved: self.resolved_issuer.is_some(),
            has_secret: self.encrypted_secret.is_some(),
            legacy_callback: false,
            id: self.id,
            template: self.template,
            display_name: self.display_name,
            issuer_url: self.issuer_url,
            back_channel_url: self.back_channel_url,
            client_id: self.client_id,
            enabled: self.enabled,
            auto_create_enabled: self.auto_create,
            sort_order: self.sort_order,
            created_at: self.created_at,
            icon_kind: self.icon_kind,
        }
    }
}

pub(super) fn secret_purpose(id: ProviderId) -> String {
    format!("client secret of {id}")
}
