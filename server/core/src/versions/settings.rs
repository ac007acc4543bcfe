//! When versions are saved and thinned out.

use knotwork_model::versions::{VersionSettings, VersionSettingsChange};

use crate::db::Conn;
use crate::error::{ensure_some_change, in_range};
use crate::{Admin, Core, Result, site};

from_row!(VersionSettings {
    keep_all_days,
    daily_until_days,
    auto_versions_enabled,
    auto_wait_minutes
});

pub async fn get(core: &Core, _: &Admin) -> Result<VersionSettings> {
    read(&mut core.db.reader()).await
}

pub async fn change(
    core: &Core,
    _: &Admin,
    change: VersionSettingsChange,
) -> Result<VersionSettings> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let old = read(&mut tx).await?;
    let keep_all =
        in_range("keepAllDays", change.keep_all_days.unwrap_or(old.keep_all_days), 1..=3650)?;
    let update = sql!(
        "UPDATE site SET keep_all_days = $1, daily_until_days = $2, auto_wait_minutes = $3, auto_versions_enabled = $4
         RETURNING *",
        keep_all,
        in_range("dailyUntilDays", change.daily_until_days.unwrap_or(old.daily_until_days), keep_all..=3650)?,
        in_range("autoWaitMinutes", change.auto_wait_minutes.unwrap_or(old.auto_wait_minutes), 1..=60)?,
        change.auto_versions_enabled.unwrap_or(old.auto_versions_enabled),
    );
    let settings = update.one(&mut tx).await?;
    tx.commit().await.map(|()| settings)
}

pub(super) async fn read(conn: &mut Conn) -> Result<VersionSettings> {
    sql!("SELECT * FROM site").one(conn).await
}
