//! Versions in storage, and which of them a note's text is based on.

use knotwork_markdown as markdown;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, VersionId};
use knotwork_model::versions::*;

use crate::db::{Conn, Query, Row};
use crate::{Core, Result};

/// Where a note's history stands.
pub(super) struct Head {
    note: NoteId,
    pub base: Option<Base>,
    next_seq: u32,
    newest_seq: Option<u32>,
    pub auto_enabled: bool,
}

pub(super) struct Base {
    pub id: VersionId,
    pub seq: u32,
    name: Option<String>,
    fingerprint: String,
}

from_row!(Base { id, seq, name, fingerprint });

impl Head {
    pub async fn read(conn: &mut Conn, note: NoteId) -> Result<Self> {
        let head = sql!(
            "SELECT d.base_id, d.next_version, (SELECT MAX(seq) FROM versions WHERE note_id = $1),
                 s.auto_versions * site.auto_versions_enabled
             FROM documents d JOIN notes n ON n.id = d.note_id JOIN spaces s ON s.id = n.space_id
             CROSS JOIN site WHERE d.note_id = $1",
            note,
        );
        let (base_id, next_seq, newest_seq, auto_enabled): (Option<VersionId>, _, _, _) =
            head.optional(conn).await?.ok_or(Code::NotFound)?;
        let base = sql!("SELECT id, seq, name, fingerprint FROM versions WHERE id = $1", base_id)
            .optional(conn)
            .await?;
        Ok(Self { note, base, next_seq, newest_seq, auto_enabled })
    }

    /// Holds the note's history still until the transaction ends.
    pub async fn lock(tx: &mut Conn, note: NoteId) -> Result<Self> {
        sql!("UPDATE documents SET next_version = next_version WHERE note_id = $1", note)
            .run(tx)
            .await?;
        Self::read(tx, note).await
    }

    /// Whether the text with this fingerprint is something that no version stands for.
    pub fn is_dirty(&self, fingerprint: &str) -> bool {
        match &self.base {
            Some(base) => base.fingerprint != fingerprint,
            None => markdown::fingerprint("") != fingerprint,
        }
    }

    pub fn describe(self, fingerprint: &str) -> CurrentVersion {
        CurrentVersion {
            dirty: self.is_dirty(fingerprint),
            base_seq: self.base.as_ref().map(|base| base.seq),
            base: self.base.map(|base| VersionBase {
                id: base.id,
                name: base.name,
                deleted: false,
            }),
            next_seq: self.next_seq,
            auto_enabled: self.auto_enabled,
        }
    }

    /// Adds a version, credited to everyone who has edited since the last, and bases the note on it.
    pub async fn append(
        &self,
        core: &Core,
        tx: &mut Conn,
        kind: VersionKind,
        text: &str,
    ) -> Result<VersionId> {
        let id: VersionId = core.new_id();
        let branched_from = self.base.as_ref().filter(|base| Some(base.seq) != self.newest_seq);
        let insert = sql!(
            "INSERT INTO versions (id, note_id, seq, kind, base_id, base_seq, created_at, fingerprint, markdown)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            id,
            self.note,
            self.next_seq,
            kind,
            branched_from.map(|base| base.id),
            branched_from.map(|base| base.seq),
            core.now(),
            markdown::fingerprint(text),
            text,
        );
        insert.run(tx).await?;
        let editors = sql!(
            "INSERT INTO version_editors (version_id, user_id, agent_label)
             SELECT $1, user_id, agent_label FROM unversioned_edits WHERE note_id = $2",
            id,
            self.note,
        );
        editors.run(tx).await?;
        sql!(
            "UPDATE documents SET base_id = $2, next_version = next_version + 1 WHERE note_id = $1",
            self.note,
            id
        )
        .run(tx)
        .await?;
        super::automatic::thin(core, tx, self.note).await.map(|()| id)
    }

    /// Call when the note's text is that of its base.
    pub async fn mark_clean(&self, tx: &mut Conn) -> Result<()> {
        sql!("DELETE FROM unversioned_edits WHERE note_id = $1", self.note).run(tx).await.map(drop)
    }
}

/// The start of a query for `read`. Continue it with conditions on `v`.
pub(super) fn select(note: NoteId) -> Query {
    sql!(
        "SELECT v.id, v.seq, v.kind, v.name, v.base_id, v.base_seq, v.created_at, base.id AS living_base,
             base.name AS base_name
         FROM versions v LEFT JOIN versions base ON base.id = v.base_id WHERE v.note_id = $1",
        note,
    )
}

pub(super) async fn read(conn: &mut Conn, query: Query) -> Result<Vec<Version>> {
    let mut versions = query.rows(conn).await?.iter().map(version).collect::<Result<Vec<_>>>()?;
    let editors = sql!(
        "SELECT e.version_id, COALESCE(u.handle, ''), NULLIF(e.agent_label, '') FROM version_editors e
         LEFT JOIN users u ON u.id = e.user_id WHERE e.version_id IN "
    );
    let mut editors: Vec<(VersionId, String, Option<String>)> =
        editors.list(versions.iter().map(|version| version.id)).all(conn).await?;
    editors.sort();
    for version in &mut versions {
        let own = editors.extract_if(.., |(id, ..)| *id == version.id);
        version.editors =
            own.map(|(_, handle, agent_label)| VersionEditor { handle, agent_label }).collect();
    }
    Ok(versions)
}

fn version(row: &Row) -> Result<Version> {
    let (name, deleted) =
        (row.get("base_name")?, row.get::<Option<VersionId>>("living_base")?.is_none());
    Ok(Version {
        id: row.get("id")?,
        seq: row.get("seq")?,
        kind: row.get("kind")?,
        name: row.get("name")?,
        editors: Vec::new(),
        base_seq: row.get("base_seq")?,
        base: row.get::<Option<_>>("base_id")?.map(|id| VersionBase { id, name, deleted }),
        created_at: row.get("created_at")?,
    })
}
