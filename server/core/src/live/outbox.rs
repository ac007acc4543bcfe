//! The frames that wait to be written to one socket.

use std::{mem, slice};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Hangup;

/// A reader this far behind is disconnected, and catches up by syncing afresh.
const MAX_BACKLOG_BYTES: usize = 1 << 20;
const SPARE_FRAMES: usize = 8;

/// A socket that any task can write to. Waking a task for each reader of a keystroke would cost
/// more than the writes.
pub trait Wire: Send + Sync {
    /// Sends the frames without waiting. Returns `false`, and sends none, while earlier ones are
    /// stuck; its owner calls [`Outbox::flush`] once they have gone.
    fn offer(&self, frames: &[Bytes]) -> bool;
}

pub(super) struct NoWire;

impl Wire for NoWire {
    fn offer(&self, _: &[Bytes]) -> bool {
        false
    }
}

pub struct Outbox<W: ?Sized = dyn Wire> {
    queue: Mutex<Queue>,
    changed: Notify,
    /// Inline, since each pointer that a relay follows is a cache miss for every reader.
    pub wire: W,
}

#[derive(Default)]
struct Queue {
    frames: Vec<Bytes>,
    bytes: usize,
    /// One frame may be as large as a note without counting as backlog.
    largest: usize,
    hangup: Option<Hangup>,
}

impl<W> Outbox<W> {
    pub fn new(wire: W) -> Self {
        Self { queue: Mutex::default(), changed: Notify::new(), wire }
    }
}

impl<W: Wire + ?Sized> Outbox<W> {
    pub(super) fn push(&self, frame: &Bytes) {
        let queue = self.queue.lock();
        let is_sent = queue.frames.is_empty()
            && queue.hangup.is_none()
            && self.wire.offer(slice::from_ref(frame));
        drop(queue);
        if !is_sent {
            self.hold(frame);
            self.flush();
        }
    }

    /// The frame waits for the next `push` or `flush`, and shares its write.
    pub(super) fn hold(&self, frame: &Bytes) {
        let mut queue = self.queue.lock();
        if queue.hangup.is_none() {
            queue.bytes += frame.len() + size_of::<Bytes>();
            queue.largest = queue.largest.max(frame.len());
            queue.frames.push(frame.clone());
        }
    }

    /// Offers the wire every frame that waits.
    pub fn flush(&self) {
        let mut queue = self.queue.lock();
        if queue.frames.is_empty() || self.wire.offer(&queue.frames) {
            queue.frames.clear();
            queue.frames.shrink_to(SPARE_FRAMES);
            (queue.bytes, queue.largest) = (0, 0);
            return;
        }
        if queue.bytes - queue.largest > MAX_BACKLOG_BYTES {
            *queue = Queue { hangup: Some(Hangup::Resync), ..Queue::default() };
        }
        self.changed.notify_one();
    }

    pub(super) fn hang_up(&self, hangup: Hangup) {
        self.queue.lock().hangup.get_or_insert(hangup);
        self.changed.notify_one();
    }

    pub async fn hung_up(&self) -> Hangup {
        loop {
            if let Some(hangup) = self.queue.lock().hangup {
                return hangup;
            }
            self.changed.notified().await;
        }
    }

    /// Everything that is waiting, which may be nothing. After that, the reason to hang up.
    pub fn take(&self) -> Result<Vec<Bytes>, Hangup> {
        let mut queue = self.queue.lock();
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
            self.changed.notified().await;
        }
    }
}
