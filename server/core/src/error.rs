//! How an operation fails.

use knotwork_model::error::{Code, Refusal};
use knotwork_model::time::SECOND;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller is told why.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The cause is logged and never shown.
    #[error("{0:#}")]
    Internal(#[from] anyhow::Error),
}

impl Error {
    /// What the caller may know. An internal cause is logged instead.
    pub fn for_caller(self) -> Refusal {
        match self {
            Self::Refused(refusal) => refusal,
            Self::Internal(error) => {
                tracing::error!(error = format!("{error:#}"), "a request failed");
                Code::Internal.into()
            }
        }
    }

    pub fn is(&self, code: Code) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.error.code == code)
    }
}

impl From<Code> for Error {
    fn from(code: Code) -> Self {
        Self::Refused(code.into())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const DEADLOCK: &str = "40P01";
        match &error {
            sqlx::Error::PoolTimedOut => Code::ServerBusy.into(),
            _ if is_outage(&error) => {
                tracing::error!(%error, "cannot reach the database");
                Code::ServerBusy.retry_after(5 * SECOND).into()
            }
            sqlx::Error::Database(cause) if cause.code().as_deref() == Some(DEADLOCK) => {
                Code::TransactionLost.into()
            }
            // Operations check first; a constraint fails only when another request won a race.
            sqlx::Error::Database(cause)
                if cause.is_unique_violation() || cause.is_foreign_key_violation() =>
            {
                Code::Conflict.into()
            }
            // Its text includes its cause already.
            _ => Self::Internal(anyhow::anyhow!("{error}")),
        }
    }
}

/// The link is lost, or PostgreSQL is stopping or starting.
fn is_outage(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|cause| cause.code());
    matches!(error, sqlx::Error::Io(_)) || code.is_some_and(|code| code.starts_with("57P"))
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        match error {
            object_store::Error::NotFound { .. } => Code::NotFound.into(),
            error => Self::Internal(error.into()),
        }
    }
}

pub(crate) fn ensure(holds: bool, refusal: impl Into<Refusal>) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal.into().into()) }
}

/// Refuses a change that names no field.
pub(crate) fn ensure_some_change<T: Default + PartialEq>(change: &T) -> Result<()> {
    ensure(*change != T::default(), Code::InvalidBody.because("Give at least one field to change."))
}

pub(crate) fn in_range(
    name: &str,
    value: u32,
    range: std::ops::RangeInclusive<u32>,
) -> Result<u32> {
    let message = format!("{name} must be from {} to {}.", range.start(), range.end());
    ensure(range.contains(&value), Code::InvalidBody.because(message)).map(|()| value)
}
