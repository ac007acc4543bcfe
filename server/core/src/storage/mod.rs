//! What attachments take up, and the plans that limit it.

pub mod plans;
pub mod spaces;

use knotwork_model::id::{GroupId, SpaceId};
use knotwork_model::storage::{MemberUsage, Usage, UsageByKind};

use crate::db::Conn;
use crate::{Actor, Core, Result, groups};

const BYTES: &str =
    "CAST(SUM(u.bytes) AS BIGINT) AS bytes FROM uploads u JOIN notes n ON n.id = u.note_id";

from_row!(MemberUsage { user_id, handle, display_name, bytes });

pub async fn own_usage(core: &Core, actor: &Actor) -> Result<Usage> {
    usage(&mut core.db.reader(), actor.space()).await
}

pub async fn group_usage(core: &Core, actor: &Actor, id: GroupId) -> Result<Usage> {
    let db = &mut core.db.reader();
    groups::visible(db, actor, id).await?;
    let by_member = sql!(
        "SELECT p.id AS user_id, p.handle, p.display_name, {BYTES} LEFT JOIN users p ON p.id = u.counted_for
         WHERE n.space_id = $1 GROUP BY p.id, p.handle, p.display_name ORDER BY 4 DESC, 1",
        id,
    );
    Ok(Usage { by_member: Some(by_member.all(db).await?), ..usage(db, id.into()).await? })
}

async fn usage(db: &mut Conn, space: SpaceId) -> Result<Usage> {
    let plan = sql!(
        "SELECT p.name, p.quota_bytes FROM spaces s JOIN plans p ON p.id = s.plan_id WHERE s.id = $1",
        space
    );
    let (plan_name, quota_bytes) = plan.one(db).await?;
    let by_type =
        sql!("SELECT u.mime_type, {BYTES} WHERE n.space_id = $1 GROUP BY u.mime_type", space);
    let mut usage = Usage {
        used_bytes: 0,
        quota_bytes,
        plan_name,
        by_kind: UsageByKind::default(),
        by_member: None,
    };
    for (mime_type, bytes) in by_type.all::<(String, i64)>(db).await? {
        usage.used_bytes += bytes;
        *kind(&mut usage.by_kind, &mime_type) += bytes;
    }
    Ok(usage)
}

fn kind<'a>(kinds: &'a mut UsageByKind, mime_type: &str) -> &'a mut i64 {
    const DOCUMENTS: [&str; 6] =
        ["pdf", "rtf", "msword", "vnd.ms-excel", "vnd.ms-powerpoint", "vnd.openxmlformats"];
    match mime_type.split_once('/').unwrap_or_default() {
        ("image", _) => &mut kinds.image,
        ("audio", _) => &mut kinds.audio,
        ("video", _) => &mut kinds.video,
        ("text", _) => &mut kinds.document,
        (_, subtype) if DOCUMENTS.iter().any(|known| subtype.starts_with(known)) => {
            &mut kinds.document
        }
        _ => &mut kinds.other,
    }
}
