//! Slows down password guessing, for each account and each network address.

use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::time::{MINUTE, SECOND, Timestamp};

use crate::db::Conn;
use crate::error::ensure;
use crate::{Result, secret};

const LONGEST_LOCK: Duration = MINUTE.saturating_mul(15);
/// Failures are forgotten once this has passed since the last one's lock ended.
const MEMORY: Duration = MINUTE.saturating_mul(15);

pub(super) struct Attempt {
    /// Hashed, since people type passwords into the email field.
    account: String,
    address: String,
}

impl Attempt {
    pub fn new(email: &str, address: &str) -> Self {
        Self { account: account_hash(email), address: secret::hash(&format!("address {address}")) }
    }

    pub async fn check(&self, conn: &mut Conn, now: Timestamp) -> Result<()> {
        // A row below its threshold is not a lock, whatever another server's clock says.
        let lock = sql!(
            "SELECT MAX(locked_until) FROM login_failures
             WHERE subject_hash = $1 AND failures >= $2 OR subject_hash = $3 AND failures >= $4",
            self.account,
            ACCOUNT_THRESHOLD,
            self.address,
            ADDRESS_THRESHOLD,
        );
        let wait = lock.one::<Option<Timestamp>>(conn).await?.unwrap_or(now).since(now);
        ensure(wait.is_zero(), Code::TooManyAttempts.retry_after(wait))
    }

    /// Checks again under the rows' locks, so that guesses sent in parallel learn no more than
    /// guesses sent one by one.
    pub async fn record(&self, tx: &mut Conn, now: Timestamp, succeeded: bool) -> Result<()> {
        forget_old(tx, now).await?;
        let mut counts = Vec::new();
        for (subject, threshold) in
            [(&self.account, ACCOUNT_THRESHOLD), (&self.address, ADDRESS_THRESHOLD)]
        {
            let row = sql!(
                "INSERT INTO login_failures (subject_hash, failures, locked_until) VALUES ($1, 0, $2)
                 ON CONFLICT (subject_hash) DO UPDATE SET failures = login_failures.failures
                 RETURNING failures",
                subject,
                now,
            );
            counts.push((subject, threshold, row.one::<u32>(tx).await? + 1));
        }
        self.check(tx, now).await?;
        if succeeded {
            sql!("DELETE FROM login_failures WHERE subject_hash = $1", self.account)
                .run(tx)
                .await?;
            return Ok(());
        }
        for (subject, threshold, failures) in counts {
            let lock = match failures.checked_sub(threshold) {
                Some(excess) => (SECOND * 2_u32.pow(excess.min(10) + 1)).min(LONGEST_LOCK),
                None => Duration::ZERO,
            };
            let failure = sql!(
                "UPDATE login_failures SET failures = $2, locked_until = $3 WHERE subject_hash = $1",
                subject,
                failures,
                now + lock,
            );
            failure.run(tx).await?;
        }
        Ok(())
    }
}

const ACCOUNT_THRESHOLD: u32 = 5;
/// Higher, since an office shares one address.
const ADDRESS_THRESHOLD: u32 = 50;

fn account_hash(email: &str) -> String {
    secret::hash(&format!("account {email}"))
}

/// Lifts an account's lock, for someone who has shown by other means that it is theirs.
pub(super) async fn clear(conn: &mut Conn, email: &str) -> Result<()> {
    sql!("DELETE FROM login_failures WHERE subject_hash = $1", account_hash(email))
        .run(conn)
        .await
        .map(drop)
}

pub(super) async fn forget_old(conn: &mut Conn, now: Timestamp) -> Result<()> {
    sql!("DELETE FROM login_failures WHERE locked_until < $1", now - MEMORY)
        .run(conn)
        .await
        .map(drop)
}
