//! Acts on the other processes' notices, and makes up for those that were missed.

use knotwork_model::time::SECOND;
use tokio::time::{Instant, sleep, timeout};

use super::telling::Unpacker;
use super::{HEARTBEAT, Notice, errands};
use crate::jobs::log_failure;
use crate::live::{self, Seats, elsewhere};
use crate::{Core, Result, site};

pub(crate) async fn listen(core: Core) {
    let persist = async {
        loop {
            if let Err(error) = hear(&core).await {
                tracing::warn!(%error, "cannot hear the other servers");
            }
            sleep(SECOND).await;
        }
    };
    core.stopping.run_until_cancelled(persist).await;
}

/// Brings access and limits up to date without being told.
pub(crate) async fn look_again(core: &Core) -> Result<()> {
    live::recheck_here(core, Seats::All).await;
    site::limits::load(core).await
}

async fn hear(core: &Core) -> anyhow::Result<()> {
    // This server hears its own heartbeat, so silence means a dead link.
    let patience = 3 * HEARTBEAT;
    let mut listener = timeout(patience, core.db.listen()).await??;
    core.cluster.tell(Notice::Alive);
    act(core, Notice::Everything).await?;
    let mut unpacker = Unpacker::default();
    // Unlike `recv`, this does not reconnect in silence.
    while let Some(notification) = timeout(patience, listener.try_recv()).await?? {
        let Some(notices) = unpacker.take(core.cluster.id(), notification.payload()) else {
            continue;
        };
        if !core.cluster.has_company() {
            core.cluster.tell(Notice::Alive);
        }
        *core.cluster.0.heard_at.lock() = Some(Instant::now());
        for notice in notices {
            log_failure("following another server", act(core, notice).await);
        }
    }
    Ok(())
}

async fn act(core: &Core, notice: Notice) -> Result<()> {
    match notice {
        Notice::Alive => {}
        Notice::Edited(note) => elsewhere::follow(core, note).await?,
        Notice::Entered(note) => elsewhere::show_who_is_here(core, note).await,
        Notice::Presence(note, update) => elsewhere::mirror(core, note, &update).await,
        Notice::Assistant(note, sighting) => live::show_assistant_here(core, note, sighting).await,
        Notice::AccessTo(notes) => live::recheck_here(core, Seats::In(&notes)).await,
        Notice::AccessOf(users) => live::recheck_here(core, Seats::Of(&users)).await,
        Notice::Links(notes) => live::announce_links_here(core, &notes).await,
        Notice::Changed(audience, change) => core.events.send(Some(audience.into()), change),
        Notice::Limits => site::limits::load(core).await?,
        Notice::Spent(budget, spender, units) => core.count_spent(budget, spender, units),
        Notice::Errand { server, ticket, link, errand } if server == core.cluster.id() => {
            core.tasks.spawn(errands::run(core.clone(), ticket, link, errand));
        }
        Notice::Errand { .. } => {}
        Notice::Answer { ticket, answer } => errands::deliver(core, ticket, answer),
        Notice::Everything => {
            core.events.send(None, knotwork_model::notes::Change::Everything);
            look_again(core).await?;
            elsewhere::follow_all(core).await?;
        }
    }
    Ok(())
}
