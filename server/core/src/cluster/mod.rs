//! What the processes on one PostgreSQL database tell each other.
//!
//! A notice only says where to look. Storage is the truth, so one that is lost only delays.

mod errands;
mod hearing;
mod telling;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use errands::ask;
pub(crate) use hearing::{listen, look_again};
use knotwork_model::id::{NoteId, SpaceId, UserId};
use knotwork_model::notes::Change;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
pub(crate) use telling::{send_continuously, send_waiting};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::live::{Sighting, polled};
use crate::rates::Budget;

pub(crate) const HEARTBEAT: Duration = Duration::from_secs(5);
/// Long enough for `look_again` to run after a server that died with notices unsent.
const COMPANY_LASTS: Duration = Duration::from_secs(90);
const MAX_WAITING: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub(crate) enum Notice {
    Alive,
    /// Its log has grown.
    Edited(NoteId),
    /// Someone opened it, and should be shown who is there.
    Entered(NoteId),
    /// An awareness update, in base64.
    Presence(NoteId, String),
    Assistant(NoteId, Sighting),
    AccessTo(Vec<NoteId>),
    AccessOf(Vec<UserId>),
    Links(Vec<NoteId>),
    Changed(Vec<SpaceId>, Change),
    Limits,
    /// A budget, its spender and the units.
    Spent(Budget, String, i64),
    Errand {
        server: u64,
        ticket: u64,
        link: String,
        errand: polled::Errand,
    },
    Answer {
        ticket: u64,
        answer: errands::Answer,
    },
    /// Stands in for notices that were too many or lost.
    Everything,
}

/// Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Cluster(Arc<Shared>);

struct Shared {
    /// Tells this process's notices from the others'.
    id: u64,
    is_possible: bool,
    waiting: Mutex<Vec<Notice>>,
    has_waiting: Notify,
    heard_at: Mutex<Option<Instant>>,
    asked: errands::Asked,
}

impl Cluster {
    pub fn new(id: u64, is_possible: bool) -> Self {
        let (waiting, has_waiting, heard_at, asked) = Default::default();
        Self(Arc::new(Shared { id, is_possible, waiting, has_waiting, heard_at, asked }))
    }

    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn is_possible(&self) -> bool {
        self.0.is_possible
    }

    /// Whether another process has been heard from lately.
    pub fn has_company(&self) -> bool {
        self.0.is_possible && self.0.heard_at.lock().is_some_and(|at| at.elapsed() < COMPANY_LASTS)
    }

    /// For what only matters for a moment, and only to servers that are running now.
    pub fn mention(&self, notice: impl FnOnce() -> Notice) {
        if self.has_company() {
            self.tell(notice());
        }
    }

    /// Call after the commit.
    pub fn tell(&self, notice: Notice) {
        if !self.0.is_possible {
            return;
        }
        let mut waiting = self.0.waiting.lock();
        if waiting.len() >= MAX_WAITING {
            *waiting = vec![Notice::Everything];
        }
        waiting.push(notice);
        self.0.has_waiting.notify_one();
    }
}
