//! People: who they are, how they join and how they sign in.

mod activity;
pub mod invites;
mod lockout;
mod passwords;
pub mod people;
pub mod profile;
pub mod registration;
pub mod resets;
pub mod sessions;
pub mod sso;

pub(crate) use activity::Activity;
use knotwork_model::accounts::{Person, User};
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::text;
pub(crate) use passwords::Hasher;

use crate::db::{Conn, Row};
use crate::{Actor, Core, Result};

pub(crate) const USERS: &str = "users u JOIN spaces s ON s.id = u.id";
pub(crate) const USER_COLUMNS: &str = "u.id, u.email, u.handle, u.display_name, u.is_admin,
    u.must_change_password, u.time_zone, s.auto_versions,
    CAST(CASE WHEN u.password_hash IS NULL THEN 0 ELSE 1 END AS BIGINT) AS has_password";

from_row!(User {
    id,
    email,
    handle,
    display_name,
    is_admin,
    must_change_password,
    has_password,
    auto_versions,
    time_zone
});
from_row!(Person { id, email, display_name });

pub(crate) async fn load(conn: &mut Conn, id: UserId) -> Result<User> {
    sql!("SELECT {USER_COLUMNS} FROM {USERS} WHERE u.id = $1", id).one(conn).await
}

pub(crate) async fn by_email(conn: &mut Conn, email: &str) -> Result<Person> {
    let person =
        sql!("SELECT id, email, display_name FROM users WHERE email = $1", text::email(email)?);
    Ok(person.optional(conn).await?.ok_or(Code::UserNotFound)?)
}

/// For the server's operator, who acts for a person without their password.
pub async fn impersonate(core: &Core, email: &str) -> Result<Actor> {
    let db = &mut core.db.reader();
    let id = by_email(db, email).await?.id;
    Ok(Actor::signed_in(load(db, id).await?, String::new(), core.now()))
}

pub(crate) async fn any_exist(conn: &mut Conn) -> Result<bool> {
    sql!("SELECT id FROM users").exists(conn).await
}

/// Reads the columns `<role>_id`, `<role>_email` and `<role>_name` of an outer join.
pub(crate) fn read_person(row: &Row, role: &str) -> Result<Option<Person>> {
    let Some(id) = row.get(&format!("{role}_id"))? else { return Ok(None) };
    let (email, display_name) =
        (row.get(&format!("{role}_email"))?, row.get(&format!("{role}_name"))?);
    Ok(Some(Person { id, email, display_name }))
}

pub(crate) async fn forget_expired(core: &Core) -> Result<()> {
    sql!("DELETE FROM sessions WHERE expires_at <= $1", core.now())
        .run(&mut core.db.writer())
        .await?;
    lockout::forget_old(&mut core.db.writer(), core.now()).await?;
    invites::forget_old(&mut core.db.writer(), core.now()).await
}
