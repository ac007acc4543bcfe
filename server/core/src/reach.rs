//! Which places a connection reaches, as SQL. What it does not reach does not exist for it.
//!
//! Ids are written into the text, which is safe because each is a parsed UUID.

use knotwork_model::grants::Grant;
use knotwork_model::id::{PlaceId, SpaceId};

use crate::Actor;

const ALWAYS: &str = "1 = 1";

impl Actor {
    pub(crate) fn reaches_everything(&self) -> bool {
        self.limited().is_none()
    }

    pub(crate) fn reaches_top_of(&self, space: SpaceId) -> bool {
        self.grant().is_none_or(|grant| grant.reaches_top_of(space.into()))
    }

    /// A condition on the folder whose id is the expression `id`.
    pub(crate) fn reaches_folder(&self, id: &str) -> String {
        self.limited().map_or(ALWAYS.into(), |grant| format!("{id} IN {}", self.folders(grant)))
    }

    /// A condition on the note `n`. One that was shared with the person is where they filed it.
    pub(crate) fn reaches_note(&self) -> String {
        let Some(grant) = self.limited() else { return ALWAYS.into() };
        let (person, folders) = (self.id(), self.folders(grant));
        let unfiled = if grant.places.is_none() { "OR folder_id IS NULL" } else { "" };
        format!(
            "(n.folder_id IN {folders} OR n.folder_id IS NULL AND {}
              OR n.id IN (SELECT note_id FROM shares WHERE user_id = '{person}'
                  AND (folder_id IN {folders} {unfiled})))",
            self.tops(grant, "n.space_id"),
        )
    }

    /// A condition on the note `n`: nobody else sees it, or the grant names its shared place.
    pub(crate) fn writes_in_note(&self) -> String {
        let Some(places) = self.grant().and_then(|grant| grant.shared_places.as_deref()) else {
            return ALWAYS.into();
        };
        let (person, places) = (self.id(), list(places));
        format!(
            "(n.id IN {places} OR n.space_id IN {places} OR n.space_id = '{person}'
              AND n.public_token IS NULL AND NOT EXISTS (SELECT 1 FROM shares WHERE note_id = n.id))"
        )
    }

    fn limited(&self) -> Option<&Grant> {
        self.grant().filter(|grant| !grant.reaches_everything())
    }

    /// Deleted folders included. The nearest place or exclusion above a folder decides.
    fn folders(&self, grant: &Grant) -> String {
        let (places, exclude) =
            (list(grant.places.as_deref().unwrap_or_default()), list(&grant.exclude));
        format!(
            "(WITH RECURSIVE reached (id) AS (
                 SELECT id FROM folders WHERE id NOT IN {exclude}
                     AND (parent_id IS NULL AND {} OR id IN {places} AND space_id IN {})
                 UNION SELECT below.id FROM reached JOIN folders below ON below.parent_id = reached.id
                     WHERE below.id NOT IN {exclude})
             SELECT id FROM reached)",
            self.tops(grant, "space_id"),
            self.spaces(),
        )
    }

    fn tops(&self, grant: &Grant, space: &str) -> String {
        let chosen = grant
            .places
            .as_deref()
            .map_or(ALWAYS.into(), |ids| format!("{space} IN {}", list(ids)));
        format!(
            "({space} IN {} AND {space} NOT IN {} AND {chosen})",
            self.spaces(),
            list(&grant.exclude)
        )
    }

    fn spaces(&self) -> String {
        let person = self.id();
        format!(
            "(SELECT group_id FROM members WHERE user_id = '{person}' UNION ALL SELECT '{person}')"
        )
    }
}

/// The empty text keeps an empty list valid.
fn list(ids: &[PlaceId]) -> String {
    format!("(''{})", ids.iter().map(|id| format!(", '{id}'")).collect::<String>())
}
