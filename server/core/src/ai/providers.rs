//! The services that run models, and their keys.

use knotwork_model::accounts::Health;
use knotwork_model::ai::*;
use knotwork_model::error::Code;
use knotwork_model::id::AiProviderId;
use knotwork_model::text;
use knotwork_model::time::Timestamp;

use super::upstream::Upstream;
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::{Admin, Core, Result, site};

struct Stored {
    id: AiProviderId,
    name: String,
    protocol: Protocol,
    base_url: String,
    encrypted_key: Option<String>,
    enabled: bool,
    created_at: Timestamp,
}

from_row!(Stored { id, name, protocol, base_url, encrypted_key, enabled, created_at });

pub async fn list(core: &Core, _: &Admin) -> Result<AiProviders> {
    let stored = sql!("SELECT * FROM ai_providers ORDER BY created_at, id");
    let stored: Vec<Stored> = stored.all(&mut core.db.reader()).await?;
    Ok(AiProviders { providers: stored.into_iter().map(|one| one.describe(core)).collect() })
}

pub async fn create(core: &Core, _: &Admin, new: NewAiProvider) -> Result<AiProvider> {
    let id = core.new_id();
    let insertion = sql!(
        "INSERT INTO ai_providers (id, name, protocol, base_url, encrypted_key, created_at)
         VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
        id,
        name(&new.name)?,
        new.protocol,
        base_url(&new.base_url)?,
        encrypt_key(core, id, new.api_key)?,
        core.now(),
    );
    Ok(insertion.one::<Stored>(&mut core.db.writer()).await?.describe(core))
}

pub async fn change(
    core: &Core,
    _: &Admin,
    id: AiProviderId,
    change: AiProviderChange,
) -> Result<AiProvider> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let old = load(&mut tx, id).await?;
    let base_url = base_url(change.base_url.as_ref().unwrap_or(&old.base_url))?;
    let encrypted_key = match change.api_key {
        Some(key) => encrypt_key(core, id, key)?,
        // Otherwise any admin could have the key sent to a server of their own.
        None => old.encrypted_key.filter(|_| base_url == old.base_url),
    };
    let update = sql!(
        "UPDATE ai_providers SET name = $2, protocol = $3, base_url = $4, encrypted_key = $5,
             enabled = $6
         WHERE id = $1 RETURNING *",
        id,
        name(&change.name.unwrap_or(old.name))?,
        change.protocol.unwrap_or(old.protocol),
        base_url,
        encrypted_key,
        change.enabled.unwrap_or(old.enabled),
    );
    let changed: Stored = update.optional(&mut tx).await?.ok_or(Code::NotFound)?;
    tx.commit().await?;
    Ok(changed.describe(core))
}

pub async fn delete(core: &Core, _: &Admin, id: AiProviderId) -> Result<()> {
    let deleted =
        sql!("DELETE FROM ai_providers WHERE id = $1", id).run(&mut core.db.writer()).await?;
    ensure(deleted > 0, Code::NotFound)
}

pub async fn test(core: &Core, _: &Admin, id: AiProviderId) -> Result<Health> {
    upstream(core, id).await?.list_models().await?;
    Ok(Health { ok: true })
}

pub(super) async fn upstream(core: &Core, id: AiProviderId) -> Result<Upstream> {
    let provider = load(&mut core.db.reader(), id).await?;
    let key = provider.key(core);
    let needs_key = provider.encrypted_key.is_some() || provider.protocol == Protocol::Anthropic;
    ensure(key.is_some() || !needs_key, Code::ProviderUnavailable)?;
    let Stored { protocol, base_url, .. } = provider;
    Ok(Upstream { http: core.http()?, protocol, base_url, key })
}

impl Stored {
    fn key(&self, core: &Core) -> Option<String> {
        core.secret.decrypt(&key_purpose(self.id), self.encrypted_key.as_ref()?)
    }

    fn describe(self, core: &Core) -> AiProvider {
        let has_key = self.encrypted_key.is_some();
        let degraded = has_key && self.key(core).is_none();
        let Self { id, name, protocol, base_url, enabled, created_at, .. } = self;
        AiProvider { id, name, protocol, base_url, enabled, has_key, degraded, created_at }
    }
}

async fn load(conn: &mut Conn, id: AiProviderId) -> Result<Stored> {
    Ok(sql!("SELECT * FROM ai_providers WHERE id = $1", id)
        .optional(conn)
        .await?
        .ok_or(Code::NotFound)?)
}

fn key_purpose(id: AiProviderId) -> String {
    format!("API key of {id}")
}

fn encrypt_key(core: &Core, id: AiProviderId, key: Option<String>) -> Result<Option<String>> {
    let Some(key) = key else { return Ok(None) };
    let key = text::bounded(&key, 4096, "An API key", Code::InvalidBody)?;
    let unusable = Code::InvalidBody.because("An API key holds only ASCII, without spaces.");
    ensure(key.bytes().all(|byte| byte.is_ascii_graphic()), unusable)?;
    Ok(Some(core.secret.encrypt(&*core.world, &key_purpose(id), &key)))
}

fn name(name: &str) -> Result<String> {
    Ok(text::bounded(name, 80, "A name", Code::InvalidBody)?)
}

fn base_url(address: &str) -> Result<String> {
    site::service_url(address, "The base URL", Code::BaseUrlHasCredentials)
}
