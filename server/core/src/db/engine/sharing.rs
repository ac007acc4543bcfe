//! Several processes on one database: who may, and how they hear each other and take turns.

use std::fs::{File, TryLockError};

use anyhow::bail;
use sqlx::postgres::PgListener;

use super::{Db, Engine};
use crate::Result;
use crate::db::Conn;

/// Any role may listen on a channel whose name it knows, so only readers of the site can work it out.
const CHANNEL: &str = "(SELECT 'knotwork_' || md5(current_schema() || secret_check) FROM site)";

impl Db {
    /// Whether several servers can use it, with `notify` and `listen`.
    pub fn is_shareable(&self) -> bool {
        self.engine == Engine::Postgres
    }

    /// Keeps other servers off a database that cannot be shared, until the file is dropped.
    pub async fn claim(&self) -> anyhow::Result<Option<File>> {
        if self.is_shareable() {
            return Ok(None);
        }
        let main = sql!("SELECT file FROM pragma_database_list WHERE name = 'main'");
        let path: String = main.one(&mut self.reader()).await?;
        // Not the database itself: closing any handle on that would drop SQLite's own locks.
        let lock = File::create(format!("{path}-server"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another Knotwork server is using {path}; stop it, or use PostgreSQL to run several"
            ),
            locked => Ok(locked.map(|()| Some(lock))?),
        }
    }

    /// The payloads arrive together and in order, or not at all. They must differ from each other,
    /// and hold no tab.
    pub async fn notify(&self, payloads: &[String]) -> Result<()> {
        let all = sql!(
            "SELECT COUNT(pg_notify({CHANNEL}, payload)) FROM unnest(string_to_array($1, chr(9))) AS payload",
            payloads.join("\t"),
        );
        all.run(&mut self.reader()).await.map(drop)
    }

    pub async fn listen(&self) -> Result<PgListener> {
        let channel: String = sql!("SELECT {CHANNEL}").one(&mut self.reader()).await?;
        let mut listener = PgListener::connect(&self.url).await?;
        listener.listen(&channel).await?;
        Ok(listener)
    }

    /// Runs `work`, unless another server is running work of this name.
    pub async fn alone(&self, name: &str, work: impl Future<Output = ()>) -> Result<()> {
        if !self.is_shareable() {
            work.await;
            return Ok(());
        }
        let mut tx = Conn::Transaction(self.readers.begin().await?);
        let lock = sql!(
            "SELECT 1 WHERE pg_try_advisory_xact_lock(hashtext(current_schema() || $1))",
            name
        );
        if lock.exists(&mut tx).await? {
            work.await;
        }
        tx.commit().await
    }
}
