//! When the next commit is due. Nobody looks for "Saved" until they stop typing, so until someone
//! does, one commit can serve more keys.

use std::collections::HashMap;
use std::time::Duration;

use knotwork_model::time::Timestamp;
use tokio::time::{Instant, sleep};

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
    loop {
        let least_patience = || {
            let now = core.now();
            let waits = core.rooms.queued().into_iter().map(|room| {
                room.state.try_lock().map_or(Duration::ZERO, |state| patience(&state.pending, now))
            });
            waits.min().unwrap_or_default()
        };
        match next_look(last.elapsed(), least_patience, core.cluster.has_company()) {
            Duration::ZERO => return,
            wait => sleep(wait).await,
        }
    }
}

/// How much longer to wait, at `elapsed` after the last commit began.
fn next_look(elapsed: Duration, patience: impl Fn() -> Duration, has_company: bool) -> Duration {
    // Other servers see typing only once it is committed.
    if elapsed < SHORTEST_INTERVAL || has_company {
        return SHORTEST_INTERVAL.saturating_sub(elapsed);
    }
    patience().min(LONGEST_INTERVAL.saturating_sub(elapsed))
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

    #[test]
    fn commits_are_400_ms_to_a_second_apart_and_never_later_beside_other_servers() {
        let wait_ms = |elapsed, patience, has_company| {
            let [elapsed, patience] = [elapsed, patience].map(Duration::from_millis);
            next_look(elapsed, || patience, has_company).as_millis()
        };
        assert_eq!(wait_ms(10, 0, false), 390);
        assert_eq!(wait_ms(400, 0, false), 0);
        assert_eq!(wait_ms(400, 250, false), 250);
        assert_eq!(wait_ms(900, 250, false), 100);
        assert_eq!(wait_ms(1200, 250, false), 0);
        assert_eq!(wait_ms(200, 300, true), 200);
        assert_eq!(wait_ms(400, 250, true), 0);
    }
}
