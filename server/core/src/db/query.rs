//! One query text with its parameters, run on either engine.

use futures::TryStreamExt;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, AnyPool, AssertSqlSafe, Transaction};

use super::{Column, Param};
use crate::{Error, Result};

/// `sql!("… $1 … {FRAGMENT}", value)`. Braces splice in our own SQL; data goes in parameters.
macro_rules! sql {
    ($text:literal $(, $parameter:expr)* $(,)?) => {
        $crate::db::Query::new(format!($text))$(.bind(&$parameter))*
    };
}

/// Reads a struct from the columns that are named like its fields.
macro_rules! from_row {
    ($name:ident { $($field:ident),* $(,)? }) => {
        impl $crate::db::FromRow for $name {
            fn from_row(row: &$crate::db::Row) -> $crate::Result<Self> {
                Ok(Self { $($field: row.get(stringify!($field))?),* })
            }
        }
    };
}

pub(crate) enum Conn {
    Pool(AnyPool),
    /// Rolls back when dropped.
    Transaction(Transaction<'static, Any>),
}

impl Conn {
    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Pool(_) => Ok(()),
            Self::Transaction(transaction) => Ok(transaction.commit().await?),
        }
    }
}

#[must_use]
pub(crate) struct Query {
    text: String,
    arguments: AnyArguments,
    count: usize,
    failure: Option<Error>,
}

impl Query {
    pub fn new(text: String) -> Self {
        Self { text, arguments: AnyArguments::default(), count: 0, failure: None }
    }

    pub fn bind(mut self, parameter: &dyn Param) -> Self {
        self.count += 1;
        if let Err(error) = parameter.value().add_to(&mut self.arguments) {
            self.failure = Some(error);
        }
        self
    }

    /// Continues the text.
    pub fn then(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    /// Continues the text with a new parameter.
    pub fn value(self, parameter: &dyn Param) -> Self {
        let placeholder = format!("${}", self.count + 1);
        self.bind(parameter).then(&placeholder)
    }

    /// Continues the text with a list of parameters in parentheses.
    pub fn list<P: Param>(self, parameters: impl IntoIterator<Item = P>) -> Self {
        let mut query = self.then("(");
        let mut separator = "";
        for parameter in parameters {
            query = query.then(separator).value(&parameter);
            separator = ", ";
        }
        query.then(if separator.is_empty() { "NULL)" } else { ")" })
    }

    /// Continues the text with `VALUES` and one list for each row.
    pub fn values<P: Param>(
        self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = P>>,
    ) -> Self {
        let separators = std::iter::once("VALUES ").chain(std::iter::repeat(", "));
        separators.zip(rows).fold(self, |query, (separator, row)| query.then(separator).list(row))
    }

    /// Returns how many rows it changed.
    pub async fn run(self, conn: &mut Conn) -> Result<u64> {
        let query = self.finish()?;
        let outcome = match conn {
            Conn::Pool(pool) => query.execute(&*pool).await,
            Conn::Transaction(transaction) => query.execute(&mut **transaction).await,
        };
        Ok(outcome?.rows_affected())
    }

    /// Hands over each row as it arrives, since a row takes several times the memory of its values.
    pub async fn each(
        self,
        conn: &mut Conn,
        take: &mut (dyn FnMut(Row) -> Result<()> + Send),
    ) -> Result<()> {
        let query = self.finish()?;
        let mut rows = match conn {
            Conn::Pool(pool) => query.fetch(&*pool),
            Conn::Transaction(transaction) => query.fetch(&mut **transaction),
        };
        while let Some(row) = rows.try_next().await? {
            take(Row(row))?;
        }
        Ok(())
    }

    pub async fn rows(self, conn: &mut Conn) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        let mut take = |row| {
            rows.push(row);
            Ok(())
        };
        self.each(conn, &mut take).await.map(|()| rows)
    }

    pub async fn all<T: FromRow>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(conn, &mut |row| T::from_row(&row).map(|item| all.push(item))).await?;
        Ok(all)
    }

    pub async fn optional<T: FromRow>(self, conn: &mut Conn) -> Result<Option<T>> {
        let mut first = None;
        let mut take = |row| {
            first.get_or_insert(row);
            Ok(())
        };
        self.each(conn, &mut take).await?;
        first.as_ref().map(T::from_row).transpose()
    }

    pub async fn one<T: FromRow>(self, conn: &mut Conn) -> Result<T> {
        Ok(self.optional(conn).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    pub async fn exists(self, conn: &mut Conn) -> Result<bool> {
        Ok(!self.then(" LIMIT 1").rows(conn).await?.is_empty())
    }

    fn finish(self) -> Result<sqlx::query::Query<'static, Any, AnyArguments>> {
        match self.failure {
            Some(error) => Err(error),
            None => Ok(sqlx::query_with(AssertSqlSafe(self.text), self.arguments)),
        }
    }
}

pub(crate) struct Row(AnyRow);

impl Row {
    pub fn get<T: Column>(&self, name: &str) -> Result<T> {
        self.at(sqlx::ColumnIndex::index(&name, &self.0)?)
    }

    fn at<T: Column>(&self, index: usize) -> Result<T> {
        Ok(T::read(&self.0, index)?)
    }
}

pub(crate) trait FromRow: Sized + Send {
    fn from_row(row: &Row) -> Result<Self>;
}

impl<T: Column> FromRow for T {
    fn from_row(row: &Row) -> Result<Self> {
        row.at(0)
    }
}

macro_rules! tuples {
    ($(($($kind:ident $index:literal),*))*) => {$(
        impl<$($kind: Column),*> FromRow for ($($kind,)*) {
            fn from_row(row: &Row) -> Result<Self> {
                Ok(($(row.at($index)?,)*))
            }
        }
    )*};
}

tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }
