//! The trip to a provider and back. All that it needs to remember is in an encrypted ticket,
//! which the browser holds.

use std::time::Duration;

use knotwork_model::accounts::sso::{CallbackQuery, next_page};
use knotwork_model::error::Code;
use knotwork_model::id::{ProviderId, UserId};
use knotwork_model::text;
use knotwork_model::time::MINUTE;
use serde::{Deserialize, Serialize};

use super::identities;
use super::linking::{self, Pending};
use super::oidc::{Challenge, Claims, Issuer, Registration};
use super::service::Service;
use crate::accounts::registration::Account;
use crate::accounts::sessions::{self, SignIn};
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Actor, Core, Result};

/// How long a trip may take, and how long a request to link waits for its proof.
pub const LIFETIME: Duration = MINUTE.saturating_mul(15);

const TICKET: &str = "sign-in ticket";

pub struct Departure {
    pub url: String,
    pub ticket: String,
}

#[derive(Serialize, Deserialize)]
pub struct Trip {
    provider: ProviderId,
    revision: u32,
    challenge: Challenge,
    pub purpose: Purpose,
}

#[derive(Serialize, Deserialize)]
pub enum Purpose {
    SignIn {
        next: String,
    },
    /// Adding a sign-in to the account that is signed in.
    Link {
        user: UserId,
    },
    /// Showing, with a sign-in that it already has, that an account is one's own.
    Prove {
        pending_id: String,
    },
}

pub enum Arrival {
    SignedIn {
        session: SignIn,
        next: String,
    },
    Linked,
    /// An account has this email. The ticket is for [`linking`].
    NeedsProof {
        ticket: String,
    },
}

/// What the browser brings to the callback, besides its ticket.
pub struct Callback {
    pub query: CallbackQuery,
    pub actor: Option<Actor>,
    pub link_ticket: Option<String>,
}

pub async fn start(
    core: &Core,
    address: &str,
    provider: ProviderId,
    next: Option<&str>,
) -> Result<Departure> {
    core.spend(Budget::OidcLogin, address)?;
    let service =
        Service::load_enabled(&mut core.db.reader(), provider, Code::OidcUnavailable).await?;
    depart(core, &service, Purpose::SignIn { next: next_page(next).to_owned() }).await
}

pub async fn start_link(
    core: &Core,
    actor: &Actor,
    address: &str,
    provider: ProviderId,
) -> Result<Departure> {
    ensure(
        !actor.user.must_change_password,
        Code::Forbidden.because("Change your password first."),
    )?;
    core.spend(Budget::OidcLogin, address)?;
    let db = &mut core.db.reader();
    let service = Service::load_enabled(db, provider, Code::ProviderNotFound).await?;
    let is_linked =
        identities::issuers(db, actor.id()).await?.iter().any(|issuer| issuer == service.issuer());
    ensure(!is_linked, Code::IdentityAlreadyLinked)?;
    depart(core, &service, Purpose::Link { user: actor.id() }).await
}

pub(super) async fn depart(core: &Core, service: &Service, purpose: Purpose) -> Result<Departure> {
    let challenge = Challenge::new(core);
    let url = client(core, service).await?.authorization_url(&challenge);
    let trip = Trip { provider: service.id, revision: service.revision, challenge, purpose };
    Ok(Departure { url, ticket: core.issue_ticket(TICKET, &trip, LIFETIME)? })
}

impl Trip {
    pub fn resume(
        core: &Core,
        address: &str,
        provider: ProviderId,
        ticket: Option<&str>,
    ) -> Result<Self> {
        core.spend(Budget::OidcCallback, address)?;
        let trip: Option<Self> = ticket.and_then(|ticket| core.read_ticket(TICKET, ticket));
        Ok(trip.filter(|trip| trip.provider == provider).ok_or(Code::OidcStateMismatch)?)
    }

    pub async fn finish(&self, core: &Core, callback: Callback) -> Result<Arrival> {
        let CallbackQuery { code, state, iss } = callback.query;
        ensure(state.as_ref() == Some(&self.challenge.state), Code::OidcStateMismatch)?;
        let service =
            Service::load_enabled(&mut core.db.reader(), self.provider, Code::OidcUnavailable)
                .await?;
        ensure(service.revision == self.revision, Code::OidcUnavailable)?;
        let code = code.filter(|_| iss.is_none_or(|iss| iss == service.issuer()));
        let code = code.ok_or(Code::OidcExchangeFailed)?;
        let claims = client(core, &service).await?.redeem(core, code, &self.challenge).await?;
        ensure(claims.subject.id.len() <= 255, Code::OidcClaimTooLong)?;
        ensure(
            !claims.subject.id.is_empty() && !claims.subject.id.contains('\0'),
            Code::OidcExchangeFailed,
        )?;

        match &self.purpose {
            Purpose::SignIn { next } => sign_in(core, &service, claims, next.clone()).await,
            Purpose::Link { user } => {
                let is_same = callback.actor.is_some_and(|actor| actor.id() == *user);
                ensure(is_same, Code::OidcLinkSessionMismatch)?;
                let mut tx = core.db.begin().await?;
                claims.subject.link(core, &mut tx, *user).await?;
                tx.commit().await.map(|()| Arrival::Linked)
            }
            Purpose::Prove { pending_id } => {
                let ticket = callback.link_ticket.as_deref();
                let (session, next) =
                    linking::accept_proof(core, ticket, pending_id, &claims.subject).await?;
                Ok(Arrival::SignedIn { session, next })
            }
        }
    }
}

async fn client(core: &Core, service: &Service) -> Result<Registration> {
    let issuer = match Issuer::of(core, service).await {
        Err(error) if error.is(Code::OidcDiscoveryFailed) => None,
        issuer => Some(issuer?),
    };
    Ok(issuer.and_then(|issuer| issuer.client(core, service)).ok_or(Code::OidcUnavailable)?)
}

async fn sign_in(core: &Core, service: &Service, claims: Claims, next: String) -> Result<Arrival> {
    let mut tx = core.db.begin().await?;
    if let Some(user) = claims.subject.record_sign_in(core, &mut tx).await? {
        return Ok(Arrival::SignedIn { session: sessions::sign_in(core, tx, user).await?, next });
    }
    let email = email_of(&claims)?;
    if let Some(user) =
        sql!("SELECT id FROM users WHERE email = $1", email).optional(&mut tx).await?
    {
        let (id, provider) = (core.world.token(), service.id);
        let pending = Pending { id, user, email, provider, subject: claims.subject, next };
        return Ok(Arrival::NeedsProof { ticket: pending.into_ticket(core, &mut tx).await? });
    }
    ensure(service.auto_create, Code::RegistrationDisabled)?;
    let account = Account::without_password(email, claims.name.as_deref(), claims.username);
    let user = match account.insert(core, &mut tx, false).await {
        Err(error) if error.is(Code::EmailTaken) => Err(Code::OidcConflict.into()),
        inserted => inserted,
    }?;
    claims.subject.link(core, &mut tx, user).await?;
    claims.subject.record_sign_in(core, &mut tx).await?;
    Ok(Arrival::SignedIn { session: sessions::sign_in(core, tx, user).await?, next })
}

fn email_of(claims: &Claims) -> Result<String> {
    ensure(
        claims.email.as_ref().is_none_or(|email| email.chars().count() <= 254),
        Code::OidcClaimTooLong,
    )?;
    let mut candidates = [&claims.email, &claims.username, &claims.upn].into_iter().flatten();
    Ok(candidates.find_map(|claim| text::email(claim).ok()).ok_or(Code::OidcEmailMissing)?)
}
