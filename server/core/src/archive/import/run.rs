//! Makes the notes of a plan. A few share each transaction, so typing never waits for long.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Read;
use std::mem::take;

use futures::stream;
use knotwork_model::archive::{Import, SkipReason, Skipped};
use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::id::{FolderId, NoteId};
use parking_lot::Mutex;

use super::dialects;
use super::files::Files;
use super::plan::{Page, Plan};
use super::relink::{Binding, Links};
use crate::archive::references;
use crate::attachments::{self, Attachment};
use crate::db::Conn;
use crate::error::ensure;
use crate::folders::tree::Tree;
use crate::live::Writer;
use crate::notes::create::{self, Place, PlaceRequest};
use crate::notes::links;
use crate::{Actor, Core, Error, Result, spaces};

/// An import keeps deep and large trees, but every tab loads all of a space's folders.
const MAX_FOLDERS: usize = 5000;

/// Waiting for the disk is most of a transaction's time.
const BATCH_NOTES: usize = 10;
const BATCH_BYTES: usize = 100_000;

/// A note that is ready to be stored.
struct Staged<'a> {
    page: &'a Page,
    place: Place,
    writer: Writer,
    bytes: usize,
    files: Vec<Attachment>,
    bindings: Vec<Binding>,
}

pub(super) struct Run<'a> {
    pub core: &'a Core,
    pub actor: &'a Actor,
    pub request: PlaceRequest,
    pub files: &'a Files,
    pub plan: &'a Plan,
    pub progress: &'a Mutex<Import>,
}

impl Run<'_> {
    pub async fn run(&self, place: Place) -> Result<()> {
        let db = &mut self.core.db.reader();
        let held = Tree::bare(place.space, false).count(db).await?;
        let too_many =
            Code::FolderLimit.because("With these, the space would have over 5,000 folders.");
        ensure(held + self.plan.folder_count() <= MAX_FOLDERS, too_many)?;
        let (mut folders, mut used, mut bindings) = (HashMap::new(), HashSet::new(), Vec::new());
        let made = async {
            for path in &self.plan.empty_folders {
                self.folder(path).await?;
            }
            let mut batch = Vec::<Staged>::new();
            for page in &self.plan.pages {
                ensure(!self.core.stopping.is_cancelled(), Code::ServerBusy)?;
                if !folders.contains_key(&page.folder) {
                    folders.insert(&page.folder, self.folder(&page.folder).await?);
                }
                let is_full = batch.len() == BATCH_NOTES
                    || batch.iter().map(|note| note.bytes).sum::<usize>() >= BATCH_BYTES;
                if is_full || batch.iter().any(|note| note.page.id == page.id) {
                    bindings.extend(self.commit(take(&mut batch)).await?);
                }
                let place = Place { folder: folders[&page.folder], ..place };
                match self.stage(page, place, &mut used).await {
                    // Its files may not fit in the space, which must cost no other note.
                    Ok(Some(note)) if !note.files.is_empty() => {
                        bindings.extend(self.commit(take(&mut batch)).await?);
                        bindings.extend(self.commit(vec![note]).await?);
                    }
                    Ok(note) => batch.extend(note),
                    Err(error) => self.skip(page.entry, reason(error)?),
                }
                self.progress.lock().done += 1;
            }
            bindings.extend(self.commit(batch).await?);
            let unused = self.plan.files.iter().filter(|entry| !used.contains(*entry));
            unused.for_each(|&entry| self.skip(entry, SkipReason::Unused));
            Ok(())
        };
        made.await.and(self.bind(&bindings).await)
    }

    /// The folder at this path under the destination, made where it is missing.
    async fn folder(&self, path: &[String]) -> Result<Option<FolderId>> {
        let (mut tx, place) = self.begin().await?;
        if path.is_empty() {
            return Ok(place.folder);
        }
        let rights = spaces::rights_at(&mut tx, self.actor, self.request.group()).await?;
        ensure(rights.edit, Code::Forbidden.because("Your role cannot make folders there."))?;
        ensure(
            !place.is_thread,
            Code::InvalidBody.because("A thread holds only notes, and these have folders."),
        )?;
        let (mut tree, mut folder) = (Tree::bare(place.space, false), place.folder);
        for name in path {
            tree.reveal(&mut tx, folder).await?;
            folder = Some(match tree.child_named(folder, name) {
                Some(existing) => existing,
                None => {
                    tree.insert(self.core, &mut tx, folder, name.clone(), FolderKind::Folder)
                        .await?
                }
            });
        }
        tx.commit().await.map(|()| folder)
    }

    async fn stage<'a>(
        &self,
        page: &'a Page,
        place: Place,
        used: &mut HashSet<usize>,
    ) -> Result<Option<Staged<'a>>> {
        let (core, entry) = (self.core, &self.files.entries[page.entry]);
        let text =
            dialects::read(&entry.path, &self.files.read(entry)?).or(Err(Code::InvalidBody))?.text;
        let (found, text) =
            core.compute(text.len(), move || (references::find(&text), text)).await?;
        let links = Links::new(self.plan, &entry.path, found);
        used.extend(links.files());
        if sql!("SELECT id FROM notes WHERE id = $1", page.id).exists(&mut core.db.reader()).await?
        {
            self.skip(page.entry, SkipReason::AlreadyImported);
            return Ok(None);
        }

        let (mut entries, mut stored) = (Vec::new(), Vec::<Attachment>::new());
        for entry in BTreeSet::from_iter(links.files()) {
            match self
                .store(entry, page.id, place, stored.iter().map(|file| file.bytes).sum())
                .await
            {
                Ok(file) => {
                    entries.push(entry);
                    stored.push(file);
                }
                Err(error) => self.skip(entry, reason(error)?),
            }
        }
        let (text, bindings) = links.apply(&text, &entries.into_iter().zip(&stored).collect());
        let mut writer = Writer::blank(core, page.id).await?;
        writer.stage(self.actor, &text).await?;
        Ok(Some(Staged { page, place, writer, bytes: text.len(), files: stored, bindings }))
    }

    /// Open tabs are told once, when the import ends.
    async fn commit(&self, mut batch: Vec<Staged<'_>>) -> Result<Vec<(NoteId, Binding)>> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let stored = async {
            let (mut tx, _) = self.begin().await?;
            for Staged { page, place, writer, files, .. } in &mut batch {
                create::insert(self.core, &mut tx, self.actor, page.id, *place, Some(&page.title))
                    .await?;
                attachments::attach(&mut tx, self.actor, place.space, files).await?;
                writer.store(&mut tx).await?;
            }
            tx.commit().await
        };
        if let Err(error) = stored.await {
            let reason = reason(error)?;
            batch.drain(..).for_each(|note| self.skip(note.page.entry, reason));
        }
        let mut progress = self.progress.lock();
        progress.notes += batch.len();
        progress.attachments += batch.iter().map(|note| note.files.len()).sum::<usize>();
        let bound = |note: Staged| std::iter::repeat(note.page.id).zip(note.bindings);
        Ok(batch.into_iter().flat_map(bound).collect())
    }

    /// `waiting` is how much the note's earlier files will add to the space.
    async fn store(
        &self,
        entry: usize,
        note: NoteId,
        place: Place,
        waiting: i64,
    ) -> Result<Attachment> {
        let entry = &self.files.entries[entry];
        let incoming = Some(waiting + entry.bytes as i64);
        spaces::check_quota(&mut self.core.db.reader(), self.actor, place.space, incoming).await?;
        let mut content = self.files.open(entry)?;
        let chunks = std::iter::from_fn(|| {
            let mut chunk = Vec::new();
            match content.by_ref().take(1 << 20).read_to_end(&mut chunk) {
                Ok(0) => None,
                read => {
                    Some(read.map(|_| chunk.into()).map_err(|error| Error::Internal(error.into())))
                }
            }
        });
        attachments::receive(self.core, note, &entry.path, stream::iter(chunks)).await
    }

    /// Comes last, since a link may lead to a note that was made after its own.
    async fn bind(&self, bindings: &[(NoteId, Binding)]) -> Result<()> {
        for slice in bindings.chunks(100) {
            let mut tx = self.core.db.begin().await?;
            for (note, (key, target)) in slice {
                links::point(&mut tx, *note, key.as_deref(), *target).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// The person may lose their access while an import runs.
    async fn begin(&self) -> Result<(Conn, Place)> {
        let mut tx = self.core.db.begin().await?;
        let place = self.request.lock(&mut tx, self.actor, Code::Forbidden).await?;
        Ok((tx, place))
    }

    fn skip(&self, entry: usize, reason: SkipReason) {
        self.progress
            .lock()
            .skipped
            .push(Skipped { path: self.files.entries[entry].path.clone(), reason });
    }
}

/// Why one file cannot be taken. Any other error ends the import.
fn reason(error: Error) -> Result<SkipReason> {
    let Error::Refused(refusal) = &error else { return Err(error) };
    Ok(match refusal.error.code {
        Code::FileTooLarge | Code::NoteTooLarge | Code::TooComplex => SkipReason::TooLarge,
        Code::StorageQuotaExceeded => SkipReason::NoRoom,
        Code::InvalidBody | Code::UnsupportedMediaType => SkipReason::Unreadable,
        _ => return Err(error),
    })
}
