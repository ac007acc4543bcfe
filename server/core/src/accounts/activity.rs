//! When each person last did something in a browser.

use std::collections::HashMap;

use knotwork_model::id::UserId;
use knotwork_model::time::{MINUTE, Timestamp};
use parking_lot::Mutex;

use crate::Core;
use crate::jobs::log_failure;

/// What was last written for each person.
#[derive(Default)]
pub(crate) struct Activity(Mutex<HashMap<UserId, Timestamp>>);

impl Core {
    /// Writes at most once a minute for each person, and holds nothing up.
    pub(crate) fn record_activity(&self, user: UserId) {
        let (now, mut written) = (self.now(), self.activity.0.lock());
        if written.get(&user).is_some_and(|&last| now.since(last) < MINUTE) {
            return;
        }
        written.insert(user, now);
        let update = sql!("UPDATE users SET last_active_at = $2 WHERE id = $1", user, now);
        let mut db = self.db.writer();
        self.tasks.spawn(async move {
            log_failure("recording activity", update.run(&mut db).await.map(drop))
        });
    }
}
