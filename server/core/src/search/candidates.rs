//! The notes that could match a search, in the order of its results.

use knotwork_model::id::{NoteId, SpaceId};

use super::index;
use crate::db::{Conn, Query};
use crate::{Actor, Core, Result};

/// Results are ordered by this, descending.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    /// 3 for an exact title, 2 for its start, 1 for any other title match, 0 for none.
    pub rank: i64,
    pub updated_at: i64,
    pub id: NoteId,
}

pub(super) struct Candidate {
    pub position: Position,
    pub title_key: String,
}

pub(super) struct Scan<'a> {
    pub core: &'a Core,
    pub actor: &'a Actor,
    pub spaces: Vec<SpaceId>,
    /// The whole query, and the parts of it that must each occur, as search keys.
    pub phrase: &'a str,
    pub terms: &'a [String],
}

const COLUMNS: &str = "n.updated_at, n.id, n.search_key";

impl Scan<'_> {
    /// Notes whose title has every term.
    pub async fn by_title(
        &self,
        db: &mut Conn,
        after: Position,
        limit: usize,
    ) -> Result<Vec<Candidate>> {
        let start = format!("{}%", escape(self.phrase));
        let query = self.begin(after, limit).bind(&self.phrase).bind(&start).bind(&after.rank).then(
            "SELECT * FROM (SELECT CAST(CASE WHEN search_key = $5 THEN 3 WHEN search_key LIKE $6 ESCAPE '\\' THEN 2
                 ELSE 1 END AS BIGINT) AS place, updated_at, id, search_key FROM (",
        );
        let query = self.union(query, |query| self.has_terms(query.then(" AND ")));
        read(db, query.then(") titled) ranked WHERE (place, updated_at, id) < ($7, $2, $3) ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT $4")).await
    }

    /// The other notes, newest first. A common word fills a page from the first few.
    pub async fn by_recency(
        &self,
        db: &mut Conn,
        after: Position,
        limit: usize,
    ) -> Result<Vec<Candidate>> {
        let query = self
            .begin(after, limit)
            .then("SELECT CAST(0 AS BIGINT), updated_at, id, search_key FROM (");
        let query = self.union(query, |query| self.newest_of_the_rest(query));
        read(db, query.then(") recent ORDER BY 2 DESC, 3 DESC LIMIT $4")).await
    }

    /// The same, less those that the index rules out.
    pub async fn by_index(
        &self,
        db: &mut Conn,
        after: Position,
        limit: usize,
    ) -> Result<Vec<Candidate>> {
        let grams = index::grams_of_query(self.terms);
        if grams.is_empty() {
            return self.by_recency(db, after, limit).await;
        }
        let query = self.begin(after, limit).then(
            "WITH possible AS MATERIALIZED (SELECT note_id FROM search_entries WHERE changes > 0
             UNION ALL SELECT note_id FROM search_entries WHERE changes = 0 AND id IN (",
        );
        // The outer join fixes the order in which both planners read the two tables.
        let query = self.core.db.entries_with(query, &grams).then(&format!(
            ")), found AS MATERIALIZED (SELECT {COLUMNS}, n.space_id, n.trashed_at
                 FROM possible LEFT JOIN notes n ON n.id = possible.note_id)
             SELECT CAST(0 AS BIGINT), {COLUMNS} FROM found n WHERE n.trashed_at IS NULL
             AND (n.id IN (SELECT note_id FROM shares WHERE user_id = $1) OR n.space_id IN "
        ));
        read(db, self.newest_of_the_rest(query.list(&self.spaces).then(")"))).await
    }

    fn begin(&self, after: Position, limit: usize) -> Query {
        sql!("", self.actor.id(), after.updated_at, after.id, limit)
    }

    /// One selection for each space and one for shared notes, so that each has an index.
    fn union(&self, mut query: Query, refine: impl Fn(Query) -> Query) -> Query {
        let select =
            format!("SELECT * FROM (SELECT {COLUMNS} FROM notes n WHERE n.trashed_at IS NULL AND ");
        for space in &self.spaces {
            query = refine(query.then(&select).then("n.space_id = ").value(space))
                .then(") part UNION ALL ");
        }
        refine(query.then(&select).then("n.id IN (SELECT note_id FROM shares WHERE user_id = $1)"))
            .then(") part")
    }

    fn newest_of_the_rest(&self, query: Query) -> Query {
        self.has_terms(query.then(" AND (n.updated_at, n.id) < ($2, $3) AND NOT "))
            .then(" ORDER BY n.updated_at DESC, n.id DESC LIMIT $4")
    }

    fn has_terms(&self, query: Query) -> Query {
        self.terms
            .iter()
            .fold(query.then("(1 = 1"), |query, term| contains(query.then(" AND n."), term))
            .then(")")
    }
}

/// Continues a query with the test that the column `search_key` holds `term` literally.
pub(super) fn contains(query: Query, term: &str) -> Query {
    query.then("search_key LIKE ").value(&format!("%{}%", escape(term))).then(" ESCAPE '\\'")
}

fn escape(term: &str) -> String {
    term.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_")
}

async fn read(db: &mut Conn, query: Query) -> Result<Vec<Candidate>> {
    let candidate = |(rank, updated_at, id, title_key)| Candidate {
        position: Position { rank, updated_at, id },
        title_key,
    };
    Ok(query.all(db).await?.into_iter().map(candidate).collect())
}
