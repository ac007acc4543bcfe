//! How our types are stored: as text, a 64-bit integer or bytes, which both engines share.

use anyhow::anyhow;
use bytes::Bytes;
use knotwork_model::edits::EditOp;
use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::groups::BuiltinRole;
use knotwork_model::id::*;
use knotwork_model::limits::Limit;
use knotwork_model::permissions::{GroupRights, ShareRole};
use knotwork_model::public::PageWidth;
use knotwork_model::threads::{RequestPart, RequestState};
use knotwork_model::time::Timestamp;
use knotwork_model::versions::VersionKind;
use sqlx::any::{AnyArguments, AnyRow, AnyValue};
use sqlx::{Arguments, Row, Value as _, ValueRef};

use crate::Result;
use crate::error::ensure;

/// A null keeps its kind, because PostgreSQL checks the type of a parameter.
pub(crate) enum Value {
    Text(Option<String>),
    Integer(Option<i64>),
    Bytes(Vec<u8>),
}

impl Value {
    pub(super) fn add_to(self, arguments: &mut AnyArguments) -> Result<()> {
        let added = match self {
            Self::Text(text) => {
                // PostgreSQL refuses NUL and SQLite does not.
                let has_nul = text.as_ref().is_some_and(|text| text.contains('\0'));
                ensure(!has_nul, Code::InvalidBody.because("Text cannot hold a NUL character."))?;
                arguments.add(text)
            }
            Self::Integer(number) => arguments.add(number),
            Self::Bytes(bytes) => arguments.add(bytes),
        };
        Ok(added.map_err(|error| anyhow!(error))?)
    }
}

pub(crate) trait Param: Sync {
    fn value(&self) -> Value;
}

pub(crate) trait Column: Sized + Send {
    fn read(row: &AnyRow, index: usize) -> anyhow::Result<Self>;
}

macro_rules! stored {
    ($variant:ident($raw:ty), |$own:ident| $write:expr, |$stored:ident| $read:expr; $($kind:ty),*) => {$(
        impl $crate::db::Param for $kind {
            fn value(&self) -> $crate::db::Value {
                let $own = self;
                $crate::db::Value::$variant(Some($write))
            }
        }

        impl $crate::db::Param for Option<$kind> {
            fn value(&self) -> $crate::db::Value {
                self.as_ref().map_or($crate::db::Value::$variant(None), $crate::db::Param::value)
            }
        }

        impl $crate::db::Column for $kind {
            fn read(row: &sqlx::any::AnyRow, index: usize) -> anyhow::Result<Self> {
                let $stored: $raw = sqlx::Row::try_get(row, index)?;
                Ok($read)
            }
        }
    )*};
}

/// Stores enums from `words!` as their word.
macro_rules! stored_words {
    ($($kind:ty),*) => {
        stored!(Text(&str), |word| <&str>::from(word).to_owned(), |text| text.parse()?; $($kind),*);
    };
}

/// Stores values that no query looks inside.
macro_rules! stored_json {
    ($($kind:ty),*) => {
        stored!(Text(&str), |value| serde_json::json!(value).to_string(),
            |text| serde_json::from_str(text)?; $($kind),*);
    };
}

stored!(Text(String), |text| text.clone(), |text| text; String);
stored!(Text(&str), |id| id.to_string(), |text| text.parse().map_err(anyhow::Error::msg)?;
    ActivityId, AiActionId, AiModelId, AiProviderId, ConnectionId, EditId, FolderId, GroupId,
    IdentityId, InviteId, LimitChangeId, NoteId, OperationId, PlaceId, PlanId, ProviderId, RequestId,
    RoleId, SpaceId, UploadId, UserId, VersionId);
stored_words!(
    BuiltinRole,
    EditOp,
    FolderKind,
    Limit,
    PageWidth,
    RequestPart,
    RequestState,
    ShareRole,
    VersionKind
);
stored_json!(Vec<String>);
stored!(Integer(i64), |number| *number, |number| number; i64);
stored!(Integer(i64), |number| *number as i64, |number| number.try_into()?; u32, usize);
stored!(Integer(i64), |flag| i64::from(*flag), |number| number != 0; bool);
stored!(Integer(i64), |time| time.0, |number| Timestamp(number); Timestamp);
stored!(Integer(i64), |rights| rights.bits().into(), |bits| GroupRights::from_bits(bits as u8);
    GroupRights);

impl Param for str {
    fn value(&self) -> Value {
        Value::Text(Some(self.to_owned()))
    }
}

impl Param for Vec<u8> {
    fn value(&self) -> Value {
        Value::Bytes(self.clone())
    }
}

impl<T: Param + ?Sized> Param for &T {
    fn value(&self) -> Value {
        T::value(self)
    }
}

impl Column for Vec<u8> {
    fn read(row: &AnyRow, index: usize) -> anyhow::Result<Self> {
        Ok(row.try_get(index)?)
    }
}

/// Shares the row's buffer, since a copy of a large note is much of the cost of opening it.
impl Column for Bytes {
    fn read(row: &AnyRow, index: usize) -> anyhow::Result<Self> {
        struct Blob(AnyValue);
        impl AsRef<[u8]> for Blob {
            fn as_ref(&self) -> &[u8] {
                self.0.decode()
            }
        }
        let value = ValueRef::to_owned(&row.try_get_raw(index)?);
        value.try_decode::<&[u8]>()?;
        Ok(Self::from_owner(Blob(value)))
    }
}

impl<T: Column> Column for Option<T> {
    fn read(row: &AnyRow, index: usize) -> anyhow::Result<Self> {
        if row.try_get_raw(index)?.is_null() { Ok(None) } else { T::read(row, index).map(Some) }
    }
}
