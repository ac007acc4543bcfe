//! Sends the waiting notices, packed into as few notifications as they fit.

use std::mem;
use std::time::Duration;

use super::Notice;
use crate::{Core, Result};

/// PostgreSQL takes 8,000, and the sender's id comes first.
const MAX_PAYLOAD_BYTES: usize = 7900;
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
    for lines in pack(&notices) {
        core.db.notify(&format!("{}{lines}", core.cluster.0.id)).await?;
    }
    Ok(())
}

/// Each notice is a line of JSON, after a line break.
fn pack(notices: &[Notice]) -> Vec<String> {
    let line = |notice: &Notice| format!("\n{}", serde_json::json!(notice));
    let mut payloads: Vec<String> = Vec::new();
    for notice in notices {
        let text = match line(notice) {
            text if text.len() <= MAX_PAYLOAD_BYTES => text,
            _ if matches!(notice, Notice::Presence(..)) => continue,
            _ => line(&Notice::Everything),
        };
        match payloads.last_mut().filter(|last| last.len() + text.len() <= MAX_PAYLOAD_BYTES) {
            Some(last) => last.push_str(&text),
            None => payloads.push(text),
        }
    }
    payloads
}

#[cfg(test)]
mod tests {
    use knotwork_model::id::NoteId;

    use super::*;

    #[test]
    fn every_payload_fits_and_only_presence_is_dropped() {
        let note = NoteId::from([1; 16]);
        let mut notices = Vec::from_iter((0..500).map(|_| Notice::Edited(note)));
        notices.push(Notice::Presence(note, "a".repeat(9000)));
        notices.push(Notice::AccessTo(vec![note; 500]));
        let payloads = pack(&notices);
        assert!(payloads.iter().all(|payload| payload.len() <= MAX_PAYLOAD_BYTES));
        assert_eq!(payloads.concat().matches('\n').count(), 501);
        assert!(payloads.concat().ends_with("\n\"Everything\""));
    }
}
