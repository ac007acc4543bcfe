//! What every operation shares.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use knotwork_model::time::{SECOND, Timestamp};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use crate::accounts::resets::Rescues;
use crate::accounts::{Activity, Hasher};
use crate::archive::export::Exports;
use crate::archive::import::Imports;
use crate::cluster::{self, Cluster};
use crate::crowd::Crowd;
use crate::db::Db;
use crate::diagrams::Diagrams;
use crate::events::Bus;
use crate::live::Rooms;
use crate::operations::Running;
use crate::rates::Rates;
use crate::secret::Secret;
use crate::site::limits::Limits;
use crate::store::{Locations, Store};
use crate::workers::Workers;
use crate::{Result, SystemWorld, World, jobs, live, outbound, site};

pub struct Options {
    pub locations: Locations,
    pub app_secret: String,
    /// Overrides and locks the site limit.
    pub note_max_bytes: Option<i64>,
    /// Accepts passwords even while the site setting refuses them.
    pub force_password_login: bool,
    pub max_connections_per_person: usize,
    pub public_url: Url,
    pub world: Arc<dyn World>,
}

impl Options {
    /// A site that keeps everything in one folder, with nothing overridden.
    pub fn new(data_dir: PathBuf, public_url: Url, app_secret: String) -> Self {
        Self {
            locations: Locations { data_dir, database_url: None, storage_url: None },
            app_secret,
            note_max_bytes: None,
            force_password_login: false,
            max_connections_per_person: 500,
            public_url,
            world: Arc::new(SystemWorld),
        }
    }
}

/// A running Knotwork. Cloning is cheap.
#[derive(Clone)]
pub struct Core(Arc<Shared>);

pub struct Shared {
    pub(crate) db: Db,
    pub(crate) cluster: Cluster,
    pub(crate) files: Store,
    pub(crate) world: Arc<dyn World>,
    pub(crate) secret: Secret,
    pub(crate) limits: Limits,
    pub(crate) rates: Rates,
    pub(crate) crowd: Crowd,
    pub(crate) data_dir: PathBuf,
    /// When the site last came back from a backup, if it ever did.
    pub(crate) restored_at: OnceLock<Timestamp>,
    pub(crate) imports: Imports,
    pub(crate) exports: Exports,
    /// Held by the one bulk download that may run at a time.
    pub(crate) bulk_download: Arc<tokio::sync::Mutex<()>>,
    pub(crate) operations: Running,
    pub(crate) hasher: Hasher,
    pub(crate) activity: Activity,
    pub(crate) rescues: Rescues,
    pub(crate) force_password_login: bool,
    pub(crate) workers: Workers,
    pub(crate) rooms: Rooms,
    pub(crate) events: Bus,
    pub(crate) diagrams: Diagrams,
    http: OnceLock<reqwest::Client>,
    pub public_url: Url,
    /// Cancelled when the server begins to stop.
    pub stopping: CancellationToken,
    /// Work that must finish before the server exits.
    pub tasks: TaskTracker,
}

impl Core {
    /// Opens and migrates storage. Periodic work waits for [`crate::jobs::start`].
    pub async fn open(options: Options) -> anyhow::Result<Self> {
        let files = Store::open(&options.locations).await?;
        let db = Db::open(&options.locations).await?;
        let core = Self(Arc::new(Shared {
            cluster: Cluster::new(u64::from_le_bytes(options.world.random()), db.is_shareable()),
            db,
            files,
            world: options.world,
            secret: Secret::new(&options.app_secret),
            limits: Limits::new(options.note_max_bytes)?,
            rates: Rates::default(),
            crowd: Crowd::new(options.max_connections_per_person),
            data_dir: options.locations.data_dir,
            restored_at: OnceLock::new(),
            imports: Imports::default(),
            exports: Exports::default(),
            bulk_download: Arc::default(),
            operations: Running::default(),
            hasher: Hasher::default(),
            activity: Activity::default(),
            rescues: Rescues::default(),
            force_password_login: options.force_password_login,
            workers: Workers::default(),
            rooms: Rooms::default(),
            events: Bus::default(),
            diagrams: Diagrams::default(),
            http: OnceLock::new(),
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
        if !finished {
            tracing::warn!("some requests did not finish in time");
        }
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

    /// For the services that an admin has named. It follows no redirect, and is made on first use
    /// since it loads every root certificate.
    pub(crate) fn http(&self) -> Result<reqwest::Client> {
        if let Some(client) = self.http.get() {
            return Ok(client.clone());
        }
        let client = outbound::client().build();
        let client = client.map_err(anyhow::Error::from)?;
        Ok(self.http.get_or_init(|| client).clone())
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
