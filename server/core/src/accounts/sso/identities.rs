//! The sign-ins that are linked to an account.

use knotwork_model::accounts::sso::{Identities, Identity, Linkable};
use knotwork_model::error::Code;
use knotwork_model::id::{IdentityId, UserId};
use serde::{Deserialize, Serialize};

use super::policy;
use super::service::Service;
use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result, site};

/// Who a provider says that someone is.
#[derive(Serialize, Deserialize)]
pub(super) struct Subject {
    pub issuer: String,
    pub id: String,
}

pub async fn list(core: &Core, actor: &Actor) -> Result<Identities> {
    let db = &mut core.db.reader();
    let (identities, mut services) = (of(db, actor).await?, Service::all_enabled(db).await?);
    services
        .retain(|service| identities.iter().all(|identity| identity.issuer != service.issuer()));
    let linkable = services.into_iter().map(|service| Linkable {
        icon: service.icon(),
        provider_id: service.id,
        display_name: service.display_name,
        template: service.template,
    });
    Ok(Identities {
        linkable: linkable.collect(),
        identities,
        has_password: actor.user.has_password,
        password_login_enabled: policy::accepts_passwords(core).await?,
    })
}

pub async fn unlink(core: &Core, actor: &Actor, id: IdentityId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let identity = of(&mut tx, actor).await?.into_iter().find(|identity| identity.id == id);
    ensure(identity.ok_or(Code::NotFound)?.unlinkable, Code::LastLoginMethod)?;
    sql!("DELETE FROM identities WHERE id = $1", id).run(&mut tx).await?;
    tx.commit().await
}

pub(super) async fn issuers(conn: &mut Conn, user: UserId) -> Result<Vec<String>> {
    sql!("SELECT issuer FROM identities WHERE user_id = $1", user).all(conn).await
}

impl Subject {
    pub async fn owner(&self, conn: &mut Conn) -> Result<Option<UserId>> {
        let owner = sql!(
            "SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2",
            self.issuer,
            self.id
        );
        owner.optional(conn).await
    }

    /// Returns the account that it opens, if any.
    pub async fn record_sign_in(&self, core: &Core, tx: &mut Conn) -> Result<Option<UserId>> {
        let update = sql!(
            "UPDATE identities SET last_login_at = $3 WHERE issuer = $1 AND subject = $2 RETURNING user_id",
            self.issuer,
            self.id,
            core.now(),
        );
        update.optional(tx).await
    }

    pub async fn link(&self, core: &Core, tx: &mut Conn, user: UserId) -> Result<()> {
        site::lock(tx).await?;
        ensure(self.owner(tx).await?.is_none_or(|owner| owner == user), Code::IdentityTaken)?;
        ensure(!issuers(tx, user).await?.contains(&self.issuer), Code::IdentityAlreadyLinked)?;
        let insertion = sql!(
            "INSERT INTO identities (id, user_id, issuer, subject, created_at) VALUES ($1, $2, $3, $4, $5)",
            core.new_id::<IdentityId>(),
            user,
            self.issuer,
            self.id,
            core.now(),
        );
        insertion.run(tx).await.map(drop)
    }
}

async fn of(conn: &mut Conn, actor: &Actor) -> Result<Vec<Identity>> {
    let services = Service::all_enabled(conn).await?;
    let has_password = actor.user.has_password && policy::password_setting(conn).await?;
    let rows = sql!(
        "SELECT id, issuer, created_at, last_login_at FROM identities WHERE user_id = $1 ORDER BY created_at",
        actor.id(),
    );
    let rows: Vec<(IdentityId, String, _, _)> = rows.all(conn).await?;
    let buttons = |issuer: &str| -> Vec<_> {
        services.iter().filter(|service| service.issuer() == issuer).map(Service::button).collect()
    };
    let identities = rows.iter().map(|(id, issuer, created_at, last_login_at)| Identity {
        id: *id,
        issuer: issuer.clone(),
        providers: buttons(issuer),
        created_at: *created_at,
        last_login_at: *last_login_at,
        unlinkable: has_password
            || rows.iter().any(|(other, issuer, ..)| other != id && !buttons(issuer).is_empty()),
    });
    Ok(identities.collect())
}
