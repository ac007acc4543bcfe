//! The limits that an admin can change.

use std::collections::BTreeMap;

use crate::accounts::Person;
use crate::id::LimitChangeId;
use crate::time::Timestamp;

pub const MIB: i64 = 1 << 20;

/// The most that one API write may carry: bytes of an edit, or UTF-16 units of a new note.
pub const MAX_WRITE: usize = 262_144;
/// The most bytes in one call of a tool at `/mcp` or `/api/v1`, which may carry a file.
pub const MAX_TOOL_CALL: usize = 8 << 20;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Limit {
    UploadMaxBytes,
    NoteMaxBytes,
    ParseWorkers,
    NoteCacheMb,
    ParseTimeoutMs,
    ParseQueueWaitMs,
    RateTokenRead,
    RateTokenWrite,
    RateContentRead,
    RateEdit,
    RateSearch,
    RateUpload,
    RateAi,
    RateTransferExport,
    RateTransferWrite,
    SessionTtlSeconds,
    ApiTokensPerUser,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    /// `None` when the server works the value out.
    pub default: Option<i64>,
    pub min: i64,
    pub max: i64,
    pub step: i64,
}

impl Limit {
    pub fn bounds(self) -> Bounds {
        let bounds = |default, min, max, step| Bounds { default, min, max, step };
        let rate = |default, min| bounds(Some(default), min, default * 1000, 1);
        match self {
            Self::UploadMaxBytes => bounds(Some(10 * MIB), MIB, 1024 * MIB, MIB),
            Self::NoteMaxBytes => bounds(Some(5 * MIB), MIB, 32 * MIB, MIB),
            Self::ParseWorkers => bounds(None, 1, 64, 1),
            Self::NoteCacheMb => bounds(Some(256), 16, 65_536, 1),
            Self::ParseTimeoutMs => bounds(Some(10_000), 4000, 60_000, 1000),
            Self::ParseQueueWaitMs => bounds(None, 5000, 245_000, 1000),
            Self::RateTokenRead => rate(300, 30),
            Self::RateTokenWrite => rate(600, 6),
            Self::RateContentRead | Self::RateUpload => rate(120, 12),
            Self::RateEdit => rate(120, 3),
            Self::RateSearch => rate(60, 6),
            Self::RateAi | Self::RateTransferWrite => rate(30, 3),
            Self::RateTransferExport => rate(10, 1),
            Self::SessionTtlSeconds => bounds(Some(604_800), 3600, 31_536_000, 3600),
            Self::ApiTokensPerUser => bounds(Some(20), 1, 1000, 1),
        }
    }

    /// The error says what is wrong with `value`.
    pub fn check(self, value: i64) -> Result<(), String> {
        let (key, Bounds { min, max, step, .. }) = (<&str>::from(self), self.bounds());
        if !(min..=max).contains(&value) {
            return Err(format!("{key} must be a whole number from {min} to {max}."));
        }
        if value % step != 0 {
            return Err(format!("{key} must be a multiple of {step}."));
        }
        Ok(())
    }
}

words! {
    pub enum LimitSource {
        Env,
        Admin,
        Default,
        Auto,
    }
}

requests! {
    pub struct LimitsChange {
        /// Null returns a limit to its default.
        pub set: BTreeMap<Limit, Option<i64>>,
    }
}

responses! {
    pub struct SiteLimits {
        pub items: Vec<LimitItem>,
        pub machine: Machine,
        /// The latest 50, newest first.
        pub changes: Vec<LimitChange>,
    }

    pub struct LimitItem {
        pub key: Limit,
        pub value: i64,
        pub source: LimitSource,
        pub locked: bool,
        pub stored: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stored_ignored: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub auto_value: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub auto_source: Option<String>,
    }

    pub struct Machine {
        pub cpus: i64,
        pub cpu_source: String,
        pub memory_bytes: i64,
        pub memory_source: String,
    }

    pub struct LimitChange {
        pub id: LimitChangeId,
        pub key: Limit,
        pub old_value: Option<i64>,
        pub new_value: Option<i64>,
        pub old_effective: i64,
        pub new_effective: i64,
        pub actor: Option<Person>,
        pub changed_at: Timestamp,
    }
}
