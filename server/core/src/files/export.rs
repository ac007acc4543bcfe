//! Downloading notes: one as a file, or many as an archive that is written while they are read.

use std::collections::BTreeMap;
use std::{io, mem};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::NoteId;
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::notes::NoteQuery;
use knotwork_model::time::{MINUTE, SECOND};
use serde_json::{Value, json};
use tar::{Builder, EntryType};
use tokio::sync::mpsc;

use super::layout::{self, Layout};
use super::tokens::Transfer;
use super::{Range, header};
use crate::edits::copies::{self, Snapshot};
use crate::error::ensure;
use crate::notes::{access, list};
use crate::rates::Budget;
use crate::{Actor, Core, Error, Result, folders, groups};

const MAX_NOTES: usize = 3000;
/// A slice's copies commit together, so this bounds how long typing can wait.
const SLICE_NOTES: usize = 32;
const SLICE_BYTES: usize = 1 << 20;

pub struct File<Body> {
    pub name: String,
    pub body: Body,
}

/// What an archive will hold, each part in the order of its paths.
struct Plan {
    /// Each with its entry in the manifest.
    directories: BTreeMap<String, Value>,
    notes: BTreeMap<String, NoteId>,
}

pub async fn note(core: &Core, transfer: &Transfer, id: NoteId) -> Result<File<String>> {
    let (db, actor, range) = (&mut core.db.reader(), &transfer.actor, transfer.range(false)?);
    let note = access::readable(db, actor, id).await?.note;
    range.remaining(db, actor).await?.require(&note)?;
    let snapshot = copies::read(core, actor, id).await?;
    Ok(File { name: layout::safe_name(&note.title) + ".md", body: header::write(&snapshot) })
}

/// A failure part-way ends the stream with an error, so that no archive looks whole when it is not.
pub async fn archive(
    core: &Core,
    transfer: &Transfer,
) -> Result<File<BoxStream<'static, Result<Bytes>>>> {
    let (actor, range) = (transfer.actor.clone(), transfer.range(false)?);
    let plan = Plan::new(core, &actor, range).await?;
    let turn = core
        .bulk_download
        .clone()
        .try_lock_owned()
        .or(Err(Code::TooManyRequests.retry_after(30 * SECOND)))?;
    core.spend(Budget::TransferExport, actor.id())?;
    ensure(plan.notes.len() <= MAX_NOTES, Code::TooManyNotes)?;

    let digits: String = core.now().to_string().chars().filter(char::is_ascii_digit).collect();
    let name = format!("knotebook-{}-{}.tar.gz", &digits[..8], &digits[8..14]);
    let (sender, mut receiver) = mpsc::channel(2);
    let core = core.clone();
    let writing = tokio::spawn(async move {
        let _turn = turn;
        Archive::new(&core, sender).write(&core, &actor, range, plan).await
    });
    let ending =
        stream::once(async { writing.await.map_err(anyhow::Error::from)?.map(|()| Bytes::new()) });
    Ok(File {
        name,
        body: stream::poll_fn(move |context| receiver.poll_recv(context))
            .map(Ok)
            .chain(ending)
            .boxed(),
    })
}

impl Plan {
    async fn new(core: &Core, actor: &Actor, range: Range) -> Result<Self> {
        let extent = range.remaining(&mut core.db.reader(), actor).await?;
        let (folders, notes) = (
            folders::list(core, actor).await?.folders,
            list::list(core, actor, NoteQuery::default()).await?.notes,
        );
        let mut groups = groups::list(core, actor).await?;
        groups.retain(|group| {
            actor.reaches_top_of(group.id.into())
                || folders.iter().any(|folder| folder.space.group_id() == Some(group.id))
        });
        let layout = Layout::new(&groups, &folders, &notes, str::to_owned);

        let mut all = BTreeMap::from([(
            layout::GROUPS.to_owned(),
            (false, json!({ "id": null, "space": null })),
        )]);
        for (&space, path) in &layout.spaces {
            let described = json!({ "id": null, "space": matches!(space, Space::Group { .. }).then_some(space) });
            all.insert(path.clone(), (extent.covers(space, None), described));
        }
        for folder in &folders {
            let entry = (
                extent.covers(folder.space, Some(folder.id)),
                json!({ "id": folder.id, "space": folder.space }),
            );
            all.extend(layout.folders.get(&folder.id).map(|path| (path.clone(), entry)));
        }
        let mut directories = BTreeMap::new();
        for (path, _) in all.iter().filter(|(_, (is_covered, _))| *is_covered) {
            let above = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path.as_str()]);
            directories
                .extend(above.filter_map(|path| Some((path.to_owned(), all.get(path)?.1.clone()))));
        }
        let notes = notes.iter().filter(|note| extent.covers(note.space(), note.folder_id));
        Ok(Self {
            directories,
            notes: notes
                .filter_map(|note| Some((layout.notes.get(&note.id)?.clone(), note.id)))
                .collect(),
        })
    }
}

struct Archive {
    tar: Builder<GzEncoder<Vec<u8>>>,
    seconds: u64,
    sender: mpsc::Sender<Bytes>,
}

impl Archive {
    fn new(core: &Core, sender: mpsc::Sender<Bytes>) -> Self {
        let tar = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        Self { tar, seconds: core.now().0 as u64 / 1000, sender }
    }

    async fn write(mut self, core: &Core, actor: &Actor, range: Range, plan: Plan) -> Result<()> {
        self = self
            .append(plan.directories.keys().map(|path| (format!("{path}/"), None)).collect())
            .await?;
        let (mut listed, mut skipped) = (Vec::new(), Vec::new());
        let mut notes = plan.notes.into_iter().peekable();
        while notes.peek().is_some() {
            let (mut slice, mut bytes) = (Vec::new(), 0);
            while let Some((path, id)) =
                notes.next_if(|_| slice.len() < SLICE_NOTES && bytes < SLICE_BYTES)
            {
                let read = async {
                    Snapshot::take(
                        core,
                        actor,
                        access::readable(&mut core.db.reader(), actor, id).await?.note,
                    )
                    .await
                };
                match read.await {
                    Ok(snapshot) => {
                        bytes += snapshot.markdown.len();
                        slice.push((path, snapshot));
                    }
                    Err(error) => skipped.push(json!({ "id": id, "reason": reason_for(&error) })),
                }
            }
            let (mut tx, mut files) = (core.db.begin().await?, Vec::new());
            for (path, snapshot) in slice {
                snapshot.keep(core, &mut tx, actor).await?;
                let file = header::write(&snapshot);
                let mut entry =
                    json!({ "path": path, "id": snapshot.note.id, "role": snapshot.note.role });
                if file.len() > MAX_WRITE {
                    entry["tooLargeToSend"] = true.into();
                }
                listed.push(entry);
                files.push((path, Some(file)));
            }
            tx.commit().await?;
            self = self.append(files).await?;
        }
        let folders = plan.directories.into_iter().map(
            |(path, entry)| json!({ "path": path, "id": entry["id"], "space": entry["space"] }),
        );
        let manifest = json!({
            "knotebook": 1,
            "exportedAt": core.now(),
            "site": core.origin(),
            "range": range,
            "folders": Value::from_iter(folders),
            "notes": listed,
            "skipped": skipped,
        });
        let Self { tar, sender, .. } = self
            .append(vec![(".knotebook/manifest.json".to_owned(), Some(format!("{manifest:#}\n")))])
            .await?;
        send(&sender, tar.into_inner().and_then(GzEncoder::finish).map_err(anyhow::Error::from)?)
            .await
    }

    /// An entry with no text is a directory.
    async fn append(mut self, entries: Vec<(String, Option<String>)>) -> Result<Self> {
        let compress = move || -> io::Result<Self> {
            for (path, text) in entries {
                let (mut header, bytes) =
                    (tar::Header::new_gnu(), text.as_deref().unwrap_or_default().as_bytes());
                header.set_entry_type(if text.is_some() {
                    EntryType::Regular
                } else {
                    EntryType::Directory
                });
                header.set_mode(if text.is_some() { 0o644 } else { 0o755 });
                header.set_size(bytes.len() as u64);
                header.set_mtime(self.seconds);
                self.tar.append_data(&mut header, path, bytes)?;
            }
            Ok(self)
        };
        let compressed =
            tokio::task::spawn_blocking(compress).await.map_err(anyhow::Error::from)?;
        let mut archive = compressed.map_err(anyhow::Error::from)?;
        send(&archive.sender, mem::take(archive.tar.get_mut().get_mut())).await.map(|()| archive)
    }
}

/// A reader that stalls must not keep everyone else from downloading.
async fn send(sender: &mpsc::Sender<Bytes>, bytes: Vec<u8>) -> Result<()> {
    Ok(sender.send_timeout(bytes.into(), MINUTE).await.map_err(anyhow::Error::from)?)
}

fn reason_for(error: &Error) -> &'static str {
    match () {
        () if error.is(Code::NotFound) => "gone",
        () if error.is(Code::ServerBusy) => "busy",
        () => "failed",
    }
}
