//! Sends the waiting notices: a line of JSON each, cut into as many notifications as they need.

use std::mem;
use std::time::Duration;

use super::Notice;
use crate::{Core, Result};

/// PostgreSQL takes 8,000, and the sender's id and the piece's number come first.
const PIECE_BYTES: usize = 7900;
const INTERVAL: Duration = Duration::from_millis(25);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) async fn send_continuously(core: Core) {
    let has_waiting = &core.cluster.0.has_waiting;
    while core.stopping.run_until_cancelled(has_waiting.notified()).await.is_some() {
        let mut pause = INTERVAL;
        if let Err(error) = send_waiting(&core).await {
            tracing::warn!(%error, "cannot notify the other servers");
            core.cluster.tell(Notice::Everything);
            pause = RETRY_INTERVAL;
        }
        core.stopping.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}

pub(crate) async fn send_waiting(core: &Core) -> Result<()> {
    let notices = mem::take(&mut *core.cluster.0.waiting.lock());
    if notices.is_empty() {
        Ok(())
    } else {
        core.db.notify(&pack(core.cluster.id(), &notices)).await
    }
}

fn pack(sender: u64, notices: &[Notice]) -> Vec<String> {
    let text =
        String::from_iter(notices.iter().map(|notice| format!("{}\n", serde_json::json!(notice))));
    let (mut rest, mut payloads) = (&text[..], Vec::new());
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        payloads.push(format!("{sender} {} {piece}", payloads.len()));
    }
    payloads
}

/// Joins the pieces again. Those of one sending arrive together.
#[derive(Default)]
pub(super) struct Unpacker(String);

impl Unpacker {
    /// The notices that this payload completes, or `None` if the listener sent it itself.
    pub fn take(&mut self, listener: u64, payload: &str) -> Option<Vec<Notice>> {
        let [sender, _, piece] = payload.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        if sender.parse() == Ok(listener) {
            return None;
        }
        let (ending, beginning) = piece.split_at(piece.rfind('\n').map_or(0, |end| end + 1));
        let whole = if ending.is_empty() { String::new() } else { mem::take(&mut self.0) + ending };
        self.0.push_str(beginning);
        // A later release may send notices that this one does not know.
        let read = |line| serde_json::from_str(line).unwrap_or(Notice::Everything);
        Some(whole.lines().map(read).collect())
    }
}

#[cfg(test)]
mod tests {
    use knotwork_model::id::NoteId;
    use serde_json::json;

    use super::*;

    #[test]
    fn notices_of_any_length_arrive_whole_at_the_others() {
        let note = NoteId::from([1; 16]);
        let mut notices = Vec::from_iter((0..500).map(|_| Notice::Edited(note)));
        notices.push(Notice::Presence(note, "語 \t\n".repeat(9000)));
        notices.push(Notice::AccessTo(vec![note; 500]));
        let payloads = pack(u64::MAX, &notices);
        assert!(payloads.iter().all(|payload| payload.len() < 8000 && !payload.contains('\t')));

        let mut unpacker = Unpacker::default();
        assert!(unpacker.take(u64::MAX, &payloads[0]).is_none());
        let heard = payloads.iter().flat_map(|payload| unpacker.take(1, payload)).flatten();
        assert_eq!(json!(Vec::from_iter(heard)), json!(notices));
    }
}
