//! The frames that wait to be written to one socket.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::Hangup;

/// A reader this far behind is disconnected, and catches up by syncing afresh.
const MAX_BACKLOG_BYTES: usize = 1 << 20;
/// In a crowded note, writing to sockets is most of the work. The first frame after a pause goes
/// at once, and those that follow within this time, about one screen refresh, share a write.
const CROWD_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Default)]
pub struct Outbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
struct Queue {
    frames: Vec<Bytes>,
    bytes: usize,
    /// One frame may be as large as a note without counting as backlog.
    largest: usize,
    hangup: Option<Hangup>,
    is_crowded: bool,
    resting_until: Option<Instant>,
}

impl Outbox {
    pub(super) fn push(&self, frame: impl Into<Bytes>) {
        self.relay(frame.into(), false);
    }

    pub(super) fn relay(&self, frame: Bytes, is_crowded: bool) {
        let mut queue = self.0.queue.lock();
        if queue.hangup.is_some() {
            return;
        }
        queue.bytes += frame.len() + size_of::<Bytes>();
        queue.largest = queue.largest.max(frame.len());
        queue.frames.push(frame);
        queue.is_crowded |= is_crowded;
        if queue.bytes - queue.largest > MAX_BACKLOG_BYTES {
            *queue = Queue { hangup: Some(Hangup::Resync), ..Queue::default() };
        }
        self.0.changed.notify_one();
    }

    pub(super) fn hang_up(&self, hangup: Hangup) {
        self.0.queue.lock().hangup.get_or_insert(hangup);
        self.0.changed.notify_one();
    }

    /// Everything that is waiting, which may be nothing. After that, the reason to hang up.
    pub fn take(&self) -> Result<Vec<Bytes>, Hangup> {
        let mut queue = self.0.queue.lock();
        (queue.bytes, queue.largest) = (0, 0);
        match queue.hangup {
            Some(hangup) if queue.frames.is_empty() => Err(hangup),
            _ => Ok(mem::take(&mut queue.frames)),
        }
    }

    /// Waits for frames. Dropping the future loses none.
    pub async fn next(&self) -> Result<Vec<Bytes>, Hangup> {
        let resting_until = self.0.queue.lock().resting_until;
        if let Some(end) = resting_until {
            sleep_until(end).await;
        }
        loop {
            let frames = self.take()?;
            if !frames.is_empty() {
                let mut queue = self.0.queue.lock();
                queue.resting_until =
                    mem::take(&mut queue.is_crowded).then(|| Instant::now() + CROWD_INTERVAL);
                return Ok(frames);
            }
            self.0.changed.notified().await;
        }
    }
}
