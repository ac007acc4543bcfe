//! When the next commit is due. Nobody looks for "Saved" until they stop typing, so until someone
//! does, one commit can serve more keys.

use std::collections::HashMap;
use std::time::Duration;

use knotwork_model::time::Timestamp;
use tokio::time::{Instant, sleep_until};

use super::log::Entry;
use crate::Core;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(400);
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);
/// Longer than the time between two keys of a sentence.
const PAUSE: Duration = Duration::from_millis(300);
/// More than this is a program's output, which must not run into the limit on a room's backlog.
const MOST_TYPED: usize = 500;

/// Waits until a commit may follow the one that began at `last`.
pub(super) async fn rest(core: &Core, last: Instant) {
    sleep_until(last + SHORTEST_INTERVAL).await;
    let latest = last + LONGEST_INTERVAL;
    // Other servers see typing only once it is committed.
    while Instant::now() < latest && !core.cluster.has_company() {
        let now = core.now();
        let waits = core.rooms.queued().into_iter().map(|room| {
            room.state.try_lock().map_or(Duration::ZERO, |state| patience(&state.pending, now))
        });
        match waits.min().unwrap_or_default() {
            Duration::ZERO => return,
            wait => sleep_until(latest.min(Instant::now() + wait)).await,
        }
    }
}

/// How long until one of the authors will have paused, unless they type on.
fn patience(pending: &[Entry], now: Timestamp) -> Duration {
    if pending.len() > MOST_TYPED {
        return Duration::ZERO;
    }
    let last_keys: HashMap<_, _> = pending.iter().map(|entry| (entry.author, entry.at)).collect();
    last_keys.into_values().map(|at| PAUSE.saturating_sub(now.since(at))).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patience_ms(keys: &[(u8, i64)], now: i64) -> u128 {
        let entry = |&(author, at): &(u8, i64)| {
            let author = format!("00000000-0000-4000-8000-{author:012}").parse().unwrap();
            Entry::new(Vec::new(), author, Timestamp(at))
        };
        patience(&Vec::from_iter(keys.iter().map(entry)), Timestamp(now)).as_millis()
    }

    #[test]
    fn a_commit_waits_only_while_everyone_types_on() {
        assert_eq!(patience_ms(&[(1, 0), (1, 350)], 400), 250);
        assert_eq!(patience_ms(&[(1, 0), (2, 200), (1, 350)], 400), 100);
        assert_eq!(patience_ms(&[(2, 0), (1, 350)], 400), 0);
        assert_eq!(patience_ms(&[], 400), 0);
        assert_eq!(patience_ms(&[(1, 350); MOST_TYPED + 1], 400), 0);
    }
}
