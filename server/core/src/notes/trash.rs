//! Moving notes to the trash.

use knotwork_model::id::NoteId;

use super::{access, links};
use crate::live::{self, Seats};
use crate::{Actor, Core, Result};

pub async fn trash(core: &Core, actor: &Actor, id: NoteId) -> Result<()> {
    let mut tx = core.db.begin().await?;
    access::lock(&mut tx, actor, id, |may| may.delete).await?;
    let update = sql!(
        "UPDATE notes SET trashed_at = $2, trashed_by = $3 WHERE id = $1",
        id,
        core.now(),
        actor.id()
    );
    update.run(&mut tx).await?;
    let linking = links::sources(&mut tx, id).await?;
    tx.commit().await?;
    live::recheck(core, Seats::In(&[id])).await;
    live::announce_links(core, &linking).await;
    core.publish_note(id).await
}
