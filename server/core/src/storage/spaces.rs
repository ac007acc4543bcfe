//! Every person and group on the site, with the plan that each is on.

use knotwork_model::error::Code;
use knotwork_model::id::{GroupId, SpaceId, UserId};
use knotwork_model::storage::{AdminGroup, AdminUser, PlanChoice, SpaceStorage};
use knotwork_model::text;

use super::plans;
use crate::db::{FromRow, Row};
use crate::error::ensure;
use crate::spaces::USED_BYTES;
use crate::{Admin, Core, Result};

const PLAN_COLUMNS: &str = "s.plan_id, p.name AS plan_name, p.quota_bytes";
const WITH_PLAN: &str = "JOIN spaces s ON s.id = x.id JOIN plans p ON p.id = s.plan_id";

from_row!(SpaceStorage { plan_id, plan_name, used_bytes, quota_bytes });

pub async fn users(core: &Core, _: &Admin) -> Result<Vec<AdminUser>> {
    let users = sql!(
        "SELECT x.*, {PLAN_COLUMNS}, {USED_BYTES} AS used_bytes FROM users x {WITH_PLAN} ORDER BY x.created_at, x.id"
    );
    let mut users: Vec<AdminUser> = users.all(&mut core.db.reader()).await?;
    for user in &mut users {
        user.password_reset_expires_at.take_if(|expiry| *expiry <= core.now());
    }
    Ok(users)
}

pub async fn groups(core: &Core, _: &Admin) -> Result<Vec<AdminGroup>> {
    let groups = sql!(
        "SELECT x.*, {PLAN_COLUMNS}, {USED_BYTES} AS used_bytes,
             (SELECT COUNT(*) FROM members WHERE group_id = x.id) AS member_count
         FROM user_groups x {WITH_PLAN}"
    );
    let mut groups: Vec<AdminGroup> = groups.all(&mut core.db.reader()).await?;
    groups.sort_by_cached_key(|group| (text::name_key(&group.name), group.id));
    Ok(groups)
}

pub async fn set_user_plan(
    core: &Core,
    admin: &Admin,
    id: UserId,
    choice: PlanChoice,
) -> Result<AdminUser> {
    set_plan(core, "users", id.into(), choice, Code::UserNotFound).await?;
    Ok(users(core, admin)
        .await?
        .into_iter()
        .find(|user| user.id == id)
        .ok_or(Code::UserNotFound)?)
}

pub async fn set_group_plan(
    core: &Core,
    admin: &Admin,
    id: GroupId,
    choice: PlanChoice,
) -> Result<AdminGroup> {
    set_plan(core, "user_groups", id.into(), choice, Code::GroupNotFound).await?;
    Ok(groups(core, admin)
        .await?
        .into_iter()
        .find(|group| group.id == id)
        .ok_or(Code::GroupNotFound)?)
}

async fn set_plan(
    core: &Core,
    table: &'static str,
    space: SpaceId,
    choice: PlanChoice,
    missing: Code,
) -> Result<()> {
    let mut tx = plans::lock(core).await?;
    ensure(sql!("SELECT id FROM {table} WHERE id = $1", space).exists(&mut tx).await?, missing)?;
    let plan = plans::existing(&mut tx, &choice.plan_id).await?;
    sql!("UPDATE spaces SET plan_id = $2 WHERE id = $1", space, plan).run(&mut tx).await?;
    tx.commit().await
}

impl FromRow for AdminUser {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            email: row.get("email")?,
            handle: row.get("handle")?,
            display_name: row.get("display_name")?,
            is_admin: row.get("is_admin")?,
            has_password: row.get::<Option<String>>("password_hash")?.is_some(),
            created_at: row.get("created_at")?,
            disabled_at: row.get("disabled_at")?,
            last_login_at: row.get("last_login_at")?,
            last_active_at: row.get("last_active_at")?,
            password_reset_expires_at: row.get("reset_expires_at")?,
            storage: SpaceStorage::from_row(row)?,
        })
    }
}

impl FromRow for AdminGroup {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            created_at: row.get("created_at")?,
            member_count: row.get("member_count")?,
            storage: SpaceStorage::from_row(row)?,
        })
    }
}
