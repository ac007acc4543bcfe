//! Storage on SQLite or PostgreSQL. What differs between them is in `engine`.

#[macro_use]
mod query;
mod engine;
#[macro_use]
mod value;

pub(crate) use engine::Db;
pub(crate) use query::{Conn, FromRow, Query, Row};
pub(crate) use value::{Column, Param, Value};
