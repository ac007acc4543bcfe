//! How often a person or an address may do each costly thing.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::limits::Limit;
use knotwork_model::time::{HOUR, MINUTE, Timestamp};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::cluster::Notice;
use crate::{Actor, Core, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Budget {
    Ai,
    CollabToken,
    ContentRead,
    Diagram,
    Edit,
    Folder,
    InvalidBearer,
    LinkToken,
    OauthAuthorize,
    OauthRegister,
    OauthToken,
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
    TokenChange,
    TokenCreate,
    TokenRead,
    TokenWrite,
    TransferExport,
    TransferWrite,
    Upload,
}

impl Budget {
    fn allowance(self, core: &Core) -> (i64, Duration) {
        match self {
            Self::Ai => (core.limit(Limit::RateAi), MINUTE),
            Self::ContentRead => (core.limit(Limit::RateContentRead), MINUTE),
            Self::Edit => (core.limit(Limit::RateEdit), MINUTE),
            Self::Search => (core.limit(Limit::RateSearch), MINUTE),
            Self::TokenRead => (core.limit(Limit::RateTokenRead), MINUTE),
            Self::TokenWrite => (core.limit(Limit::RateTokenWrite), 10 * MINUTE),
            Self::TransferExport => (core.limit(Limit::RateTransferExport), HOUR),
            Self::TransferWrite => (core.limit(Limit::RateTransferWrite), MINUTE),
            Self::InvalidBearer | Self::OauthAuthorize => (30, MINUTE),
            Self::OauthRegister => (30, HOUR),
            Self::Upload => (core.limit(Limit::RateUpload), 10 * MINUTE),
            Self::CollabToken | Self::Folder | Self::PublicHit => (600, MINUTE),
            Self::Diagram | Self::OidcCallback | Self::OidcLogin => (120, MINUTE),
            Self::LinkToken | Self::OauthToken | Self::PublicMiss | Self::Suggest => (60, MINUTE),
            Self::PublicLink | Self::PublicWidth | Self::TokenChange => (60, 10 * MINUTE),
            Self::PublicUpload => (3000, MINUTE),
            Self::Register | Self::TokenCreate => (10, HOUR),
            Self::Slug => (10, 10 * MINUTE),
        }
    }
}

#[derive(Default)]
pub(crate) struct Rates {
    windows: Mutex<HashMap<(Budget, String), Window>>,
}

tokio::task_local! {
    static IS_FREE: ();
}

struct Window {
    ends_at: Timestamp,
    spent: i64,
}

impl Core {
    /// Counts a request against the budgets that only tokens draw on.
    pub fn spend_on_token(&self, actor: &Actor, is_write: bool) -> Result<()> {
        let budget = if is_write { Budget::TokenWrite } else { Budget::TokenRead };
        actor.connection.as_ref().map_or(Ok(()), |_| self.spend(budget, actor.id()))
    }

    /// For undoing: a connection that used up a budget must not keep its person from stopping it.
    pub(crate) async fn without_budgets<T>(&self, work: impl Future<Output = T>) -> T {
        IS_FREE.scope((), work).await
    }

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
        if IS_FREE.try_get().is_ok() {
            return Ok(());
        }
        let mut window = self.window(budget, spender.to_string());
        if window.spent > 0 && window.spent + units > budget.allowance(self).0 {
            return Err(Code::TooManyRequests.retry_after(window.ends_at.since(self.now())).into());
        }
        window.spent += units;
        self.cluster.mention(|| Notice::Spent(budget, spender.to_string(), units));
        Ok(())
    }

    /// Counts what another server has allowed.
    pub(crate) fn count_spent(&self, budget: Budget, spender: String, units: i64) {
        self.window(budget, spender).spent += units;
    }

    fn window(&self, budget: Budget, spender: String) -> MappedMutexGuard<'_, Window> {
        let (length, now) = (budget.allowance(self).1, self.now());
        let fresh = || Window { ends_at: now + length, spent: 0 };
        MutexGuard::map(self.rates.windows.lock(), |windows| {
            let window = windows.entry((budget, spender)).or_insert_with(fresh);
            if window.ends_at <= now {
                *window = fresh();
            }
            window
        })
    }
}

impl Rates {
    pub fn forget_ended(&self, now: Timestamp) {
        self.windows.lock().retain(|_, window| window.ends_at > now);
    }
}
