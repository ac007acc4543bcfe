//! Keeps what is derived from a note's text in step with its log.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use knotwork_model::id::{NoteId, SpaceId, UserId};
use knotwork_model::notes::Change;
use knotwork_model::text;
use knotwork_model::time::{MINUTE, Timestamp};
use tokio::time::Instant;

use super::View;
use super::room::Room;
use super::rooms::{announce_links, open};
use super::state::State;
use crate::db::Conn;
use crate::notes::links::{self, Mention};
use crate::notes::rename;
use crate::search::sections::{self, Known, SectionText};
use crate::versions::automatic;
use crate::{Core, Result, events};

/// SQLite has one writer, and typing should not wait longer than this for it.
const SLICE: Duration = Duration::from_millis(50);
/// A batch is in memory several times over, and the allocator keeps what it once needed.
const SLICE_BYTES: usize = 256 << 10;

/// What one moment of a note's text yields. Working it out needs no lock.
pub(super) struct Analysis {
    mentions: Vec<Mention>,
    sections: Vec<SectionText>,
    first_line: String,
    size_bytes: usize,
    /// Where the previous analysis ended.
    after_seq: i64,
    rescued: Option<String>,
}

/// What to tell open tabs once the analysis is committed.
#[derive(Default)]
pub(super) struct News {
    audience: Vec<SpaceId>,
    links_changed: bool,
}

/// The part of the work that needs the room.
pub(super) struct Sample {
    reading: Arc<View>,
    searchable: Known,
    typists: HashMap<u64, UserId>,
    /// Still to be filled from `reading`.
    analysis: Analysis,
}

impl Sample {
    pub fn take(state: &mut State) -> Self {
        let analysis = Analysis {
            mentions: Vec::new(),
            sections: Vec::new(),
            first_line: String::new(),
            size_bytes: state.size(),
            after_seq: state.derived_seq,
            rescued: state.rescued.clone(),
        };
        Self {
            reading: state.view(),
            searchable: state.searchable.clone(),
            typists: state.typists.clone(),
            analysis,
        }
    }

    pub async fn analyse(self, core: &Core) -> Result<Analysis> {
        let Self { reading, searchable, typists, analysis } = self;
        core.compute(reading.text.len(), move || Analysis {
            mentions: links::mentions(&reading, &typists),
            sections: sections::of(&reading, &searchable),
            first_line: rename::stand_in(&reading.text),
            ..analysis
        })
        .await
    }
}

impl Analysis {
    /// Stores the analysis as that of the log up to `seq`, unless a later one is stored.
    pub async fn store(&self, core: &Core, tx: &mut Conn, note: NoteId, seq: i64) -> Result<News> {
        let claim = sql!(
            "UPDATE documents SET derived_seq = $2, size_bytes = $3
             WHERE note_id = $1 AND derived_seq < $2",
            note,
            seq,
            self.size_bytes,
        );
        if claim.run(tx).await? == 0 {
            return Ok(News::default());
        }
        let last_edit = sql!(
            "UPDATE notes SET edited_at = u.created_at, edited_by = u.author_id, edited_label = u.agent_label,
                 title = CASE WHEN untitled = 1 THEN $3 ELSE title END,
                 search_key = CASE WHEN untitled = 1 THEN $4 ELSE search_key END,
                 touched_at = CASE WHEN updated_at > u.created_at THEN updated_at ELSE u.created_at END
             FROM updates u WHERE id = $1 AND u.note_id = $1 AND u.seq = $2 RETURNING edited_by",
            note,
            seq,
            self.first_line,
            text::search_key(&self.first_line),
        );
        let author = last_edit.one(tx).await?;
        automatic::note_edits(core, tx, note, self.after_seq, self.rescued.as_deref()).await?;
        sections::store(core, tx, note, &self.sections).await?;
        let links_changed = links::store(tx, note, author, &self.mentions).await?;
        let audience =
            if core.has_listeners() { events::audience(tx, note).await? } else { Vec::new() };
        Ok(News { audience, links_changed })
    }
}

impl News {
    pub async fn tell(self, core: &Core, id: NoteId) {
        core.publish(self.audience, Change::Note { id });
        if self.links_changed {
            announce_links(core, &[id]).await;
        }
    }
}

/// Derives those of the rooms whose log has grown, several to a transaction.
pub(super) async fn rooms(core: &Core, rooms: &[Arc<Room>]) -> Result<()> {
    let mut rooms = rooms.iter().peekable();
    let mut outcome = Ok(());
    while rooms.peek().is_some() {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(room) = rooms.next_if(|_| bytes < SLICE_BYTES) {
            let mut state = room.state.lock().await;
            if state.underived_since.is_none() {
                continue;
            }
            let (seq, sample) = (state.seq, Sample::take(&mut state));
            drop(state);
            bytes += sample.reading.text.len();
            // One note that is too complex must not hold up the others, or keep a worker busy.
            match sample.analyse(core).await {
                Ok(analysis) => batch.push((room, seq, analysis)),
                Err(error) => {
                    room.state.lock().await.underived_since = Some(core.now() + MINUTE);
                    outcome = Err(error);
                }
            }
        }
        store_in_slices(core, &batch).await?;
    }
    outcome
}

async fn store_in_slices(core: &Core, batch: &[(&Arc<Room>, i64, Analysis)]) -> Result<()> {
    let mut batch = batch.iter().peekable();
    while batch.peek().is_some() {
        let mut tx = core.db.begin().await?;
        let (started, mut stored) = (Instant::now(), Vec::new());
        while let Some((room, seq, analysis)) =
            batch.next_if(|_| stored.is_empty() || started.elapsed() < SLICE)
        {
            stored.push((
                room,
                *seq,
                analysis,
                analysis.store(core, &mut tx, room.id, *seq).await?,
            ));
        }
        tx.commit().await?;
        for (room, seq, analysis, news) in stored {
            room.state.lock().await.derived(analysis, seq, core.now());
            news.tell(core, room.id).await;
        }
    }
    Ok(())
}

impl State {
    /// How long typing has waited to be derived.
    pub(super) fn lag(&self, now: Timestamp) -> Duration {
        self.underived_since.map_or(Duration::ZERO, |since| now.since(since))
    }

    pub(super) fn derived(&mut self, analysis: &Analysis, seq: i64, now: Timestamp) {
        self.rescued.take_if(|_| analysis.rescued.is_some());
        self.searchable = Known::of(&analysis.sections);
        self.derived_seq = self.derived_seq.max(seq);
        self.underived_since = (self.derived_seq < self.seq).then_some(now);
    }
}

/// Finishes what a crash interrupted.
pub(crate) async fn derive_leftovers(core: &Core) -> Result<()> {
    let behind = sql!("SELECT note_id FROM documents WHERE derived_seq < head_seq");
    for id in behind.all(&mut core.db.reader()).await? {
        let room = open(core, id).await.map(|(room, _)| room)?;
        rooms(core, &[room]).await?;
    }
    Ok(())
}
