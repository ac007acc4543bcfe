//! Storage plans.

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::id::PlanId;
use knotwork_model::storage::*;
use knotwork_model::text;

use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::spaces::USED_BYTES;
use crate::{Admin, Core, Result, site};

from_row!(DefaultPlans { user_plan_id, group_plan_id });
from_row!(Plan {
    id,
    name,
    quota_bytes,
    user_count,
    group_count,
    over_quota_count,
    is_default_for_users,
    is_default_for_groups,
    created_at,
    updated_at
});

pub async fn list(core: &Core, _: &Admin) -> Result<Plans> {
    let db = &mut core.db.reader();
    Ok(Plans { plans: all(db).await?, defaults: sql!("SELECT * FROM site").one(db).await? })
}

pub async fn create(core: &Core, _: &Admin, new: NewPlan) -> Result<Plan> {
    let (id, quota, name): (PlanId, _, _) =
        (core.new_id(), checked_quota(new.quota_bytes)?, text::plan_name(&new.name)?);
    save(core, lock(core).await?, id, name, quota).await
}

pub async fn change(core: &Core, _: &Admin, id: PlanId, change: PlanChange) -> Result<Plan> {
    ensure_some_change(&change)?;
    let quota = change.quota_bytes.map(checked_quota).transpose()?;
    let name = change.name.as_deref().map(text::plan_name).transpose()?;
    let mut tx = lock(core).await?;
    let old = find(&mut tx, id).await?;
    save(core, tx, id, name.unwrap_or(old.name), quota.unwrap_or(old.quota_bytes)).await
}

pub async fn delete(core: &Core, _: &Admin, id: PlanId) -> Result<()> {
    let mut tx = lock(core).await?;
    let plan = find(&mut tx, id).await?;
    ensure(!plan.is_default_for_users && !plan.is_default_for_groups, Code::StoragePlanIsDefault)?;
    ensure(plan.user_count + plan.group_count == 0, Code::StoragePlanInUse)?;
    sql!("DELETE FROM plans WHERE id = $1", id).run(&mut tx).await?;
    tx.commit().await
}

pub async fn change_defaults(
    core: &Core,
    _: &Admin,
    change: DefaultPlansChange,
) -> Result<DefaultPlans> {
    ensure_some_change(&change)?;
    let mut tx = lock(core).await?;
    for (column, id) in
        [("user_plan_id", change.user_plan_id), ("group_plan_id", change.group_plan_id)]
    {
        if let Some(id) = id {
            let id = existing(&mut tx, &id).await?;
            sql!("UPDATE site SET {column} = $1", id).run(&mut tx).await?;
        }
    }
    let defaults = sql!("SELECT * FROM site").one(&mut tx).await?;
    tx.commit().await.map(|()| defaults)
}

pub(super) async fn lock(core: &Core) -> Result<Conn> {
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await.map(|()| tx)
}

pub(super) async fn existing(tx: &mut Conn, id: &str) -> Result<PlanId> {
    let plan = sql!("SELECT id FROM plans WHERE id = $1", PlanId::from_segment(id));
    Ok(plan.optional(tx).await?.ok_or(Code::StoragePlanNotFound)?)
}

async fn save(
    core: &Core,
    mut tx: Conn,
    id: PlanId,
    name: String,
    quota: Option<i64>,
) -> Result<Plan> {
    let key = text::name_key(&name);
    let is_taken = sql!("SELECT id FROM plans WHERE name_key = $1 AND id <> $2", key, id)
        .exists(&mut tx)
        .await?;
    ensure(!is_taken, Code::StoragePlanNameTaken)?;
    let upsert = sql!(
        "INSERT INTO plans (id, name, name_key, quota_bytes, created_at, updated_at) VALUES ($1, $2, $3, $4, $5, $5)
         ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, quota_bytes = $4, updated_at = $5",
        id,
        name,
        key,
        quota,
        core.now(),
    );
    upsert.run(&mut tx).await?;
    tx.commit().await?;
    find(&mut core.db.reader(), id).await
}

async fn find(conn: &mut Conn, id: PlanId) -> Result<Plan> {
    Ok(all(conn).await?.into_iter().find(|plan| plan.id == id).ok_or(Code::StoragePlanNotFound)?)
}

async fn all(conn: &mut Conn) -> Result<Vec<Plan>> {
    let on_plan = "SELECT COUNT(*) FROM spaces s WHERE s.plan_id = p.id";
    let plans = sql!(
        "SELECT p.*, ({on_plan} AND s.id IN (SELECT id FROM users)) AS user_count,
             ({on_plan} AND s.id IN (SELECT id FROM user_groups)) AS group_count,
             ({on_plan} AND p.quota_bytes IS NOT NULL AND {USED_BYTES} > p.quota_bytes) AS over_quota_count,
             (SELECT COUNT(*) FROM site WHERE user_plan_id = p.id) AS is_default_for_users,
             (SELECT COUNT(*) FROM site WHERE group_plan_id = p.id) AS is_default_for_groups
         FROM plans p"
    );
    let mut plans: Vec<Plan> = plans.all(conn).await?;
    plans.sort_by_cached_key(|plan| text::name_key(&plan.name));
    Ok(plans)
}

fn checked_quota(bytes: Option<i64>) -> Result<Option<i64>> {
    let out_of_range = Code::InvalidBody.because("quotaBytes must be from 0 to 2^50, or null.");
    ensure(bytes.is_none_or(|bytes| (0..=1 << 50).contains(&bytes)), out_of_range).map(|()| bytes)
}
