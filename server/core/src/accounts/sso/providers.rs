//! Setting up sign-in services.

use knotwork_model::accounts::sso::*;
use knotwork_model::error::Code;
use knotwork_model::id::ProviderId;
use knotwork_model::text;

use super::oidc::Issuer;
use super::policy;
use super::service::{Service, secret_purpose};
use crate::error::{ensure, ensure_some_change, in_range};
use crate::{Admin, Core, Result, site};

pub async fn list(core: &Core, _: &Admin) -> Result<Providers> {
    let services = Service::all(&mut core.db.reader()).await?;
    Ok(Providers {
        providers: services.into_iter().map(|service| service.describe(core)).collect(),
    })
}

pub async fn create(core: &Core, _: &Admin, new: NewProvider) -> Result<Provider> {
    let id = core.new_id();
    let insertion = sql!(
        "INSERT INTO sign_in_providers (id, template, display_name, issuer_url, back_channel_url,
             client_id, encrypted_secret, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *",
        id,
        new.template,
        display_name(&new.display_name)?,
        issuer_url(&new.issuer_url)?,
        back_channel_url(new.back_channel_url.flatten())?,
        client_id(new.client_id)?,
        encrypt_secret(core, id, new.client_secret)?,
        core.now(),
    );
    Ok(insertion.one::<Service>(&mut core.db.writer()).await?.describe(core))
}

pub async fn change(
    core: &Core,
    admin: &Admin,
    id: ProviderId,
    change: ProviderChange,
) -> Result<Provider> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let mut service = Service::load(&mut tx, id).await?;
    let was_enabled = service.enabled;
    apply(core, &mut service, change)?;
    let update = sql!(
        "UPDATE sign_in_providers SET display_name = $2, issuer_url = $3, resolved_issuer = $4,
             back_channel_url = $5, client_id = $6, encrypted_secret = $7, enabled = $8,
             auto_create = $9, sort_order = $10, revision = $11, icon_kind = $12,
             icon = CASE WHEN $12 = 'upload' THEN icon END
         WHERE id = $1",
        id,
        service.display_name,
        service.issuer_url,
        service.resolved_issuer,
        service.back_channel_url,
        service.client_id,
        service.encrypted_secret,
        service.enabled,
        service.auto_create,
        service.sort_order,
        service.revision,
        service.icon_kind,
    );
    update.run(&mut tx).await?;
    if was_enabled && !service.enabled && !policy::password_setting(&mut tx).await? {
        policy::ensure_way_in(&mut tx, admin).await?;
    }
    tx.commit().await?;
    Ok(service.describe(core))
}

/// The identities stay, and work again with another service for the same issuer.
pub async fn delete(core: &Core, _: &Admin, id: ProviderId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    ensure(!Service::load(&mut tx, id).await?.enabled, Code::ProviderEnabled)?;
    sql!("DELETE FROM sign_in_providers WHERE id = $1", id).run(&mut tx).await?;
    tx.commit().await
}

pub async fn test(core: &Core, _: &Admin, id: ProviderId) -> Result<Discovery> {
    let service = Service::load(&mut core.db.reader(), id).await?;
    let mut report = Issuer::of(core, &service).await?.report();
    report.warnings.extend(service.client_id.is_none().then_some(Warning::ClientIdMissing));
    if service.encrypted_secret.is_some() && service.secret(core).is_none() {
        report.warnings.push(Warning::SecretUndecryptable);
    }
    Ok(report)
}

pub async fn discover(core: &Core, _: &Admin, address: IssuerAddress) -> Result<Discovery> {
    let back_channel = back_channel_url(address.back_channel_url.flatten())?;
    let issuer = issuer_url(&address.issuer_url)?;
    Ok(Issuer::discover(core, &issuer, back_channel.as_deref()).await?.report())
}

fn apply(core: &Core, service: &mut Service, change: ProviderChange) -> Result<()> {
    let issuer = issuer_url(change.issuer_url.as_ref().unwrap_or(&service.issuer_url))?;
    let back_channel =
        back_channel_url(change.back_channel_url.unwrap_or(service.back_channel_url.clone()))?;
    let client = client_id(change.client_id.or(service.client_id.clone()))?;
    let secret = encrypt_secret(core, service.id, change.client_secret)?;
    service.display_name =
        display_name(change.display_name.as_ref().unwrap_or(&service.display_name))?;
    service.sort_order =
        in_range("sortOrder", change.sort_order.unwrap_or(service.sort_order), 0..=100_000)?;
    let needs_upload =
        Code::InvalidBody.because("Upload an image to give the service its own icon.");
    ensure(change.icon_kind != Some(IconKind::Upload), needs_upload)?;
    service.icon_kind = change.icon_kind.unwrap_or(service.icon_kind);
    service.auto_create = change.auto_create_enabled.unwrap_or(service.auto_create);
    service.enabled = change.enabled.unwrap_or(service.enabled);

    // Otherwise any admin could have the stored secret sent to a server of their own.
    let has_moved = issuer != service.issuer_url || back_channel != service.back_channel_url;
    if has_moved {
        (service.encrypted_secret, service.enabled) = (None, false);
    }
    if issuer != service.issuer_url {
        service.resolved_issuer = None;
    }
    service.revision += u32::from(has_moved || client != service.client_id || secret.is_some());
    (service.issuer_url, service.back_channel_url, service.client_id) =
        (issuer, back_channel, client);
    service.encrypted_secret = secret.or(service.encrypted_secret.take());
    ensure(!service.enabled || service.client_id.is_some(), Code::ProviderClientIdMissing)?;
    ensure(!service.enabled || service.encrypted_secret.is_some(), Code::ProviderSecretMissing)
}

fn display_name(name: &str) -> Result<String> {
    Ok(text::bounded(name, 40, "A name", Code::InvalidBody)?)
}

fn issuer_url(address: &str) -> Result<String> {
    site::service_url(address, "The issuer", Code::InvalidBody)
}

fn back_channel_url(address: Option<String>) -> Result<Option<String>> {
    address
        .map(|url| site::service_url(&url, "The internal address", Code::InvalidBody))
        .transpose()
}

fn client_id(id: Option<String>) -> Result<Option<String>> {
    Ok(id.map(|id| text::bounded(&id, 512, "A client ID", Code::InvalidBody)).transpose()?)
}

/// The secret is checked trimmed, and kept as it is.
fn encrypt_secret(core: &Core, id: ProviderId, secret: Option<String>) -> Result<Option<String>> {
    const MAX_CHARS: usize = 4096;
    let Some(secret) = secret else { return Ok(None) };
    text::bounded(&secret, MAX_CHARS, "A client secret", Code::InvalidBody)?;
    ensure(
        secret.chars().count() <= MAX_CHARS,
        Code::InvalidBody.because("The secret is too long."),
    )?;
    Ok(Some(core.secret.encrypt(&*core.world, &secret_purpose(id), &secret)))
}
