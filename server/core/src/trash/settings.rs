//! How long the trash keeps notes.

use knotwork_model::trash::TrashSettings;

use crate::db::Conn;
use crate::error::in_range;
use crate::{Admin, Core, Result};

pub async fn get(core: &Core, _: &Admin) -> Result<TrashSettings> {
    Ok(TrashSettings { retention_days: retention_days(&mut core.db.reader()).await? })
}

pub async fn change(core: &Core, _: &Admin, settings: TrashSettings) -> Result<TrashSettings> {
    let days = settings
        .retention_days
        .map(|days| in_range("retentionDays", days, 1..=3650))
        .transpose()?;
    sql!("UPDATE site SET retention_days = $1", days)
        .run(&mut core.db.writer())
        .await
        .map(|_| settings)
}

pub(super) async fn retention_days(conn: &mut Conn) -> Result<Option<u32>> {
    sql!("SELECT retention_days FROM site").one(conn).await
}
