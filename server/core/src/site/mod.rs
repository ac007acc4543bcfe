//! Settings of the whole site.

pub mod limits;

use anyhow::bail;
use knotwork_model::accounts::{RegistrationConfig, SiteConfig, Switch};
use knotwork_model::error::Code;
use knotwork_model::id::PlanId;
use knotwork_model::limits::Limit;
use knotwork_model::text;
use knotwork_model::time::Timestamp;
use url::Url;

use crate::accounts::sso::service::Service;
use crate::db::Conn;
use crate::error::ensure;
use crate::secret::Secret;
use crate::{Core, Result};

pub async fn config(core: &Core) -> Result<SiteConfig> {
    let db = &mut core.db.reader();
    let settings = sql!(
        "SELECT registration_enabled, auto_versions_enabled, password_login_enabled,
             (SELECT id FROM users LIMIT 1) FROM site"
    );
    let (enabled, auto_versions_enabled, takes_passwords, anyone): (_, _, bool, Option<String>) =
        settings.one(db).await?;
    let services = Service::all_enabled(db).await?;
    let creating = services.iter().filter(|service| service.auto_create);
    Ok(SiteConfig {
        providers: services.iter().map(Service::button).collect(),
        registration: RegistrationConfig {
            enabled,
            provider_ids: creating.map(|service| service.id).collect(),
        },
        password_login: Switch { enabled: takes_passwords || core.force_password_login },
        auto_versions_enabled,
        note_max_bytes: core.limit(Limit::NoteMaxBytes),
        max_upload_bytes: core.limit(Limit::UploadMaxBytes),
        setup_required: anyone.is_none(),
    })
}

/// Checks the address of a service that an admin names. Paths are added to it, and it is logged.
pub(crate) fn service_url(address: &str, subject: &str, with_credentials: Code) -> Result<String> {
    let address = text::bounded(address, 512, subject, Code::InvalidBody)?;
    let url = Url::parse(&address).ok().filter(|url| {
        let is_web = address.starts_with("http://") || address.starts_with("https://");
        is_web && url.query().is_none() && url.fragment().is_none()
    });
    let invalid = format!("{subject} must start with https:// or http://, and have no query.");
    let url = url.ok_or(Code::InvalidBody.because(invalid))?;
    let has_none = url.username().is_empty() && url.password().is_none();
    ensure(
        has_none,
        with_credentials.because(format!("{subject} cannot hold a username or password.")),
    )?;
    Ok(address)
}

/// Serialises site-wide changes until the transaction ends.
pub(crate) async fn lock(tx: &mut Conn) -> Result<()> {
    sql!("UPDATE site SET secret_check = secret_check").run(tx).await.map(drop)
}

/// Fills a new database, and checks that an old one belongs to this secret.
pub(crate) async fn initialize(core: &Core) -> anyhow::Result<()> {
    let secret_check = secret_check(&core.secret);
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
    let (stored, restored_at): (String, Option<Timestamp>) =
        sql!("SELECT secret_check, restored_at FROM site").one(&mut tx).await?;
    restored_at.map(|at| core.restored_at.get_or_init(|| at));
    if stored != secret_check {
        bail!(
            "this database was set up with another APP_SECRET. Set APP_SECRET to that value, or \
             put its `app-secret` file back in DATA_DIR. If it is lost, run \
             `UPDATE site SET secret_check = ''` on the database to adopt the new one"
        );
    }
    Ok(tx.commit().await?)
}

pub(crate) fn secret_check(secret: &Secret) -> String {
    secret.sign("secret check", "")
}
