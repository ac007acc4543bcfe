//! Each person's latest import, in storage, so that any server can tell how it is going.

use knotwork_model::archive::Import;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::UserId;
use knotwork_model::time::{MINUTE, Timestamp};

use crate::error::ensure;
use crate::{Actor, Core, Result};

stored_json!(Import);

pub async fn latest(core: &Core, actor: &Actor) -> Result<Option<Import>> {
    let row = sql!("SELECT progress, running_until FROM imports WHERE user_id = $1", actor.id());
    let row: Option<(Import, Timestamp)> = row.optional(&mut core.db.reader()).await?;
    Ok(row.map(|(progress, running_until)| {
        if progress.finished || running_until > core.now() {
            return progress;
        }
        let cause = "The server stopped. Import the same files again to add the rest.";
        Import { finished: true, failure: Some(Code::ServerBusy.because(cause)), ..progress }
    }))
}

/// On any server, or on the command line.
pub(crate) async fn any_running(core: &Core) -> Result<bool> {
    let running = sql!("SELECT user_id FROM imports WHERE running_until > $1", core.now());
    running.exists(&mut core.db.reader()).await
}

pub(super) fn still_running() -> Refusal {
    Code::Conflict.because("Wait for your last import to finish.")
}

pub(super) async fn begin(core: &Core, person: UserId) -> Result<()> {
    let claim = sql!(
        "INSERT INTO imports (user_id, progress, running_until) VALUES ($1, $2, $3)
         ON CONFLICT (user_id) DO UPDATE SET progress = $2, running_until = $3
         WHERE imports.running_until <= $4",
        person,
        Import::default(),
        core.now() + MINUTE,
        core.now(),
    );
    ensure(claim.run(&mut core.db.writer()).await? > 0, still_running())
}

pub(super) async fn store(core: &Core, person: UserId, progress: &Import) -> Result<()> {
    let running_until = if progress.finished { Timestamp::default() } else { core.now() + MINUTE };
    let update = sql!(
        "UPDATE imports SET progress = $2, running_until = $3 WHERE user_id = $1",
        person,
        progress,
        running_until,
    );
    update.run(&mut core.db.writer()).await.map(drop)
}
