//! Narrowing a search to a folder, to a state, and to what a connection reaches.

use knotwork_model::id::NoteId;
use knotwork_model::search::MatchedOn;
use knotwork_model::text;

use super::Within;
use super::candidates::{Candidate, Position, Scan};
use crate::db::Conn;
use crate::notes::access;
use crate::{Actor, Core, Result, folders, trash};

/// A condition on the note `n`, if the search has any.
pub(super) struct Filter(Option<String>);

impl Filter {
    pub async fn new(db: &mut Conn, actor: &Actor, within: Within) -> Result<Self> {
        let mut conditions =
            Vec::from_iter((!actor.reaches_everything()).then(|| actor.reaches_note()));
        if let Some(id) = within.folder {
            folders::known(db, actor, id).await?;
            let (below, person) = (folders::tree::below(id), actor.id());
            conditions.push(format!(
                "(n.folder_id IN {below}
                  OR n.id IN (SELECT note_id FROM shares WHERE user_id = '{person}' AND folder_id IN {below}))"
            ));
        }
        if within.active != within.archived {
            let negation = if within.active { "NOT" } else { "" };
            conditions.push(format!(
                "{negation} EXISTS (SELECT 1 FROM folders WHERE id = n.folder_id AND archived_at IS NOT NULL)"
            ));
        }
        Ok(Self((!conditions.is_empty()).then(|| conditions.join(" AND "))))
    }

    pub async fn keep(
        &self,
        db: &mut Conn,
        mut matches: Vec<(Position, MatchedOn)>,
    ) -> Result<Vec<(Position, MatchedOn)>> {
        if let Some(condition) = self.0.as_ref().filter(|_| !matches.is_empty()) {
            let kept = sql!("SELECT n.id FROM notes n WHERE {condition} AND n.id IN ");
            let kept: Vec<NoteId> =
                kept.list(matches.iter().map(|(position, _)| position.id)).all(db).await?;
            matches.retain(|(position, _)| kept.contains(&position.id));
        }
        Ok(matches)
    }
}

/// The notes in the trash, which the index leaves out.
pub(super) async fn trashed(
    core: &Core,
    scan: &Scan<'_>,
    after: Position,
) -> Result<Vec<Candidate>> {
    let items = trash::list(core, scan.actor).await?.items;
    let notes = access::select(scan.actor).then("n.id IN ").list(items.iter().map(|item| item.id));
    let candidate = |access::Found { note, .. }| {
        let title_key = text::search_key(&note.title);
        let rank = i64::from(scan.terms.iter().all(|term| title_key.contains(term)));
        Candidate {
            position: Position { rank, updated_at: note.updated_at.0, id: note.id },
            title_key,
        }
    };
    let notes = access::read(&mut core.db.reader(), scan.actor, notes).await?;
    Ok(notes.into_iter().map(candidate).filter(|candidate| candidate.position < after).collect())
}
