//! Which ways in the site allows, and the guards against locking people out.

use knotwork_model::accounts::sso::ProviderImpact;
use knotwork_model::accounts::{AuthSettings, AuthSettingsChange, PasswordLoginImpact};
use knotwork_model::error::Code;
use knotwork_model::id::{ProviderId, UserId};

use super::service::{Service, USABLE_IDENTITIES};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::{Admin, Core, Result};

pub async fn settings(core: &Core, admin: &Admin) -> Result<AuthSettings> {
    let db = &mut core.db.reader();
    let (registration_enabled, password_login_enabled) =
        sql!("SELECT registration_enabled, password_login_enabled FROM site").one(db).await?;
    Ok(AuthSettings {
        registration_enabled,
        password_login_enabled,
        password_login_forced: core.force_password_login,
        password_login_impact: password_impact(db, admin).await?,
    })
}

pub async fn change_settings(
    core: &Core,
    admin: &Admin,
    change: AuthSettingsChange,
) -> Result<AuthSettings> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    let update = sql!(
        "UPDATE site SET registration_enabled = COALESCE($1, registration_enabled),
             password_login_enabled = COALESCE($2, password_login_enabled)",
        change.registration_enabled,
        change.password_login_enabled,
    );
    update.run(&mut tx).await?;
    if change.password_login_enabled == Some(false) {
        ensure_way_in(&mut tx, admin).await?;
    }
    tx.commit().await?;
    settings(core, admin).await
}

/// Who would lose their way in if this service were off.
pub async fn impact(core: &Core, admin: &Admin, id: ProviderId) -> Result<ProviderImpact> {
    let db = &mut core.db.reader();
    let (service, passwords_count) = (Service::load(db, id).await?, password_setting(db).await?);
    let linked = sql!(
        "SELECT u.id, CAST(CASE WHEN u.password_hash IS NULL THEN 0 ELSE 1 END AS BIGINT),
             (SELECT COUNT(*) FROM {USABLE_IDENTITIES} WHERE i.user_id = u.id AND p.id <> $2)
         FROM users u JOIN identities here ON here.user_id = u.id
         WHERE here.issuer = $1 AND u.disabled_at IS NULL",
        service.issuer(),
        id,
    );
    let mut linked: Vec<(UserId, bool, bool)> = linked.all(db).await?;
    let linked_users = linked.len();
    linked.retain(|(.., has_other_service)| !has_other_service);
    let locked_out =
        linked.iter().filter(|(_, has_password, _)| !(passwords_count && *has_password));
    Ok(ProviderImpact {
        linked_users,
        locked_out_users: locked_out.count(),
        issuer_resolved: service.resolved_issuer.is_some(),
        acting_admin_locked_out: linked.iter().any(|(user, ..)| *user == admin.id()),
    })
}

/// Whether a password signs anyone in right now.
pub async fn accepts_passwords(core: &Core) -> Result<bool> {
    Ok(core.force_password_login || password_setting(&mut core.db.reader()).await?)
}

pub(crate) async fn ensure_accepts_passwords(core: &Core) -> Result<()> {
    ensure(accepts_passwords(core).await?, Code::PasswordLoginDisabled)
}

/// The guards go by this, since the server's override is meant to be taken away again.
pub(super) async fn password_setting(conn: &mut Conn) -> Result<bool> {
    sql!("SELECT password_login_enabled FROM site").one(conn).await
}

/// Refuses a state in which the admin could not sign in without a password. The site is locked.
pub(super) async fn ensure_way_in(tx: &mut Conn, admin: &Admin) -> Result<()> {
    let impact = password_impact(tx, admin).await?;
    ensure(impact.enabled_providers > 0, Code::SsoProviderRequired)?;
    ensure(impact.acting_admin_has_sso, Code::AdminSsoLinkRequired)
}

async fn password_impact(conn: &mut Conn, admin: &Admin) -> Result<PasswordLoginImpact> {
    let counts = sql!(
        "SELECT (SELECT COUNT(*) FROM users
                 WHERE disabled_at IS NULL AND id NOT IN (SELECT i.user_id FROM {USABLE_IDENTITIES})),
             (SELECT COUNT(*) FROM {USABLE_IDENTITIES} WHERE i.user_id = $1),
             (SELECT COUNT(*) FROM sign_in_providers WHERE enabled = 1)",
        admin.id(),
    );
    let (users_without_sso, acting_admin_has_sso, enabled_providers) = counts.one(conn).await?;
    Ok(PasswordLoginImpact { users_without_sso, acting_admin_has_sso, enabled_providers })
}
