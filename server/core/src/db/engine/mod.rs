//! All that depends on the engine. This file connects, and begins transactions.

mod grams;
mod schema;
mod sharing;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::AnyPool;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::MigrateError;
use url::Url;

use super::Conn;
use crate::{Locations, Result};

pub(crate) struct Db {
    engine: Engine,
    url: String,
    readers: AnyPool,
    /// On SQLite a single connection, so that writers queue here instead of polling a lock.
    writers: AnyPool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Engine {
    Sqlite,
    Postgres,
}

/// A commit returns only once it is on disk.
const SQLITE_WRITER: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
                             PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16777216";
/// Every commit empties a reader's cache, so a small one does as well.
const SQLITE_READER: &str = "PRAGMA query_only = ON; PRAGMA cache_size = -512";

impl Db {
    pub async fn open(locations: &Locations) -> anyhow::Result<Self> {
        let db = Self::connect(locations).await?;
        match db.migrator().run(&db.writers).await {
            Err(MigrateError::VersionMissing(_)) => {
                bail!(
                    "a newer Knotwork has used this database; run that, or restore an earlier backup"
                )
            }
            migrated => migrated.map(|()| db).context("cannot migrate the database"),
        }
    }

    pub async fn connect(locations: &Locations) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let url = match &locations.database_url {
            Some(url) => url.to_owned(),
            None => sqlite_url(&locations.data_dir.join("knotwork.db"))?,
        };
        Ok(match url.split(':').next() {
            Some("sqlite") => {
                let separator = if url.contains('?') { '&' } else { '?' };
                let url = format!("{url}{separator}mode=rwc");
                let writers = sqlite_pool(&url, 1, SQLITE_WRITER).await?;
                let readers = sqlite_pool(&url, 4, SQLITE_READER).await?;
                Self { engine: Engine::Sqlite, url, readers, writers }
            }
            Some("postgres" | "postgresql") => {
                // Two pools, so that a transaction never waits for a connection that others
                // hold while they wait for its locks.
                let (readers, writers) = (postgres_pool(&url).await?, postgres_pool(&url).await?);
                Self { engine: Engine::Postgres, url, readers, writers }
            }
            _ => bail!("DATABASE_URL must start with sqlite: or postgres://"),
        })
    }

    pub fn reader(&self) -> Conn {
        Conn::Pool(self.readers.clone())
    }

    /// For a write of one statement.
    pub fn writer(&self) -> Conn {
        Conn::Pool(self.writers.clone())
    }

    /// On SQLite this takes the only write lock: do no slow work before the commit, and never
    /// wait for an open note.
    pub async fn begin(&self) -> Result<Conn> {
        let begin = match self.engine {
            Engine::Sqlite => "BEGIN IMMEDIATE",
            Engine::Postgres => "BEGIN",
        };
        Ok(Conn::Transaction(self.writers.begin_with(begin).await?))
    }

    /// Every read in it sees one moment, and no writer waits for it.
    pub async fn snapshot(&self) -> Result<Conn> {
        let begin = match self.engine {
            Engine::Sqlite => "BEGIN",
            Engine::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        Ok(Conn::Transaction(self.readers.begin_with(begin).await?))
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

fn sqlite_url(path: &Path) -> anyhow::Result<String> {
    let file = Url::from_file_path(std::path::absolute(path)?).ok();
    Ok(format!("sqlite://{}", file.context("DATA_DIR is not a usable path")?.path()))
}

async fn sqlite_pool(url: &str, size: u32, pragmas: &'static str) -> anyhow::Result<AnyPool> {
    let options = AnyPoolOptions::new()
        .max_connections(size)
        .test_before_acquire(false)
        .max_lifetime(None)
        .after_connect(move |connection, _| {
            Box::pin(async move { sqlx::raw_sql(pragmas).execute(connection).await.map(drop) })
        });
    options.connect(url).await.context("cannot open the SQLite database")
}

async fn postgres_pool(url: &str) -> anyhow::Result<AnyPool> {
    let options = AnyPoolOptions::new()
        .max_connections(8)
        .acquire_timeout(Duration::from_secs(10))
        .test_before_acquire(false)
        // Every query has an index. Without this, a young table's small size wins a plan that
        // reads all of it, and the plan is kept while the table grows. Long joins are written in
        // their best order, and searching for another takes longer than running them. The default
        // cost of a random read suits spinning disks, and shuns an index that covers a query.
        .after_connect(|connection, _| {
            let settings = sqlx::raw_sql(
                "SET enable_seqscan = off; SET jit = off; SET join_collapse_limit = 3;
                 SET random_page_cost = 1.1",
            );
            Box::pin(async move { settings.execute(connection).await.map(drop) })
        })
        // Only a connection that has sat idle is worth a round trip to check.
        .before_acquire(|connection, state| {
            Box::pin(async move {
                if state.idle_for > Duration::from_secs(1) {
                    sqlx::Connection::ping(connection).await?;
                }
                Ok(true)
            })
        });
    options.connect(url).await.context("cannot connect to PostgreSQL at DATABASE_URL")
}
