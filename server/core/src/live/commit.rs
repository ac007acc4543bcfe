//! Group commit: the typing in every open note goes to disk in one transaction.

use std::sync::Arc;
use std::time::Duration;

use knotwork_model::error::Code;
use tokio::time::{Instant, sleep_until};

use super::log::{self, Entry};
use super::pace;
use super::room::Room;
use crate::{Core, Result};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// The first keystroke after a pause commits at once; those that follow share the next commit.
pub(crate) async fn commit_continuously(core: Core) {
    while core.stopping.run_until_cancelled(core.rooms.enqueued.notified()).await.is_some() {
        let (started, queue) = (Instant::now(), core.rooms.take_queue());
        let outcome = rooms(&core, &queue).await;
        // Losing a deadlock says nothing about the disk.
        let failure = outcome.err().filter(|error| !error.is(Code::TransactionLost));
        for room in queue {
            let mut state = room.state.lock().await;
            state.queued = !state.pending.is_empty();
            if state.queued {
                state.set_storage_failing(failure.is_some());
                core.rooms.enqueue(room.clone());
            }
        }
        if let Some(error) = &failure {
            tracing::error!(%error, "cannot store edits; they are kept in memory and retried");
            core.stopping.run_until_cancelled(sleep_until(started + RETRY_INTERVAL)).await;
        }
        core.stopping.run_until_cancelled(pace::rest(&core, started)).await;
    }
}

/// Stores what is pending in these rooms, and only then acknowledges it.
pub(super) async fn rooms(core: &Core, rooms: &[Arc<Room>]) -> Result<()> {
    // Journals are taken in one order, so two callers cannot deadlock.
    let mut rooms: Vec<_> = rooms.iter().collect();
    rooms.sort_unstable_by_key(|room| room.id);
    rooms.dedup_by_key(|room| room.id);
    let mut taken: Vec<(&Room, Vec<Entry>, _)> = Vec::new();
    for room in rooms {
        let journal = room.journal.lock().await;
        let entries = room.state.lock().await.pending.clone();
        if !entries.is_empty() {
            taken.push((room, entries, journal));
        }
    }
    if taken.is_empty() {
        return Ok(());
    }

    let batches: Vec<_> =
        taken.iter().map(|(room, entries, _)| (room.id, log::merged(entries))).collect();
    let mut tx = core.db.begin().await?;
    let heads = log::append(&mut tx, &batches).await?;
    tx.commit().await?;

    let mut outcome = Ok(());
    for (room, entries, _) in &taken {
        let state = &mut *room.state.lock().await;
        match heads.get(&room.id) {
            None => state.abandon(),
            Some(&head) => {
                // A room that was reloaded meanwhile has other entries pending.
                if state.pending.first().is_some_and(|first| first.update == entries[0].update) {
                    state.committed(entries.len());
                }
                if head == state.seq + entries.len() as i64 {
                    state.seq = head;
                } else {
                    outcome = outcome.and(room.catch_up(core, state).await);
                }
            }
        }
    }
    outcome
}
