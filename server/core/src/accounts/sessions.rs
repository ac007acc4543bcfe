//! Signing in and out.

use std::time::Duration;

use knotwork_model::accounts::{Credentials, NewPassword, PasswordChange, User};
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::limits::Limit;
use knotwork_model::notes::Change;
use knotwork_model::text;
use knotwork_model::time::MINUTE;

use super::lockout::Attempt;
use super::sso::policy;
use super::{Actor, USER_COLUMNS, USERS, passwords, resets};
use crate::db::{Conn, FromRow};
use crate::error::ensure;
use crate::{Core, Result, live, secret};

/// A new session. Only the hash of its token is stored.
pub struct SignIn {
    pub user: User,
    pub token: String,
    pub lifetime: Duration,
}

pub async fn log_in(core: &Core, address: &str, credentials: Credentials) -> Result<SignIn> {
    policy::ensure_accepts_passwords(core).await?;
    let email = text::email_key(&credentials.email);
    let (tx, id) = begin_by_password(core, address, &email, credentials.password).await?;
    sign_in(core, tx, id).await
}

pub async fn authenticate(core: &Core, token: &str) -> Result<Actor> {
    let actor = resume(core, &secret::hash(token)).await?.ok_or(Code::Unauthorized)?;
    core.record_activity(actor.id());
    Ok(actor)
}

pub async fn log_out(core: &Core, token: &str) -> Result<()> {
    let ended =
        sql!("DELETE FROM sessions WHERE token_hash = $1 RETURNING user_id", secret::hash(token));
    if let Some(user) = ended.optional(&mut core.db.writer()).await? {
        tell_open_tabs(core, user).await;
    }
    Ok(())
}

/// Ends every session of the person, and starts a new one.
pub async fn change_password(
    core: &Core,
    actor: &Actor,
    address: &str,
    change: PasswordChange,
) -> Result<SignIn> {
    text::check_password(&change.new_password)?;
    let new_hash = passwords::hash(core, change.new_password).await?;
    let (tx, id) =
        begin_by_password(core, address, &actor.user.email, change.current_password).await?;
    restart_with_password(core, tx, id, &new_hash).await
}

/// Gives a password to an account that has only signed in through a service.
pub async fn set_password(core: &Core, actor: &Actor, new: NewPassword) -> Result<SignIn> {
    policy::ensure_accepts_passwords(core).await?;
    text::check_password(&new.new_password)?;
    let hash = passwords::hash(core, new.new_password).await?;
    let mut tx = core.db.begin().await?;
    let claim = sql!(
        "UPDATE users SET password_hash = $2 WHERE id = $1 AND password_hash IS NULL",
        actor.id(),
        hash
    );
    ensure(claim.run(&mut tx).await? > 0, Code::PasswordAlreadySet)?;
    restart_with_password(core, tx, actor.id(), &hash).await
}

/// Proves that the person is at the keyboard: by their password, or by having just signed in.
pub(crate) async fn confirm_identity(
    core: &Core,
    actor: &Actor,
    address: &str,
    password: Option<String>,
) -> Result<()> {
    if let Some(password) = password {
        return verify(core, address, &actor.user.email, password).await.map(drop);
    }
    let recent = sql!(
        "SELECT 1 FROM sessions WHERE token_hash = $1 AND created_at > $2",
        actor.session,
        core.now() - 10 * MINUTE,
    );
    ensure(recent.exists(&mut core.db.reader()).await?, Code::IdentityUnconfirmed)
}

/// The actor of a session that is still valid.
pub(crate) async fn resume(core: &Core, session: &str) -> Result<Option<Actor>> {
    let query = sql!(
        "SELECT {USER_COLUMNS}, sessions.expires_at FROM {USERS}
         JOIN sessions ON sessions.user_id = u.id
         WHERE sessions.token_hash = $1 AND sessions.expires_at > $2 AND u.disabled_at IS NULL",
        session,
        core.now(),
    );
    let Some(row) = query.rows(&mut core.db.reader()).await?.pop() else { return Ok(None) };
    let (user, session_ends_at) = (User::from_row(&row)?, row.get("expires_at")?);
    Ok(Some(Actor::signed_in(user, session.to_owned(), session_ends_at)))
}

/// Checks a password, and begins a transaction in which it is still the account's.
pub(super) async fn begin_by_password(
    core: &Core,
    address: &str,
    email: &str,
    password: String,
) -> Result<(Conn, UserId)> {
    let (id, hash) = verify(core, address, email, password).await?;
    let mut tx = core.db.begin().await?;
    let lock =
        sql!("UPDATE users SET password_hash = $2 WHERE id = $1 AND password_hash = $2", id, hash);
    ensure(lock.run(&mut tx).await? > 0, Code::InvalidCredentials)?;
    Ok((tx, id))
}

/// Commits `tx` with a sign-in recorded in it, unless the account is disabled.
pub(super) async fn sign_in(core: &Core, mut tx: Conn, id: UserId) -> Result<SignIn> {
    let record = sql!(
        "UPDATE users SET last_login_at = $2, last_active_at = $2 WHERE id = $1 AND disabled_at IS NULL",
        id,
        core.now(),
    );
    ensure(record.run(&mut tx).await? > 0, Code::AccountDisabled)?;
    start(core, tx, id).await
}

/// Commits `tx` with a new password, and a new session in place of all the old ones.
pub(super) async fn restart_with_password(
    core: &Core,
    mut tx: Conn,
    id: UserId,
    hash: &str,
) -> Result<SignIn> {
    replace_password(&mut tx, id, hash, false).await?;
    let session = start(core, tx, id).await?;
    tell_open_tabs(core, id).await;
    Ok(session)
}

/// Also ends the account's sessions and its reset link.
pub(super) async fn replace_password(
    tx: &mut Conn,
    id: UserId,
    hash: &str,
    is_temporary: bool,
) -> Result<()> {
    let update = sql!(
        "UPDATE users SET password_hash = $2, must_change_password = $3 WHERE id = $1",
        id,
        hash,
        is_temporary
    );
    update.run(tx).await?;
    sql!("DELETE FROM sessions WHERE user_id = $1", id).run(tx).await?;
    resets::forget(tx, id).await
}

/// Commits `tx` with a new session in it.
async fn start(core: &Core, mut tx: Conn, id: UserId) -> Result<SignIn> {
    let token = core.world.token();
    let lifetime = Duration::from_secs(core.limit(Limit::SessionTtlSeconds) as u64);
    let session = sql!(
        "INSERT INTO sessions (token_hash, user_id, expires_at, created_at) VALUES ($1, $2, $3, $4)",
        secret::hash(&token),
        id,
        core.now() + lifetime,
        core.now(),
    );
    session.run(&mut tx).await?;
    let user = super::load(&mut tx, id).await?;
    tx.commit().await?;
    Ok(SignIn { user, token, lifetime })
}

/// Returns the account and the hash that the password matched.
async fn verify(
    core: &Core,
    address: &str,
    email: &str,
    password: String,
) -> Result<(UserId, String)> {
    let attempt = Attempt::new(email, address);
    attempt.check(&mut core.db.reader(), core.now()).await?;
    let account = sql!(
        "SELECT id, password_hash FROM users WHERE email = $1 AND password_hash IS NOT NULL",
        email
    );
    let account: Option<(UserId, String)> = account.optional(&mut core.db.reader()).await?;
    let matches = passwords::matches(core, password, account.clone().map(|(_, hash)| hash)).await?;
    let mut tx = core.db.begin().await?;
    attempt.record(&mut tx, core.now(), matches).await?;
    tx.commit().await?;
    Ok(account.filter(|_| matches).ok_or(Code::InvalidCredentials)?)
}

/// Call after a change to what a person's sessions allow.
pub(super) async fn tell_open_tabs(core: &Core, user: UserId) {
    live::recheck(core, live::Seats::Of(&[user])).await;
    core.publish([user.into()], Change::Everything);
}
