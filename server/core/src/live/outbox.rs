//! The frames that wait to be written to one socket.

use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Hangup;

/// A reader this far behind is disconnected, and catches up by syncing afresh.
const MAX_BACKLOG_BYTES: usize = 1 << 20;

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
}

impl Outbox {
    pub(super) fn push(&self, frame: impl Into<Bytes>) {
        let (frame, mut queue) = (frame.into(), self.0.queue.lock());
        if queue.hangup.is_some() {
            return;
        }
        queue.bytes += frame.len() + size_of::<Bytes>();
        queue.largest = queue.largest.max(frame.len());
        queue.frames.push(frame);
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
        loop {
            let frames = self.take()?;
            if !frames.is_empty() {
                return Ok(frames);
            }
            self.0.changed.notified().await;
        }
    }
}
