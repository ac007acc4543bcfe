//! Listing notes, most recently edited first.

use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::{FolderId, NoteId, SpaceId};
use knotwork_model::notes::{Note, NoteQuery};

use super::access;
use crate::db::{Conn, Query};
use crate::error::{ensure, in_range};
use crate::{Actor, Core, Result, folders, live, spaces};

pub struct Page {
    pub notes: Vec<Note>,
    pub next_cursor: Option<String>,
}

/// A part of the list that one index yields in order.
enum Source {
    Space(SpaceId),
    TopOf(SpaceId),
    Folder(FolderId),
    Shared,
    SharedIn(Option<FolderId>),
}

pub async fn list(core: &Core, actor: &Actor, request: NoteQuery) -> Result<Page> {
    live::derive_overdue(core).await;
    let db = &mut core.db.reader();
    let limit = request.limit.map(|limit| in_range("limit", limit, 1..=1000)).transpose()?;
    let (touched_at, id) =
        request.cursor.as_deref().map_or(Ok((i64::MAX, NoteId::default())), parse_cursor)?;
    // One more than the page holds shows whether another follows.
    let fetched = limit.map_or(i64::MAX, |limit| i64::from(limit) + 1);

    let sources = sources(db, actor, &request).await?;
    // The page's ids lead the joins. As an `IN`, PostgreSQL would join every note and filter last.
    let query = access::select_from(actor, |query| {
        let mut query = query.bind(&touched_at).bind(&id).bind(&fetched).then("(");
        for (index, source) in sources.into_iter().enumerate() {
            query = source.select(query.then(if index == 0 { "" } else { " UNION ALL " }), actor);
        }
        query.then(") listed JOIN notes n ON n.id = listed.id")
    });
    let query = query.then("ORDER BY n.touched_at DESC, n.id DESC LIMIT $4");
    let found = access::read(db, actor, query).await?.into_iter();
    let mut notes: Vec<_> =
        found.map(|found| Note { size_bytes: Some(found.size_bytes), ..found.note }).collect();
    let has_more = notes.len() as i64 == fetched && notes.pop().is_some();
    Ok(Page { next_cursor: notes.last().filter(|_| has_more).map(Note::cursor), notes })
}

async fn sources(db: &mut Conn, actor: &Actor, request: &NoteQuery) -> Result<Vec<Source>> {
    if let Some(id) = request.folder_id {
        ensure(
            request.top_of.is_none(),
            Code::InvalidBody.because("Give folderId or topOf, not both."),
        )?;
        return Ok(vec![match folders::visible(db, actor, id).await?.space {
            Space::Shared => Source::SharedIn(Some(id)),
            _ => Source::Folder(id),
        }]);
    }
    let unknown_space = |_| Code::InvalidBody.because("topOf is personal, shared or a group's id.");
    Ok(match request.top_of.as_deref().map(str::parse).transpose().map_err(unknown_space)? {
        Some(Space::Personal) => vec![Source::TopOf(actor.space())],
        Some(Space::Shared) => vec![Source::SharedIn(None)],
        Some(Space::Group { group_id }) => {
            spaces::rights_at_top(db, actor, Some(group_id)).await?;
            vec![Source::TopOf(group_id.into())]
        }
        None => spaces::of(db, actor)
            .await?
            .into_iter()
            .map(Source::Space)
            .chain([Source::Shared])
            .collect(),
    })
}

impl Source {
    fn select(self, query: Query, actor: &Actor) -> Query {
        const SHARED: &str = "JOIN shares s ON s.note_id = n.id WHERE s.user_id = $1";
        let query = query.then("SELECT id FROM (SELECT n.id FROM notes n ");
        let query = match self {
            Self::Space(space) => query.then("WHERE n.space_id = ").value(&space),
            Self::TopOf(space) => {
                query.then("WHERE n.folder_id IS NULL AND n.space_id = ").value(&space)
            }
            Self::Folder(folder) => query.then("WHERE n.folder_id = ").value(&folder),
            Self::Shared => query.then(SHARED),
            Self::SharedIn(None) => query.then(SHARED).then(" AND s.folder_id IS NULL"),
            Self::SharedIn(Some(folder)) => {
                query.then(SHARED).then(" AND s.folder_id = ").value(&folder)
            }
        };
        query.then(" AND ").then(&actor.reaches_note()).then(
            " AND n.trashed_at IS NULL AND (n.touched_at, n.id) < ($2, $3)
             ORDER BY n.touched_at DESC, n.id DESC LIMIT $4) part",
        )
    }
}

pub fn parse_cursor(cursor: &str) -> Result<(i64, NoteId)> {
    let parts =
        cursor.split_once('_').and_then(|(time, id)| time.parse().ok().zip(id.parse().ok()));
    Ok(parts.ok_or(Code::InvalidBody.because("That cursor did not come from this list."))?)
}
