//! Finding notes by title and text.

mod candidates;
mod filter;
mod index;
pub(crate) mod sections;
mod snippet;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use candidates::{Candidate, Position, Scan, contains};
use filter::Filter;
pub use index::index_quiet_notes;
pub(crate) use index::note_changed;
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::search::*;
use knotwork_model::text;

use crate::db::Conn;
use crate::error::{ensure, in_range};
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result, live, spaces};

/// How many of the newest notes are read before the index is asked.
const PROBE: usize = 48;
/// How many notes' text is checked at a time.
const CHECK: usize = 32;

/// Which notes a search looks at.
#[derive(Debug, Clone, Copy)]
pub struct Within {
    /// That folder or thread, and all below it.
    pub folder: Option<FolderId>,
    pub active: bool,
    /// Notes in archived threads.
    pub archived: bool,
    pub trashed: bool,
}

impl Default for Within {
    fn default() -> Self {
        Self { folder: None, active: true, archived: true, trashed: false }
    }
}

pub async fn search(core: &Core, actor: &Actor, query: SearchQuery) -> Result<SearchResults> {
    let trimmed = SearchQuery { q: query.q.trim().to_owned(), ..query };
    search_within(core, actor, trimmed, Within::default()).await
}

pub async fn search_within(
    core: &Core,
    actor: &Actor,
    query: SearchQuery,
    within: Within,
) -> Result<SearchResults> {
    let typed = query.q.as_str();
    let is_valid = (1..=200).contains(&typed.encode_utf16().count()) && !typed.contains('\0');
    ensure(is_valid, Code::InvalidBody.because("q needs 1 to 200 characters, with no NUL."))?;
    let limit = in_range("limit", query.limit.unwrap_or(20), 1..=50)? as usize;
    let (scope, mode) =
        (query.r#match.unwrap_or(SearchScope::All), query.mode.unwrap_or(SearchMode::Phrase));
    let purpose = format!("search {scope:?} {mode:?} {within:?} {typed}");
    let start = start(core, &purpose, query.cursor.as_deref())?;
    core.spend(Budget::Search, actor.id())?;

    let phrase = text::search_key(typed);
    let terms: Vec<String> = match mode {
        SearchMode::Phrase => vec![phrase.clone()],
        SearchMode::Words => phrase.split_whitespace().map(str::to_owned).collect(),
    };
    if phrase.trim().is_empty() {
        return Ok(SearchResults { hits: Vec::new(), next_cursor: None });
    }
    live::derive_overdue(core).await;
    let db = &mut core.db.reader();
    let scan =
        Scan { core, actor, spaces: spaces::of(db, actor).await?, phrase: &phrase, terms: &terms };
    let filter = Filter::new(db, actor, within).await?;
    let mut found = Vec::new();
    if within.active || within.archived {
        found = find(db, &scan, &filter, scope, start, limit + 1).await?;
    }
    if within.trashed {
        for candidates in filter::trashed(core, &scan, start).await?.chunks(CHECK) {
            let matches = check(db, &terms, scope, candidates).await?;
            found.extend(filter.keep(db, matches).await?);
        }
        found.sort_unstable_by_key(|(position, _)| Reverse(*position));
    }
    let has_more = found.len() > limit;
    found.truncate(limit);
    let next_cursor =
        found.last().filter(|_| has_more).map(|(Position { rank, updated_at, id }, _)| {
            core.secret.seal(&purpose, &format!("{rank}_{updated_at}_{id}"))
        });
    Ok(SearchResults { hits: describe(db, actor, &terms, found).await?, next_cursor })
}

fn start(core: &Core, purpose: &str, cursor: Option<&str>) -> Result<Position> {
    let read = |cursor| {
        let mut parts = core.secret.open(purpose, cursor)?.split('_');
        Some(Position {
            rank: parts.next()?.parse().ok()?,
            updated_at: parts.next()?.parse().ok()?,
            id: parts.next()?.parse().ok()?,
        })
    };
    let foreign = Code::InvalidBody.because("That cursor did not come from this search.");
    Ok(cursor.map_or(Some(top_of(3)), read).ok_or(foreign)?)
}

fn top_of(rank: i64) -> Position {
    Position { rank, updated_at: i64::MAX, id: NoteId::default() }
}

/// At least `wanted` matches after `after`, if there are that many.
async fn find(
    db: &mut Conn,
    scan: &Scan<'_>,
    filter: &Filter,
    scope: SearchScope,
    mut after: Position,
    wanted: usize,
) -> Result<Vec<(Position, MatchedOn)>> {
    let (mut found, mut batch_size, mut has_probed) = (Vec::new(), 256, false);
    loop {
        let (limit, batch) = match after.rank {
            1.. => (batch_size, scan.by_title(db, after, batch_size).await?),
            _ if !std::mem::replace(&mut has_probed, true) => {
                (PROBE, scan.by_recency(db, after, PROBE).await?)
            }
            _ => (batch_size, scan.by_index(db, after, batch_size).await?),
        };
        for candidates in batch.chunks(CHECK) {
            let matches = check(db, scan.terms, scope, candidates).await?;
            found.extend(filter.keep(db, matches).await?);
            if found.len() >= wanted {
                return Ok(found);
            }
        }
        match batch.last().filter(|_| batch.len() == limit) {
            Some(last) => after = last.position,
            None if after.rank > 0 => after = top_of(0),
            None => return Ok(found),
        }
        batch_size = if limit == batch_size && batch.len() == limit {
            (batch_size * 4).min(16_384)
        } else {
            batch_size
        };
    }
}

/// Reads the candidates' text, and keeps those that match.
async fn check(
    db: &mut Conn,
    terms: &[String],
    scope: SearchScope,
    candidates: &[Candidate],
) -> Result<Vec<(Position, MatchedOn)>> {
    let mut in_body: Vec<HashSet<NoteId>> = Vec::new();
    for term in terms {
        let notes = sql!("SELECT DISTINCT note_id FROM sections WHERE note_id IN ");
        let notes =
            notes.list(candidates.iter().map(|candidate| candidate.position.id)).then(" AND ");
        in_body.push(contains(notes, term).all(db).await?.into_iter().collect());
    }
    let judge = |Candidate { position, title_key }: &Candidate| {
        let body_has_all = in_body.iter().all(|notes| notes.contains(&position.id));
        let has_all = terms
            .iter()
            .zip(&in_body)
            .all(|(term, notes)| notes.contains(&position.id) || title_key.contains(term));
        let matched_on = match (position.rank > 0, body_has_all) {
            (true, true) => MatchedOn::Both,
            (true, false) => MatchedOn::Title,
            (false, _) => MatchedOn::Body,
        };
        (body_has_all || has_all && scope == SearchScope::All).then_some((*position, matched_on))
    };
    Ok(candidates.iter().filter_map(judge).collect())
}

async fn describe(
    db: &mut Conn,
    actor: &Actor,
    terms: &[String],
    found: Vec<(Position, MatchedOn)>,
) -> Result<Vec<Hit>> {
    let ids = || found.iter().map(|(position, _)| position.id);
    let mut notes =
        access::read(db, actor, access::select(actor).then("n.id IN ").list(ids())).await?;
    notes.retain(|found| !found.is_trashed || found.own.restore());
    let mut notes: HashMap<_, _> =
        notes.into_iter().map(|found| (found.note.id, found.note)).collect();

    let sections = sql!(
        "SELECT s.* FROM (SELECT note_id, section_id, ROW_NUMBER() OVER (PARTITION BY note_id ORDER BY position) AS nth
         FROM sections WHERE note_id IN "
    );
    let sections = sections.list(ids()).then(" AND (1 = 0");
    let sections = terms.iter().fold(sections, |query, term| contains(query.then(" OR "), term));
    let sections = sections.then(
        ")) hit JOIN sections s USING (note_id, section_id) WHERE hit.nth <= 3 ORDER BY hit.nth",
    );
    let mut matches: HashMap<NoteId, Vec<SectionMatch>> = HashMap::new();
    for row in sections.rows(db).await? {
        let key: String = row.get("search_key")?;
        let first = terms.iter().filter_map(|term| key.find(term)).min().unwrap_or(0);
        let snippet = snippet::around(&row.get::<String>("body")?, first);
        let section = SectionMatch {
            section_id: row.get("section_id")?,
            heading: row.get("heading")?,
            snippet,
        };
        matches.entry(row.get("note_id")?).or_default().push(section);
    }
    let hit = |(Position { id, .. }, matched_on)| {
        let matches =
            matches.remove(&id).filter(|_| matched_on != MatchedOn::Title).unwrap_or_default();
        Some(Hit { note: notes.remove(&id)?, matched_on, matches })
    };
    Ok(found.into_iter().filter_map(hit).collect())
}
