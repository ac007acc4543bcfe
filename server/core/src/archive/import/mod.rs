//! Importing Markdown files, and the exports of Obsidian, Notion, Outline and Knotwork.

mod dialects;
mod files;
mod plan;
mod relink;
mod run;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};

use knotwork_model::archive::Import;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::notes::Change;
use knotwork_model::text::name_key;
use knotwork_model::time::MINUTE;
use parking_lot::Mutex;

use self::files::Files;
use self::plan::Plan;
use self::run::Run;
use crate::error::ensure;
use crate::notes::create::PlaceRequest;
use crate::workers::on_own_thread;
use crate::{Actor, Core, Error, Result, folders, groups};

/// On the whole site, since each can fill gigabytes of temporary space.
const MAX_AT_ONCE: usize = 2;

/// Each person's latest import.
#[derive(Default)]
pub(crate) struct Imports(Mutex<HashMap<UserId, Latest>>);

struct Latest {
    progress: Arc<Mutex<Import>>,
    /// Alive for as long as its [`Job`] is.
    job: Weak<()>,
}

/// An import that is taking in its files.
pub struct Job {
    core: Core,
    actor: Actor,
    request: PlaceRequest,
    files: Files,
    progress: Arc<Mutex<Import>>,
    _alive: Arc<()>,
}

pub fn latest(core: &Core, actor: &Actor) -> Option<Import> {
    let imports = core.imports.0.lock();
    let latest = imports.get(&actor.id())?;
    let mut progress = latest.progress.lock();
    if progress.finished {
        return Some(progress.clone());
    }
    let skipped = std::mem::take(&mut progress.skipped);
    let so_far = progress.clone();
    progress.skipped = skipped;
    // An upload that broke off left nothing to report.
    (latest.job.strong_count() > 0).then_some(so_far)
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

        let (files, progress, _alive) = (Files::new(core)?, Arc::default(), Arc::new(()));
        let mut imports = core.imports.0.lock();
        let running =
            Vec::from_iter(imports.iter().filter(|(_, latest)| latest.job.strong_count() > 0));
        let is_own = running.iter().any(|(user, _)| **user == actor.id());
        ensure(!is_own, Code::Conflict.because("Wait for your last import to finish."))?;
        ensure(running.len() < MAX_AT_ONCE, Code::ServerBusy.retry_after(MINUTE))?;
        imports.insert(
            actor.id(),
            Latest { progress: Arc::clone(&progress), job: Arc::downgrade(&_alive) },
        );
        Ok(Self { core: core.clone(), actor: actor.clone(), request, files, progress, _alive })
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
        job.run().await
    }

    /// Starts a file. Returns whether its content is wanted.
    pub fn begin_file(&mut self, path: &str) -> Result<bool> {
        self.files.begin(path)
    }

    pub fn append(&mut self, chunk: &[u8]) -> Result<()> {
        self.files.append(chunk)
    }

    /// Runs it in the background. [`latest`] tells how it is going.
    pub fn start(self) -> Result<Import> {
        let is_empty = self.files.entries.is_empty() && self.files.skipped.is_empty();
        ensure(!is_empty, Code::InvalidBody.because("Send at least one file."))?;
        self.core.tasks.clone().spawn(self.run());
        Ok(Import::default())
    }

    async fn run(self) -> Result<Import> {
        let Self { core, actor, request, files, progress, _alive } = self;
        let outcome = {
            let progress = Arc::clone(&progress);
            on_own_thread(async move || import(&core, &actor, request, files, &progress).await)
                .await
        };
        let mut progress = progress.lock();
        progress.failure = outcome.map_err(Error::from).flatten().err().map(|error| match error {
            Error::Refused(refusal) => refusal,
            Error::Internal(error) => {
                tracing::error!("an import failed: {error:#}");
                Code::Internal.into()
            }
        });
        progress.skipped.sort_by(|one, other| one.path.cmp(&other.path));
        progress.skipped.dedup();
        progress.finished = true;
        drop(_alive);
        Ok(progress.clone())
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
