//! The inverted index of search: FTS5 on SQLite, and GIN on PostgreSQL.

use super::{Db, Engine};
use crate::Result;
use crate::db::Query;

impl Db {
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
}

fn join(grams: &[u32], separator: &str) -> String {
    grams.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
}
