//! The migrations, and what backups and the planner need to know of the tables.

use anyhow::{Context, bail};
use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::{Db, Engine};
use crate::Result;
use crate::db::Conn;

impl Db {
    pub fn migrations(&self) -> usize {
        self.migrator().iter().count()
    }

    pub async fn migrate_up_to(&self, count: usize) -> anyhow::Result<()> {
        let first =
            Migrator::with_migrations(self.migrator().iter().take(count).cloned().collect());
        match first.run(&self.writers).await {
            // The backup's rows would miss the migrations that have already run.
            Err(MigrateError::VersionMissing(_)) => bail!(
                "there is already a site here, newer than the backup. Restore into a new DATA_DIR, or an empty database"
            ),
            migrated => migrated.context("cannot migrate the database"),
        }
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
             WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))"
        );
        for (table, key) in keys.all::<(String, String)>(tx).await? {
            sql!("ALTER TABLE {table} ALTER CONSTRAINT {key} {timing}").run(tx).await?;
        }
        sql!("SET CONSTRAINTS ALL DEFERRED").run(tx).await.map(drop)
    }

    /// Whether `notice_growth` has anything to do.
    pub fn keeps_plans(&self) -> bool {
        self.engine == Engine::Postgres
    }

    /// Has PostgreSQL measure the tables that have doubled since it last did. By itself it waits up
    /// to a minute, and meanwhile keeps plans that read all of a table because it was small.
    pub async fn notice_growth(&self) -> Result<()> {
        if !self.keeps_plans() {
            return Ok(());
        }
        // The grams take seconds to measure, and their one query has a fixed plan.
        let grown = sql!(
            "SELECT quote_ident(relname) FROM pg_class
             WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
                 AND pg_has_role(relowner, 'USAGE') AND relname <> 'search_grams'
                 AND pg_relation_size(oid) / 8192 > 2 * relpages + 4"
        );
        for table in grown.all::<String>(&mut self.reader()).await? {
            sql!("ANALYZE (SKIP_LOCKED) {table}").run(&mut self.writer()).await?;
        }
        Ok(())
    }

    pub(super) fn migrator(&self) -> Migrator {
        macro_rules! file {
            ($name:literal) => {
                include_str!(concat!("../../../../../migrations/", $name))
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
            ("store", file!("0006_store.sql")),
        ];
        let numbered = (1..).zip(migrations).map(|(version, (name, sql))| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        Migrator::with_migrations(numbered.collect())
    }
}
