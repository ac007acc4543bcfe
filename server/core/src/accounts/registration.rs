//! Creating accounts.

use knotwork_model::accounts::{InvitedRegistration, Registration};
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::{slug, text};

use super::sessions::{self, SignIn};
use super::sso::policy;
use super::{any_exist, passwords};
use crate::db::Conn;
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Core, Result, site};

const SETUP: &str = "set-up";

/// The token of the set-up link, until the first account exists.
pub async fn setup_token(core: &Core) -> Result<Option<String>> {
    Ok((!any_exist(&mut core.db.reader()).await?).then(|| core.secret.sign(SETUP, "")))
}

pub async fn set_up(core: &Core, address: &str, request: InvitedRegistration) -> Result<SignIn> {
    core.spend(Budget::LinkToken, address)?;
    let (token, registration) = request.split();
    ensure(core.secret.verify(SETUP, "", &token), Code::SetupInvalid)?;
    let (tx, id) = insert_first_admin(core, registration).await?;
    sessions::sign_in(core, tx, id).await
}

/// Creates the first admin from the server's configuration, unless an account exists.
pub async fn seed_admin(core: &Core, email: String, password: String) -> Result<()> {
    if any_exist(&mut core.db.reader()).await? {
        return Ok(());
    }
    match insert_first_admin(core, Registration { email, password, display_name: None }).await {
        Err(error) if error.is(Code::SetupInvalid) => Ok(()),
        inserted => inserted?.0.commit().await,
    }
}

pub async fn register(core: &Core, address: &str, registration: Registration) -> Result<SignIn> {
    core.spend(Budget::Register, address)?;
    ensure(site::config(core).await?.registration.enabled, Code::RegistrationDisabled)?;
    policy::ensure_accepts_passwords(core).await?;
    let account = Account::prepare(core, registration).await?;
    let mut tx = core.db.begin().await?;
    let id = account.insert(core, &mut tx, false).await?;
    sessions::sign_in(core, tx, id).await
}

async fn insert_first_admin(core: &Core, registration: Registration) -> Result<(Conn, UserId)> {
    let account = Account::prepare(core, registration).await?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    ensure(!any_exist(&mut tx).await?, Code::SetupInvalid)?;
    let id = account.insert(core, &mut tx, true).await?;
    Ok((tx, id))
}

/// A checked registration, with the slow hashing done before any lock is taken.
pub(super) struct Account {
    email: String,
    display_name: String,
    password_hash: Option<String>,
    /// What a sign-in service calls the person.
    username: Option<String>,
}

impl Account {
    pub async fn prepare(core: &Core, registration: Registration) -> Result<Self> {
        let email = text::email(&registration.email)?;
        let display_name = text::display_name(
            registration.display_name.as_deref().unwrap_or(default_name(&email)),
        )?;
        text::check_password(&registration.password)?;
        let password_hash = Some(passwords::hash(core, registration.password).await?);
        Ok(Self { email, display_name, password_hash, username: None })
    }

    pub fn without_password(email: String, name: Option<&str>, username: Option<String>) -> Self {
        let name =
            text::display_name(text::cut(name.unwrap_or_default(), text::MAX_DISPLAY_NAME_CHARS));
        let display_name = name.unwrap_or_else(|_| default_name(&email).to_owned());
        Self {
            email,
            display_name,
            password_hash: None,
            username: username.map(|name| name.to_lowercase()),
        }
    }

    pub async fn insert(self, core: &Core, tx: &mut Conn, is_admin: bool) -> Result<UserId> {
        site::lock(tx).await?;
        let taken = sql!("SELECT id FROM users WHERE email = $1", self.email).exists(tx).await?;
        ensure(!taken, Code::EmailTaken)?;

        let id: UserId = core.new_id();
        let candidates = slug::candidates(&slug::handle_from_email(
            self.username.as_ref().unwrap_or(&self.email),
        ));
        let taken: Vec<String> =
            sql!("SELECT handle FROM users WHERE handle IN ").list(&candidates).all(tx).await?;
        let handle = candidates
            .into_iter()
            .find(|handle| text::handle(handle).is_ok() && !taken.contains(handle))
            .unwrap_or_else(|| format!("user-{}", &id.to_string()[..8]));

        sql!("INSERT INTO spaces (id, plan_id) SELECT $1, user_plan_id FROM site", id)
            .run(tx)
            .await?;
        let user = sql!(
            "INSERT INTO users (id, email, handle, display_name, password_hash, is_admin, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id,
            self.email,
            handle,
            self.display_name,
            self.password_hash,
            is_admin,
            core.now(),
        );
        user.run(tx).await?;
        Ok(id)
    }
}

fn default_name(email: &str) -> &str {
    text::cut(email.split('@').next().unwrap_or_default(), text::MAX_DISPLAY_NAME_CHARS)
}
