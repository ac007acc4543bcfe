//! What every operation shares.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context as _;
use knotwork_model::time::{SECOND, Timestamp};
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use reqwest::redirect::Policy;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use crate::accounts::resets::Rescues;
use crate::accounts::{Activity, Hasher};
use crate::archive::export::Exports;
use crate::archive::import::Imports;
use crate::cluster::{self, Cluster};
use crate::db::Db;
use crate::diagrams::Diagrams;
use crate::events::Bus;
use crate::live::Rooms;
use crate::rates::Rates;
use crate::secret::Secret;
use crate::site::limits::Limits;
use crate::workers::Workers;
use crate::{Result, World, jobs, live, site};

pub(crate) const UPLOADS_FOLDER: &str = "uploads";

pub struct Options {
    pub data_dir: PathBuf,
    /// SQLite in the data folder if `None`.
    pub database_url: Option<String>,
    pub app_secret: String,
    /// Overrides and locks the site limit.
    pub note_max_bytes: Option<i64>,
    /// Accepts passwords even while the site setting refuses them.
    pub force_password_login: bool,
    pub public_url: Url,
    pub world: Arc<dyn World>,
}

/// A running Knotwork. Cloning is cheap.
#[derive(Clone)]
pub struct Core(Arc<Shared>);

pub struct Shared {
    pub(crate) db: Db,
    pub(crate) cluster: Cluster,
    pub(crate) files: Arc<dyn ObjectStore>,
    pub(crate) world: Arc<dyn World>,
    pub(crate) secret: Secret,
    pub(crate) limits: Limits,
    pub(crate) rates: Rates,
    pub(crate) data_dir: PathBuf,
    /// When the site last came back from a backup, if it ever did.
    pub(crate) restored_at: OnceLock<Timestamp>,
    pub(crate) imports: Imports,
    pub(crate) exports: Exports,
    pub(crate) hasher: Hasher,
    pub(crate) activity: Activity,
    pub(crate) rescues: Rescues,
    pub(crate) force_password_login: bool,
    pub(crate) workers: Workers,
    pub(crate) rooms: Rooms,
    pub(crate) events: Bus,
    pub(crate) diagrams: Diagrams,
    /// For the services that an admin has named. It follows no redirect.
    pub(crate) http: reqwest::Client,
    pub public_url: Url,
    /// Cancelled when the server begins to stop.
    pub stopping: CancellationToken,
    /// Work that must finish before the server exits.
    pub tasks: TaskTracker,
}

impl Core {
    /// Opens and migrates storage. Periodic work waits for [`crate::jobs::start`].
    pub async fn open(options: Options) -> anyhow::Result<Self> {
        let uploads = options.data_dir.join(UPLOADS_FOLDER);
        std::fs::create_dir_all(&uploads)
            .with_context(|| format!("cannot create {}", uploads.display()))?;
        let db = Db::open(options.database_url.as_deref(), &options.data_dir).await?;
        let core = Self(Arc::new(Shared {
            cluster: Cluster::new(u64::from_le_bytes(options.world.random()), db.is_shareable()),
            db,
            files: Arc::new(LocalFileSystem::new_with_prefix(uploads)?.with_fsync(true)),
            world: options.world,
            secret: Secret::new(&options.app_secret),
            limits: Limits::new(options.note_max_bytes)?,
            rates: Rates::default(),
            data_dir: options.data_dir,
            restored_at: OnceLock::new(),
            imports: Imports::default(),
            exports: Exports::default(),
            hasher: Hasher::default(),
            activity: Activity::default(),
            rescues: Rescues::default(),
            force_password_login: options.force_password_login,
            workers: Workers::default(),
            rooms: Rooms::default(),
            events: Bus::default(),
            diagrams: Diagrams::default(),
            http: reqwest::Client::builder().redirect(Policy::none()).build()?,
            public_url: options.public_url,
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }));
        site::initialize(&core).await?;
        site::limits::load(&core).await?;
        core.tasks.spawn(live::commit_continuously(core.clone()));
        core.tasks.spawn(cluster::send_continuously(core.clone()));
        Ok(core)
    }

    /// Call before serving, and hold the result. It fails if another server has this SQLite file.
    pub async fn claim_database(&self) -> anyhow::Result<Option<std::fs::File>> {
        self.db.claim().await
    }

    /// Whether requests should be sent here.
    pub async fn is_ready(&self) -> bool {
        let mut conn = self.db.reader();
        let answer = tokio::time::timeout(2 * SECOND, sql!("SELECT 1 FROM site").run(&mut conn));
        matches!(answer.await, Ok(Ok(_))) && !self.stopping.is_cancelled()
    }

    /// Waits for sockets and jobs, stores what is pending, and closes the database.
    pub async fn close(&self, patience: Duration) -> Result<()> {
        self.stopping.cancel();
        self.tasks.close();
        let finished = tokio::time::timeout(patience, self.tasks.wait()).await.is_ok();
        live::settle(self).await?;
        jobs::log_failure("notifying the other servers", cluster::send_waiting(self).await);
        if finished {
            self.db.close().await;
        }
        Ok(())
    }

    pub fn now(&self) -> Timestamp {
        self.world.now()
    }

    /// The site's address, with no slash at the end.
    pub fn origin(&self) -> String {
        self.public_url.origin().ascii_serialization()
    }

    pub(crate) fn new_id<T: From<[u8; 16]>>(&self) -> T {
        self.world.random().into()
    }
}

impl Deref for Core {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}
