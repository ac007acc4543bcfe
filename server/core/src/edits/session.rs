//! One write to a note: its text held still, then the change and its history in one commit.

use std::sync::Arc;

use knotwork_markdown::Splice;
use knotwork_model::edits::{EditOp, Edited};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::{EditId, NoteId};

use super::history::{self, Row};
use super::place::Place;
use crate::activity::{self, Deed};
use crate::error::ensure;
use crate::live::{self, View, Writer};
use crate::notes::{access, content, links};
use crate::versions::automatic;
use crate::{Actor, Core, Error, Result, attachments};

pub(super) struct Session<'a> {
    core: &'a Core,
    actor: &'a Actor,
    note: NoteId,
    writer: Writer,
    pub before: Arc<View>,
}

/// A change at one place, which gets one row in the history.
pub(super) struct Part {
    pub op: EditOp,
    pub section: Option<String>,
    pub splice: Splice,
    pub revert_of: Option<EditId>,
}

/// A downloaded copy that the write uses up, and the fingerprint of the text that was sent.
pub(super) struct Sent<'a> {
    pub base: &'a str,
    pub fingerprint: String,
}

pub(super) struct Written {
    pub edits: Vec<EditId>,
    pub unbound_wikilinks: usize,
    after: Arc<View>,
    /// Where the new text begins.
    cursor: usize,
}

impl<'a> Session<'a> {
    pub async fn open(core: &'a Core, actor: &'a Actor, note: NoteId) -> Result<Self> {
        let mut writer = Writer::open(core, note).await?;
        Ok(Self { core, actor, note, before: writer.read(), writer })
    }

    /// Lets the note go, and refuses with the note as it is.
    pub async fn refuse_with_current(self, code: Code) -> Error {
        let Self { core, actor, note, writer, before } = self;
        drop(writer);
        let current = async {
            let last_edited =
                access::readable(&mut core.db.reader(), actor, note).await?.note.last_edited;
            core.compute(before.text.len(), move || content::whole(&before, last_edited)).await
        };
        current.await.map_or_else(
            |error| error,
            |now| Refusal { current: Some(Box::new(now)), ..code.into() }.into(),
        )
    }

    /// `parts` are ascending and apart.
    pub async fn commit(mut self, parts: Vec<Part>, sent: Option<Sent<'_>>) -> Result<Written> {
        let (core, actor, note, before) = (self.core, self.actor, self.note, &self.before.text);
        self.writer
            .stage_parts(actor, parts.iter().map(|part| part.splice.clone()).collect())
            .await?;
        let after = self.writer.read();
        let added =
            parts.iter().map(|part| part.splice.insert.as_str()).collect::<Vec<_>>().join("\n\n");
        let is_visible = |part: &&Part| {
            !matches!(part.op, EditOp::ReplaceAll | EditOp::DeleteSection | EditOp::Revert)
        };
        let cursor = parts.first().filter(is_visible).map_or(0, |Part { splice, .. }| {
            splice.range.start + splice.insert.len() - splice.insert.trim_start_matches('\n').len()
        });

        let (mut rows, mut removed, mut inserted) = (Vec::new(), 0, 0);
        for Part { op, section, splice, revert_of } in parts {
            let start = splice.range.start + inserted - removed;
            let place = Place::of(&after, after.fingerprint(), start..start + splice.insert.len());
            (removed, inserted) = (removed + splice.range.len(), inserted + splice.insert.len());
            let (text_before, text_after) = (before[splice.range].to_owned(), splice.insert);
            rows.push(Row {
                id: core.new_id(),
                op,
                section_id: section,
                text_before,
                text_after,
                place,
                revert_of,
            });
        }

        let mut tx = core.db.begin().await?;
        let space = access::lock(&mut tx, actor, note, |may| may.edit).await?.space;
        if let Some(Sent { base, fingerprint }) = &sent {
            let used = sql!(
                "UPDATE copies SET sent = $2 WHERE base = $1 AND COALESCE(sent, $2) = $2",
                base,
                fingerprint
            );
            ensure(used.run(&mut tx).await? > 0, Code::Conflict)?;
        }
        history::insert(core, &mut tx, actor, note, &rows, sent.map(|sent| sent.base)).await?;
        if before.len() >= automatic::MIN_RESCUED_BYTES && after.text.len() < before.len() / 2 {
            automatic::rescue(core, &mut tx, note, before).await?;
        }
        links::bind_within_reach(&mut tx, actor, note, &added).await?;
        attachments::adopt_held(&mut tx, actor, note, space, &added).await?;
        self.writer.store(&mut tx).await?;
        let unbound_wikilinks = links::count_unbound(&mut tx, actor, note, &added).await?;
        let edits: Vec<_> = rows.iter().map(|row| row.id).collect();
        activity::record(core, &mut tx, actor, Deed::Edited { note, edits: edits.clone() }).await?;
        self.writer.commit(tx).await?;
        live::show_assistant(core, actor, note, after.id_at(cursor)).await;
        Ok(Written { edits, unbound_wikilinks, after, cursor })
    }
}

impl Written {
    pub async fn describe(self, core: &Core) -> Result<Edited> {
        let bytes = self.after.text.len();
        let Self { edits, unbound_wikilinks, after, cursor } = self;
        let describe = move || {
            let written_section = after
                .sections()
                .iter()
                .rposition(|(_, section)| section.range.start <= cursor)
                .unwrap_or(0);
            let (outline, fingerprint) = (content::outline(&after), after.fingerprint().to_owned());
            let edit_id = edits.first().copied().unwrap_or_default();
            Edited { edit_id, fingerprint, outline, written_section, unbound_wikilinks }
        };
        core.compute(bytes, describe).await
    }
}
