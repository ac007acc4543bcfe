//! Connecting, migrating, locking and the search index: the parts that depend on the engine.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::postgres::PgListener;
use sqlx::{AnyPool, SqlSafeStr};
use url::Url;

use super::{Conn, Query};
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
const SQLITE_READER: &str = "PRAGMA query_only = ON";
/// Any role may listen on a channel whose name it knows, so only readers of the site can work it out.
const CHANNEL: &str = "(SELECT 'knotwork_' || md5(current_schema() || secret_check) FROM site)";

impl Db {
    pub async fn open(locations: &Locations) -> anyhow::Result<Self> {
        let db = Self::connect(locations).await?;
        db.migrator().run(&db.writers).await.context("cannot migrate the database")?;
        Ok(db)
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

    pub async fn listen(&self) -> Result<PgListener> {
        let channel: String = sql!("SELECT {CHANNEL}").one(&mut self.reader()).await?;
        let mut listener = PgListener::connect(&self.url).await?;
        listener.listen(&channel).await?;
        Ok(listener)
    }

    pub fn migrations(&self) -> usize {
        self.migrator().iter().count()
    }

    pub async fn migrate_up_to(&self, count: usize) -> anyhow::Result<()> {
        let mut first =
            Migrator::with_migrations(self.migrator().iter().take(count).cloned().collect());
        first
            .set_ignore_missing(true)
            .run(&self.writers)
            .await
            .context("cannot migrate the database")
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

    /// The tables that are the same on both engines.
    pub async fn tables(&self, conn: &mut Conn) -> Result<Vec<String>> {
        let all = match self.engine {
            Engine::Sqlite => sql!("SELECT name FROM sqlite_schema WHERE type = 'table'"),
            Engine::Postgres => sql!(
                "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
            ),
        };
        let mut names: Vec<String> = all.all(conn).await?;
        names.retain(|name| {
            !["_sqlx_", "sqlite_", "search_"].iter().any(|prefix| name.starts_with(prefix))
        });
        Ok(names)
    }

    /// While deferred, rows can be inserted in any order. Turn it off again before the commit.
    pub async fn defer_references(&self, tx: &mut Conn, is_deferred: bool) -> Result<()> {
        if self.engine == Engine::Sqlite {
            // The commit checks them and turns this off, whereas turning it off would skip the check.
            return sql!("PRAGMA defer_foreign_keys = ON").run(tx).await.map(drop);
        }
        sql!("SET CONSTRAINTS ALL IMMEDIATE").run(tx).await?;
        let timing = if is_deferred { "DEFERRABLE" } else { "NOT DEFERRABLE" };
        let keys = sql!(
            "SELECT CAST(CAST(conrelid AS regclass) AS TEXT), quote_ident(conname) FROM pg_constraint
             WHERE contype = 'f' AND connamespace = to_regnamespace(current_schema())"
        );
        for (table, key) in keys.all::<(String, String)>(tx).await? {
            sql!("ALTER TABLE {table} ALTER CONSTRAINT {key} {timing}").run(tx).await?;
        }
        sql!("SET CONSTRAINTS ALL DEFERRED").run(tx).await.map(drop)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }

    /// Replaces the grams of a search entry.
    pub fn store_grams(&self, entry: i64, grams: &[u32]) -> Query {
        match self.engine {
            Engine::Sqlite => sql!(
                "INSERT OR REPLACE INTO search_grams (rowid, grams) VALUES ($1, $2)",
                entry,
                join(grams, " "),
            ),
            Engine::Postgres => sql!(
                "INSERT INTO search_grams (id, grams) VALUES ($1, CAST($2 AS INTEGER[]))
                 ON CONFLICT (id) DO UPDATE SET grams = excluded.grams",
                entry,
                format!("{{{}}}", join(grams, ",")),
            ),
        }
    }

    /// Continues a query with a selection of the search entries that have all these grams.
    pub fn entries_with(&self, query: Query, grams: &[u32]) -> Query {
        match self.engine {
            Engine::Sqlite => query
                .then("SELECT rowid FROM search_grams WHERE search_grams MATCH ")
                .value(&join(grams, " ")),
            // The offset keeps the planner from testing each note's grams instead of the index.
            Engine::Postgres => query
                .then("SELECT id FROM search_grams WHERE grams @> CAST(")
                .value(&format!("{{{}}}", join(grams, ",")))
                .then(" AS INTEGER[]) OFFSET 0"),
        }
    }

    /// Call after storing many grams.
    pub async fn tidy_grams(&self) -> Result<()> {
        if self.engine == Engine::Postgres {
            // Every search reads the whole list of recent entries until it is merged.
            let merge = sql!("SELECT gin_clean_pending_list('search_grams_by_gram')");
            merge.run(&mut self.writer()).await?;
        }
        Ok(())
    }

    fn migrator(&self) -> Migrator {
        macro_rules! file {
            ($name:literal) => {
                include_str!(concat!("../../../../migrations/", $name))
            };
        }
        let search = match self.engine {
            Engine::Sqlite => file!("sqlite/0002_search.sql"),
            Engine::Postgres => file!("postgres/0002_search.sql"),
        };
        let migrations = [
            ("schema", file!("0001_schema.sql")),
            ("search", search),
            ("accounts", file!("0003_accounts.sql")),
            ("assistants", file!("0004_assistants.sql")),
            ("imports", file!("0005_imports.sql")),
        ];
        let numbered = (1..).zip(migrations).map(|(version, (name, sql))| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        Migrator::with_migrations(numbered.collect())
    }
}

fn join(grams: &[u32], separator: &str) -> String {
    grams.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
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
