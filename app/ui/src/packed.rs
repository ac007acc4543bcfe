//! A value that crosses to the browser as a string, so that its reader can be fetched later.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

#[derive(Clone)]
pub enum Packed<T> {
    Value(T),
    Json(String),
}

impl<T: DeserializeOwned> Packed<T> {
    pub fn unpack(self) -> serde_json::Result<T> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Json(json) => serde_json::from_str(&json),
        }
    }
}

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Value(value) => {
                serde_json::to_string(value).map_err(ser::Error::custom)?.serialize(serializer)
            }
            Self::Json(json) => json.serialize(serializer),
        }
    }
}

impl<'de, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Json)
    }
}
