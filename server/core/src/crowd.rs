//! How many notes and event streams each person holds open on this server.

use std::collections::HashMap;
use std::sync::Arc;

use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::time::SECOND;
use parking_lot::Mutex;

use crate::Result;
use crate::error::ensure;

type Counts = Arc<Mutex<HashMap<UserId, usize>>>;

pub(crate) struct Crowd {
    counts: Counts,
    max_per_person: usize,
}

/// Counts until it is dropped.
pub(crate) struct Ticket {
    counts: Counts,
    person: UserId,
}

impl Crowd {
    pub fn new(max_per_person: usize) -> Self {
        Self { counts: Counts::default(), max_per_person }
    }

    pub fn admit(&self, person: UserId) -> Result<Ticket> {
        let mut counts = self.counts.lock();
        let count = counts.entry(person).or_default();
        let mut refusal = Code::TooManyRequests.retry_after(10 * SECOND);
        refusal.error.message = "You have too many tabs and connections open. Close some.".into();
        ensure(*count < self.max_per_person, refusal)?;
        *count += 1;
        Ok(Ticket { counts: self.counts.clone(), person })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.counts.lock().entry(self.person).and_modify(|count| *count -= 1);
    }
}
