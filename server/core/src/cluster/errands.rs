//! Asking the server that holds a polled link to act on it.

use std::collections::HashMap;

use knotwork_model::error::{Code, Refusal};
use knotwork_model::notes::Frames;
use knotwork_model::time::SECOND;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Notice;
use crate::error::ensure;
use crate::live::polled::{self, Errand};
use crate::{Core, Error, Result};

/// A poll waits for as long as its link lives, so this bounds the polling browsers.
const MAX_WAITING: usize = 5000;

pub(super) type Answer = Result<Frames, Refusal>;

#[derive(Default)]
pub(super) struct Asked(Mutex<HashMap<u64, oneshot::Sender<Answer>>>);

/// If no answer comes, the link counts as gone, and its browser opens another.
pub(crate) async fn ask(core: &Core, server: u64, link: &str, errand: Errand) -> Result<Frames> {
    ensure(core.cluster.is_possible(), Code::NotFound)?;
    let (asked, (sender, answer)) = (&core.cluster.0.asked.0, oneshot::channel());
    let (ticket, patience) = (u64::from_le_bytes(core.world.random()), errand.wait() + 5 * SECOND);
    ensure(asked.lock().len() < MAX_WAITING, Code::ServerBusy.retry_after(5 * SECOND))?;
    asked.lock().insert(ticket, sender);
    core.cluster.tell(Notice::Errand { server, ticket, link: link.to_owned(), errand });
    let answer = core.stopping.run_until_cancelled(timeout(patience, answer)).await;
    asked.lock().remove(&ticket);
    Ok(answer.and_then(|answer| answer.ok()?.ok()).ok_or(Code::NotFound)??)
}

pub(super) async fn run(core: Core, ticket: u64, link: String, errand: Errand) {
    let answer = polled::run_here(&core, &link, errand).await.map_err(Error::for_caller);
    core.cluster.tell(Notice::Answer { ticket, answer });
}

pub(super) fn deliver(core: &Core, ticket: u64, answer: Answer) {
    if let Some(asker) = core.cluster.0.asked.0.lock().remove(&ticket) {
        // It fails only if the asker has given up.
        _ = asker.send(answer);
    }
}
