//! Getting back into an account whose password is forgotten.

use std::collections::HashSet;

use knotwork_model::accounts::{IssuedReset, NewReset, PasswordReset, ResetValidity};
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::text;
use knotwork_model::time::{HOUR, Timestamp};
use parking_lot::Mutex;

use super::sessions::{self, SignIn};
use super::sso::policy;
use super::{lockout, passwords};
use crate::db::Conn;
use crate::error::{ensure, in_range};
use crate::rates::Budget;
use crate::{Admin, Core, Result, secret};

const VALID: &str = "reset_token_hash = $1 AND reset_expires_at > $2 AND disabled_at IS NULL";

/// Replaces the person's earlier link.
pub async fn create(core: &Core, _: &Admin, user: UserId, new: NewReset) -> Result<IssuedReset> {
    let expires_at = core.now() + in_range("expiresInHours", new.expires_in_hours, 1..=24)? * HOUR;
    policy::ensure_accepts_passwords(core).await?;
    let (token, mut tx) = (core.world.token(), core.db.begin().await?);
    let update = sql!(
        "UPDATE users SET reset_token_hash = $2, reset_expires_at = $3 WHERE id = $1
         RETURNING disabled_at, password_hash",
        user,
        secret::hash(&token),
        expires_at,
    );
    let (disabled_at, password): (Option<Timestamp>, Option<String>) =
        update.optional(&mut tx).await?.ok_or(Code::UserNotFound)?;
    ensure(disabled_at.is_none(), Code::UserDisabled)?;
    ensure(password.is_some(), Code::PasswordNotSet)?;
    tx.commit().await?;
    Ok(IssuedReset { token, expires_at })
}

pub async fn cancel(core: &Core, _: &Admin, user: UserId) -> Result<()> {
    forget(&mut core.db.writer(), user).await
}

pub async fn inspect(core: &Core, address: &str, token: &str) -> Result<ResetValidity> {
    core.spend(Budget::LinkToken, address)?;
    policy::ensure_accepts_passwords(core).await?;
    let link = sql!(
        "SELECT email, reset_expires_at FROM users WHERE {VALID}",
        secret::hash(token),
        core.now()
    );
    let (email, expires_at) =
        link.optional(&mut core.db.reader()).await?.ok_or(Code::ResetLinkInvalid)?;
    Ok(ResetValidity { email, expires_at })
}

pub async fn reset(core: &Core, address: &str, reset: PasswordReset) -> Result<SignIn> {
    let email = inspect(core, address, &reset.token).await?.email;
    text::check_password(&reset.new_password)?;
    let hash = passwords::hash(core, reset.new_password).await?;
    let mut tx = core.db.begin().await?;
    let claim = sql!(
        "UPDATE users SET reset_token_hash = NULL, last_login_at = $2, last_active_at = $2
         WHERE {VALID} RETURNING id",
        secret::hash(&reset.token),
        core.now(),
    );
    let user = claim.optional(&mut tx).await?.ok_or(Code::ResetLinkInvalid)?;
    lockout::clear(&mut tx, &email).await?;
    sessions::restart_with_password(core, tx, user, &hash).await
}

/// For the server's operator. Returns a password that has to be changed once it is used.
pub async fn issue_temporary_password(core: &Core, email: &str) -> Result<String> {
    let password = secret::encode(&core.world.random::<15>());
    let hash = passwords::hash(core, password.clone()).await?;
    let mut tx = core.db.begin().await?;
    let person = super::by_email(&mut tx, email).await?;
    let is_enabled = sql!("SELECT id FROM users WHERE id = $1 AND disabled_at IS NULL", person.id);
    ensure(is_enabled.exists(&mut tx).await?, Code::UserDisabled)?;
    sessions::replace_password(&mut tx, person.id, &hash, true).await?;
    lockout::clear(&mut tx, &person.email).await?;
    tx.commit().await.map(|()| password)
}

/// The temporary passwords that this server knows of, by account and hash.
#[derive(Default)]
pub(crate) struct Rescues(Mutex<HashSet<(UserId, String)>>);

/// The command line is another process, so it cannot close the sockets of the sessions it ends.
pub(crate) async fn notice_rescues(core: &Core) -> Result<()> {
    let rescued = sql!("SELECT id, password_hash FROM users WHERE must_change_password = 1");
    let rescued = HashSet::from_iter(rescued.all(&mut core.db.reader()).await?);
    let known = std::mem::replace(&mut *core.rescues.0.lock(), rescued.clone());
    for (user, _) in rescued.difference(&known) {
        sessions::tell_open_tabs(core, *user).await;
    }
    Ok(())
}

pub(super) async fn forget(conn: &mut Conn, user: UserId) -> Result<()> {
    let update = sql!(
        "UPDATE users SET reset_token_hash = NULL, reset_expires_at = NULL WHERE id = $1",
        user
    );
    ensure(update.run(conn).await? > 0, Code::UserNotFound)
}
