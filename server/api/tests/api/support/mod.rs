//! A site in a database of its own, with a clock that tests move.

mod person;
mod tab;
mod world;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use knotwork_api::{Api, TrustProxy};
use knotwork_core::accounts::registration;
use knotwork_core::{Core, Locations, Options, SystemWorld, World, jobs, live, search};
pub use knotwork_model::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};
pub use person::{Person, Reply, png};
pub use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
pub use tab::Tab;
use tempfile::TempDir;
use world::TestWorld;

pub const ORIGIN: &str = "https://notes.example.com";
pub const PASSWORD: &str = "a long enough password";
pub const UNKNOWN_ID: &str = "123e4567-e89b-42d3-a456-426614174000";

/// Declares each function as two tests, one for each engine.
macro_rules! on_both_engines {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use crate::support::Site;

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$name(Site::on_sqlite().await).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn postgres() {
                super::$name(Site::on_postgres().await).await;
            }
        }
    )*};
}

pub struct Site {
    pub core: Core,
    pub admin: Person,
    pub visitor: Person,
    storage: Arc<Storage>,
}

pub struct Storage {
    pub folder: TempDir,
    pub url: String,
    pub world: Arc<TestWorld>,
}

impl Storage {
    pub async fn open(
        &self,
        app_secret: &str,
        note_max_bytes: Option<i64>,
    ) -> anyhow::Result<Core> {
        Core::open(self.options(app_secret, note_max_bytes)).await
    }

    pub fn locations(&self) -> Locations {
        let (data_dir, database_url) = (self.folder.path().into(), Some(self.url.clone()));
        Locations { data_dir, database_url, storage_url: None }
    }

    fn options(&self, app_secret: &str, note_max_bytes: Option<i64>) -> Options {
        Options {
            locations: self.locations(),
            note_max_bytes,
            world: self.world.clone(),
            ..Options::new(Default::default(), ORIGIN.parse().unwrap(), app_secret.to_owned())
        }
    }
}

impl Site {
    pub async fn on_sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite://{}/test.db", folder.path().display());
        Self::start(folder, url).await
    }

    pub async fn on_postgres() -> Self {
        let server = std::env::var("TEST_POSTGRES_URL").expect("./dev test sets TEST_POSTGRES_URL");
        let schema = format!("test_{}", u64::from_le_bytes(<dyn World>::random(&SystemWorld)));
        connect(&server, &format!("CREATE SCHEMA {schema}")).await;
        Self::start(TempDir::new().unwrap(), format!("{server}?options[search_path]={schema}"))
            .await
    }

    async fn start(folder: TempDir, url: String) -> Self {
        let monday_morning: Timestamp = "2030-01-07T08:00:00Z".parse().unwrap();
        let world = Arc::new(TestWorld { millis: monday_morning.0.into(), ..TestWorld::default() });
        let storage = Arc::new(Storage { folder, url, world });
        let core = storage.open("secret", None).await.unwrap();
        let visitor = Person::visitor(router(&core));
        let token = registration::setup_token(&core).await.unwrap();
        let form = json!({ "token": token, "email": "admin@example.com", "password": PASSWORD });
        let admin = visitor.signed_in(visitor.post("/api/auth/setup", form).await);
        Self { core, admin, visitor, storage }
    }

    /// A second server on the same storage. The first stays as a crash would leave it.
    pub async fn restarted(&self, note_max_bytes: Option<i64>) -> Self {
        let core = self.storage.open("secret", note_max_bytes).await.unwrap();
        let visitor = Person::visitor(router(&core));
        Self { admin: self.admin.at(&visitor), core, visitor, storage: self.storage.clone() }
    }

    /// A visitor to a second server on the same storage, with another public address.
    pub async fn at_address(&self, url: &str) -> Person {
        let options =
            Options { public_url: url.parse().unwrap(), ..self.storage.options("secret", None) };
        Person::visitor(router(&Core::open(options).await.unwrap()))
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// A new account, named for its part in the test.
    pub async fn person(&self, name: &str) -> Person {
        let invite =
            self.admin.post("/api/admin/invites", json!({ "expiresInDays": 1 })).await.is("201");
        let form = json!({ "token": invite["token"], "email": format!("{name}@example.com"), "password": PASSWORD });
        self.visitor.signed_in(self.visitor.post("/api/auth/invite/accept", form).await)
    }

    pub async fn log_in(&self, email: &str, password: &str) -> Reply {
        self.visitor.post("/api/auth/login", json!({ "email": email, "password": password })).await
    }

    pub async fn set_limits(&self, set: Value) {
        self.admin.patch("/api/admin/limits", json!({ "set": set })).await.is("200");
    }

    pub fn advance(&self, duration: Duration) {
        self.storage.world.millis.fetch_add(duration.as_millis() as i64, Ordering::SeqCst);
    }

    /// Lets time pass, and runs every job that a server would have.
    pub async fn pass(&self, duration: Duration) {
        self.advance(duration);
        live::tend(&self.core).await.unwrap();
        search::index_quiet_notes(&self.core).await.unwrap();
        jobs::run_hourly(&self.core).await;
        jobs::run_frequent(&self.core).await;
    }

    /// Keeps every session made so far valid while days pass.
    pub async fn extend_sessions(&self) {
        self.sql("UPDATE sessions SET expires_at = expires_at * 2").await;
    }

    /// Returns how many rows the statement yields.
    pub async fn sql(&self, statement: &str) -> usize {
        connect(&self.storage.url, statement).await
    }

    pub fn stored_files(&self) -> usize {
        self.storage.folder.path().join("uploads").read_dir().unwrap().count()
    }
}

pub fn router(core: &Core) -> Router {
    let api = Api { core: core.clone(), trust_proxy: Arc::new(TrustProxy::Hops(1)) };
    knotwork_api::router(api, Router::new())
}

async fn connect(url: &str, statement: &str) -> usize {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut connection).await.unwrap().len()
}

/// The string at `key`.
pub fn text(value: &Value, key: &str) -> String {
    value[key].as_str().unwrap_or_else(|| panic!("no string {key} in {value}")).to_owned()
}

/// What each item of a list has at a JSON pointer.
pub fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

/// Asserts that `actual` has these fields, among others.
#[track_caller]
pub fn has(actual: &Value, expected: Value) {
    let fields = expected.as_object().unwrap().keys();
    let found: Value = fields
        .map(|key| (key.clone(), actual.get(key).cloned().unwrap_or(json!("absent"))))
        .collect();
    assert_eq!(found, expected);
}

/// All six rights of a role, with these on.
pub fn rights(granted: &[&str]) -> Value {
    let all = ["create", "edit", "delete", "managePublicLink", "manageMembers", "manageGroup"];
    all.into_iter().map(|right| (right, granted.contains(&right))).collect()
}
