//! Settings of the whole site.

pub mod limits;

use anyhow::bail;
use knotwork_model::accounts::{
    AuthSettings, AuthSettingsChange, RegistrationConfig, SiteConfig, Switch,
};
use knotwork_model::id::PlanId;
use knotwork_model::limits::Limit;

use crate::db::Conn;
use crate::{Admin, Core, Result, accounts};

pub async fn config(core: &Core) -> Result<SiteConfig> {
    let db = &mut core.db.reader();
    let (enabled, auto_versions_enabled) =
        sql!("SELECT registration_enabled, auto_versions_enabled FROM site").one(db).await?;
    Ok(SiteConfig {
        providers: Vec::new(),
        registration: RegistrationConfig { enabled, provider_ids: Vec::new() },
        password_login: Switch { enabled: true },
        auto_versions_enabled,
        note_max_bytes: core.limit(Limit::NoteMaxBytes),
        max_upload_bytes: core.limit(Limit::UploadMaxBytes),
        setup_required: !accounts::any_exist(db).await?,
    })
}

pub async fn auth_settings(core: &Core, _: &Admin) -> Result<AuthSettings> {
    Ok(AuthSettings { registration_enabled: config(core).await?.registration.enabled })
}

pub async fn change_auth_settings(
    core: &Core,
    admin: &Admin,
    change: AuthSettingsChange,
) -> Result<AuthSettings> {
    let update = sql!("UPDATE site SET registration_enabled = $1", change.registration_enabled);
    update.run(&mut core.db.writer()).await?;
    auth_settings(core, admin).await
}

/// Serialises site-wide changes until the transaction ends.
pub(crate) async fn lock(tx: &mut Conn) -> Result<()> {
    sql!("UPDATE site SET secret_check = secret_check").run(tx).await.map(drop)
}

/// Fills a new database, and checks that an old one belongs to this secret.
pub(crate) async fn initialize(core: &Core) -> anyhow::Result<()> {
    let secret_check = core.secret.sign("secret check", "");
    let mut tx = core.db.begin().await?;
    if !sql!("SELECT id FROM site").exists(&mut tx).await? {
        let plan: PlanId = core.new_id();
        let first_plan = sql!(
            "INSERT INTO plans (id, name, name_key, created_at, updated_at)
             VALUES ($1, 'Unlimited', 'unlimited', $2, $2) ON CONFLICT DO NOTHING",
            plan,
            core.now(),
        );
        // Another server that is starting at the same moment may have got there first.
        if first_plan.run(&mut tx).await? > 0 {
            let site = sql!(
                "INSERT INTO site (id, secret_check, user_plan_id, group_plan_id)
                 VALUES (1, $1, $2, $2)",
                secret_check,
                plan,
            );
            site.run(&mut tx).await?;
        }
    }
    sql!("UPDATE site SET secret_check = $1 WHERE secret_check = ''", secret_check)
        .run(&mut tx)
        .await?;
    let stored: String = sql!("SELECT secret_check FROM site").one(&mut tx).await?;
    if stored != secret_check {
        bail!(
            "this database was set up with another APP_SECRET. Set APP_SECRET to that value, or \
             put its `app-secret` file back in DATA_DIR. If it is lost, run \
             `UPDATE site SET secret_check = ''` on the database to adopt the new one"
        );
    }
    Ok(tx.commit().await?)
}
