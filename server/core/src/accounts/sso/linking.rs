//! A new sign-in whose email an account already has. It is linked once its holder proves that
//! the account is theirs.

use knotwork_model::accounts::sso::{PasswordProof, PendingLink, ProofMethods};
use knotwork_model::error::Code;
use knotwork_model::id::{ProviderId, UserId};
use serde::{Deserialize, Serialize};

use super::flow::{self, Departure, Purpose};
use super::identities::{self, Subject};
use super::service::Service;
use crate::accounts::sessions::{self, SignIn};
use crate::db::Conn;
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Core, Result};

const TICKET: &str = "link ticket";

#[derive(Serialize, Deserialize)]
pub(super) struct Pending {
    pub id: String,
    pub user: UserId,
    pub email: String,
    pub provider: ProviderId,
    pub subject: Subject,
    pub next: String,
}

pub async fn describe(core: &Core, ticket: Option<&str>) -> Result<PendingLink> {
    let (db, pending) = (&mut core.db.reader(), Pending::read(core, ticket)?);
    Ok(PendingLink {
        methods: pending.methods(db).await?,
        provider_display_name: Service::find(db, pending.provider)
            .await?
            .map(|service| service.display_name),
        pending_id: pending.id,
        email: pending.email,
    })
}

/// Returns the new session and the page to go on to.
pub async fn confirm(
    core: &Core,
    address: &str,
    ticket: Option<&str>,
    proof: PasswordProof,
) -> Result<(SignIn, String)> {
    let pending = Pending::read(core, ticket)?.still_current(core, &proof.pending_id).await?;
    let (tx, _) =
        sessions::begin_by_password(core, address, &pending.email, proof.password).await?;
    pending.complete(core, tx).await
}

pub async fn start_proof(
    core: &Core,
    address: &str,
    ticket: Option<&str>,
    pending_id: String,
    provider: ProviderId,
) -> Result<Departure> {
    core.spend(Budget::OidcLogin, address)?;
    let pending = Pending::read(core, ticket)?.still_current(core, &pending_id).await?;
    let witnesses = pending.witnesses(&mut core.db.reader()).await?;
    let service =
        witnesses.iter().find(|service| service.id == provider).ok_or(Code::ProviderNotFound)?;
    flow::depart(core, service, Purpose::Prove { pending_id }).await
}

pub(super) async fn accept_proof(
    core: &Core,
    ticket: Option<&str>,
    pending_id: &str,
    proof: &Subject,
) -> Result<(SignIn, String)> {
    let pending = Pending::read(core, ticket).or(Err(Code::OidcLinkExpired))?;
    let pending = pending.still_current(core, pending_id).await?;
    let mut tx = core.db.begin().await?;
    ensure(proof.owner(&mut tx).await? == Some(pending.user), Code::OidcLinkProofMismatch)?;
    pending.complete(core, tx).await
}

impl Pending {
    pub async fn into_ticket(self, core: &Core, conn: &mut Conn) -> Result<String> {
        self.methods(conn).await?;
        core.issue_ticket(TICKET, &self, flow::LIFETIME)
    }

    fn read(core: &Core, ticket: Option<&str>) -> Result<Self> {
        Ok(ticket.and_then(|ticket| core.read_ticket(TICKET, ticket)).ok_or(Code::Unauthorized)?)
    }

    /// Another tab may have replaced the request that this page shows.
    async fn still_current(self, core: &Core, shown_id: &str) -> Result<Self> {
        ensure(self.id == shown_id, Code::OidcLinkExpired)?;
        self.has_password(&mut core.db.reader()).await.map(|_| self)
    }

    async fn methods(&self, conn: &mut Conn) -> Result<ProofMethods> {
        let password = self.has_password(conn).await?;
        let providers: Vec<_> = self.witnesses(conn).await?.iter().map(Service::button).collect();
        ensure(password || !providers.is_empty(), Code::OidcLinkNoProofMethod)?;
        Ok(ProofMethods { password, providers })
    }

    async fn has_password(&self, conn: &mut Conn) -> Result<bool> {
        let hash = sql!(
            "SELECT password_hash FROM users WHERE id = $1 AND email = $2",
            self.user,
            self.email
        );
        Ok(hash.optional::<Option<String>>(conn).await?.ok_or(Code::OidcLinkExpired)?.is_some())
    }

    /// The services that can vouch for the account's owner.
    async fn witnesses(&self, conn: &mut Conn) -> Result<Vec<Service>> {
        let mut issuers = identities::issuers(conn, self.user).await?;
        issuers.retain(|issuer| *issuer != self.subject.issuer);
        let mut services = Service::all_enabled(conn).await?;
        services.retain(|service| issuers.iter().any(|issuer| issuer == service.issuer()));
        Ok(services)
    }

    async fn complete(self, core: &Core, mut tx: Conn) -> Result<(SignIn, String)> {
        self.subject.link(core, &mut tx, self.user).await?;
        self.subject.record_sign_in(core, &mut tx).await?;
        Ok((sessions::sign_in(core, tx, self.user).await?, self.next))
    }
}
