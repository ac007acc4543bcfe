//! How often a person or an address may do each costly thing.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::limits::Limit;
use knotwork_model::time::{HOUR, MINUTE, Timestamp};
use parking_lot::Mutex;

use crate::{Core, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Budget {
    Ai,
    CollabToken,
    ContentRead,
    Diagram,
    Edit,
    Folder,
    LinkToken,
    OidcCallback,
    OidcLogin,
    PublicHit,
    PublicLink,
    PublicMiss,
    PublicUpload,
    PublicWidth,
    Register,
    Search,
    Slug,
    Suggest,
    Upload,
}

impl Budget {
    fn allowance(self, core: &Core) -> (i64, Duration) {
        match self {
            Self::Ai => (core.limit(Limit::RateAi), MINUTE),
            Self::ContentRead => (core.limit(Limit::RateContentRead), MINUTE),
            Self::Edit => (core.limit(Limit::RateEdit), MINUTE),
            Self::Search => (core.limit(Limit::RateSearch), MINUTE),
            Self::Upload => (core.limit(Limit::RateUpload), 10 * MINUTE),
            Self::CollabToken | Self::Folder | Self::PublicHit => (600, MINUTE),
            Self::Diagram | Self::OidcCallback | Self::OidcLogin => (120, MINUTE),
            Self::LinkToken | Self::PublicMiss | Self::Suggest => (60, MINUTE),
            Self::PublicLink | Self::PublicWidth => (60, 10 * MINUTE),
            Self::PublicUpload => (3000, MINUTE),
            Self::Register => (10, HOUR),
            Self::Slug => (10, 10 * MINUTE),
        }
    }
}

#[derive(Default)]
pub(crate) struct Rates(Mutex<HashMap<(Budget, String), Window>>);

struct Window {
    ends_at: Timestamp,
    spent: i64,
}

impl Core {
    pub(crate) fn spend(&self, budget: Budget, spender: impl Display) -> Result<()> {
        self.spend_many(budget, spender, 1)
    }

    /// More than the whole allowance passes only in an untouched window, and uses it up.
    pub(crate) fn spend_many(
        &self,
        budget: Budget,
        spender: impl Display,
        units: i64,
    ) -> Result<()> {
        let ((allowance, length), now) = (budget.allowance(self), self.now());
        let fresh = || Window { ends_at: now + length, spent: 0 };
        let mut windows = self.rates.0.lock();
        let window = windows.entry((budget, spender.to_string())).or_insert_with(fresh);
        if window.ends_at <= now {
            *window = fresh();
        }
        if window.spent > 0 && window.spent + units > allowance {
            return Err(Code::TooManyRequests.retry_after(window.ends_at.since(now)).into());
        }
        window.spent += units;
        Ok(())
    }
}

impl Rates {
    pub fn forget_ended(&self, now: Timestamp) {
        self.0.lock().retain(|_, window| window.ends_at > now);
    }
}
