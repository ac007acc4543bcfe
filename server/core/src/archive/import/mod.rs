//! Importing Markdown files, and the exports of Obsidian, Notion, Outline and Knotwork.

mod dialects;
mod files;
mod plan;
mod progress;
mod relink;
mod run;

use std::collections::HashMap;
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Weak};

use knotwork_model::archive::Import;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::notes::Change;
use knotwork_model::text::name_key;
use knotwork_model::time::{MINUTE, SECOND};
use parking_lot::Mutex;
use tokio::time::timeout;

use self::files::Files;
use self::plan::Plan;
pub(crate) use self::progress::any_running;
pub use self::progress::latest;
use self::run::Run;
use crate::error::ensure;
use crate::jobs::{log_failure, measure_tables};
use crate::notes::create::PlaceRequest;
use crate::workers::on_own_thread;
use crate::{Actor, Core, Error, Result, folders, groups};

/// On one server, since each can fill gigabytes of temporary space.
const MAX_AT_ONCE: usize = 2;

/// Who is importing here. An entry is alive for as long as its [`Job`] is.
#[derive(Default)]
pub(crate) struct Imports(Mutex<HashMap<UserId, Weak<()>>>);

/// An import that is taking in its files.
pub struct Job {
    core: Core,
    actor: Actor,
    request: PlaceRequest,
    files: Files,
    _alive: Arc<()>,
}

impl Job {
    /// `place` is `personal`, or the id of a folder or a group.
    pub async fn new(core: &Core, actor: &Actor, place: &str) -> Result<Self> {
        let db = &mut core.db.reader();
        let request = match folders::visible(db, actor, Segment::from_segment(place)).await {
            _ if place == "personal" => PlaceRequest::new(None, None),
            Ok(folder) => PlaceRequest::at(folder.space.group_id(), Some(folder.id)),
            Err(error) if error.is(Code::FolderNotFound) => PlaceRequest::new(Some(place), None),
            Err(error) => return Err(error),
        };
        request.check(db, actor, Code::Forbidden).await?;

        let last = latest(core, actor).await?;
        ensure(last.is_none_or(|last| last.finished), progress::still_running())?;

        let (files, _alive) = (Files::new(core)?, Arc::new(()));
        let mut running = core.imports.0.lock();
        running.retain(|_, job| job.strong_count() > 0);
        ensure(!running.contains_key(&actor.id()), progress::still_running())?;
        ensure(running.len() < MAX_AT_ONCE, Code::ServerBusy.retry_after(MINUTE))?;
        running.insert(actor.id(), Arc::downgrade(&_alive));
        Ok(Self { core: core.clone(), actor: actor.clone(), request, files, _alive })
    }

    /// For the server's operator: imports a file or a folder as this person, and waits for it.
    pub async fn from_disk(
        core: &Core,
        actor: &Actor,
        group: Option<&str>,
        source: &Path,
    ) -> Result<Import> {
        let mut named = groups::list(core, actor).await?;
        named.retain(|own| {
            group.is_some_and(|name| {
                name_key(name) == name_key(&own.name) || name == own.id.to_string()
            })
        });
        let place = match (group, &named[..]) {
            (None, _) => "personal".to_owned(),
            (_, [group]) => group.id.to_string(),
            (_, []) => {
                return Err(Code::GroupNotFound
                    .because("That person is in no group of that name.")
                    .into());
            }
            _ => {
                return Err(Code::Conflict
                    .because("Several of their groups have that name. Give its id.")
                    .into());
            }
        };
        let mut job = Self::new(core, actor, &place).await?;
        job.files.add_from_disk(source)?;
        progress::begin(core, actor.id()).await?;
        Ok(job.run().await)
    }

    /// Starts a file. Returns whether its content is wanted.
    pub fn begin_file(&mut self, path: &str) -> Result<bool> {
        self.files.begin(path)
    }

    pub fn append(&mut self, chunk: &[u8]) -> Result<()> {
        self.files.append(chunk)
    }

    /// Runs it in the background. [`latest`] tells how it is going.
    pub async fn start(self) -> Result<Import> {
        let is_empty = self.files.entries.is_empty() && self.files.skipped.is_empty();
        ensure(!is_empty, Code::InvalidBody.because("Send at least one file."))?;
        progress::begin(&self.core, self.actor.id()).await?;
        self.core.tasks.clone().spawn(self.run());
        Ok(Import::default())
    }

    async fn run(self) -> Import {
        let Self { core, actor, request, files, _alive } = self;
        let (person, shared) = (actor.id(), Arc::new(Mutex::new(Import::default())));
        let mut work = pin!({
            let (core, shared) = (core.clone(), Arc::clone(&shared));
            on_own_thread(async move || import(&core, &actor, request, files, &shared).await)
        });
        let outcome = loop {
            if let Ok(outcome) = timeout(SECOND / 4, &mut work).await {
                break outcome.map_err(Error::from).flatten();
            }
            let Import { total, done, notes, attachments, .. } = *shared.lock();
            let so_far = Import { total, done, notes, attachments, ..Import::default() };
            log_failure("reporting an import", progress::store(&core, person, &so_far).await);
            measure_tables(&core).await;
        };
        drop(_alive);
        let mut report = std::mem::take(&mut *shared.lock());
        (report.finished, report.failure) = (true, outcome.err().map(Error::for_caller));
        report.skipped.sort_by(|one, other| one.path.cmp(&other.path));
        report.skipped.dedup();
        log_failure("reporting an import", progress::store(&core, person, &report).await);
        report
    }
}

async fn import(
    core: &Core,
    actor: &Actor,
    request: PlaceRequest,
    files: Files,
    progress: &Mutex<Import>,
) -> Result<()> {
    let place = request.check(&mut core.db.reader(), actor, Code::Forbidden).await?;
    let files = files.unpacked(core)?;
    let mut plan = Plan::new(core, &files, place)?;
    *progress.lock() = Import {
        total: plan.pages.len(),
        skipped: std::mem::take(&mut plan.skipped),
        ..Import::default()
    };
    let outcome =
        Run { core, actor, request, files: &files, plan: &plan, progress }.run(place).await;
    core.publish([place.space], Change::Everything);
    outcome
}
