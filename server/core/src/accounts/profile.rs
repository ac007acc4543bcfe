//! A person's own settings, and the people they know.

use knotwork_model::accounts::{ProfileChange, Suggestion, Suggestions, User};
use knotwork_model::error::Code;
use knotwork_model::text;
use knotwork_model::time::DAY;

use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::rates::Budget;
use crate::{Actor, Core, Result, site, spaces};

const RENAMES_PER_DAY: i64 = 5;

pub async fn change(core: &Core, actor: &Actor, change: ProfileChange) -> Result<User> {
    ensure_some_change(&change)?;
    let handle = change.handle.as_deref().map(text::handle).transpose()?;
    let display_name = change.display_name.as_deref().map(text::display_name).transpose()?;
    let time_zone =
        change.time_zone.as_ref().map(|zone| zone.as_deref().map(iana_name).transpose());
    let time_zone = time_zone.transpose()?;
    let changes_open_tabs =
        handle.is_some() || display_name.is_some() || change.auto_versions.is_some();

    let mut tx = core.db.begin().await?;
    if let Some(handle) = handle {
        rename(core, &mut tx, actor, &handle).await?;
    }
    if let Some(name) = display_name {
        sql!("UPDATE users SET display_name = $2 WHERE id = $1", actor.id(), name)
            .run(&mut tx)
            .await?;
    }
    if let Some(on) = change.auto_versions {
        sql!("UPDATE spaces SET auto_versions = $2 WHERE id = $1", actor.id(), on)
            .run(&mut tx)
            .await?;
    }
    if let Some(zone) = time_zone {
        sql!("UPDATE users SET time_zone = $2 WHERE id = $1", actor.id(), zone)
            .run(&mut tx)
            .await?;
    }
    let user = super::load(&mut tx, actor.id()).await?;
    tx.commit().await?;
    if changes_open_tabs {
        super::sessions::tell_open_tabs(core, actor.id()).await;
    }
    Ok(user)
}

fn iana_name(zone: &str) -> Result<String> {
    let name =
        jiff::tz::TimeZone::get(zone).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
    Ok(name.ok_or(Code::InvalidBody.because("A time zone is an IANA name, such as Asia/Taipei."))?)
}

async fn rename(core: &Core, tx: &mut Conn, actor: &Actor, handle: &str) -> Result<()> {
    site::lock(tx).await?;
    spaces::lock(tx, actor.id()).await?;
    sql!("DELETE FROM handle_changes WHERE changed_at <= $1", core.now() - DAY).run(tx).await?;
    let renames = sql!("SELECT COUNT(*) FROM handle_changes WHERE user_id = $1", actor.id());
    let too_often = Code::TooManyRequests.because("A username can change five times a day.");
    ensure(renames.one::<i64>(tx).await? < RENAMES_PER_DAY, too_often)?;
    ensure(
        !sql!("SELECT id FROM users WHERE handle = $1", handle).exists(tx).await?,
        Code::HandleTaken,
    )?;
    sql!("UPDATE users SET handle = $2 WHERE id = $1", actor.id(), handle).run(tx).await?;
    let record = sql!(
        "INSERT INTO handle_changes (user_id, changed_at) VALUES ($1, $2)",
        actor.id(),
        core.now()
    );
    record.run(tx).await.map(drop)
}

from_row!(Suggestion { user_id, email, display_name });

/// Searches fellow members of groups, and people whom the actor has shared a note with.
pub async fn suggest(core: &Core, actor: &Actor, query: &str) -> Result<Suggestions> {
    let query = query.trim();
    let is_valid = (2..=100).contains(&query.chars().count());
    ensure(is_valid, Code::InvalidBody.because("q needs 2 to 100 characters."))?;
    core.spend(Budget::Suggest, actor.id())?;
    let known = sql!(
        "SELECT id AS user_id, email, display_name FROM users
         WHERE id <> $1 AND disabled_at IS NULL AND id IN (
             SELECT theirs.user_id FROM members mine
             JOIN members theirs ON theirs.group_id = mine.group_id WHERE mine.user_id = $1
             UNION SELECT s.user_id FROM shares s JOIN notes n ON n.id = s.note_id
             WHERE n.space_id = $1)",
        actor.id(),
    );
    let mut users: Vec<Suggestion> = known.all(&mut core.db.reader()).await?;
    let query = text::name_key(query);
    let keys =
        |user: &Suggestion| [text::name_key(&user.display_name), text::name_key(&user.email)];
    users.retain(|user| keys(user).iter().any(|key| key.contains(&query)));
    users.sort_by_cached_key(|user| {
        (!keys(user).iter().any(|key| key.starts_with(&query)), keys(user))
    });
    users.truncate(8);
    Ok(Suggestions { users })
}
