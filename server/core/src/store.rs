//! Where files are kept: the data folder, or an S3 bucket with the same layout.

use std::io::Read;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use knotwork_model::id::UploadId;
use knotwork_model::time::SECOND;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;
use url::Url;

use crate::{Core, outbound};

const UPLOADS: &str = "uploads";
/// S3 takes no smaller part, and 10,000 of them.
const PART_BYTES: u64 = 5 << 20;
const MAX_PARTS: u64 = 9000;

/// Where a site keeps what it stores.
#[derive(Clone)]
pub struct Locations {
    pub data_dir: PathBuf,
    /// SQLite in the data folder if `None`.
    pub database_url: Option<String>,
    /// The data folder if `None`.
    pub storage_url: Option<Url>,
}

pub(crate) struct Store {
    objects: Arc<dyn ObjectStore>,
    /// `None` for the data folder.
    pub url: Option<Url>,
}

impl Store {
    pub async fn open(Locations { data_dir, storage_url, .. }: &Locations) -> Result<Self> {
        let folder = if storage_url.is_none() { &data_dir.join(UPLOADS) } else { data_dir };
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let objects: Arc<dyn ObjectStore> = match storage_url {
            None => Arc::new(LocalFileSystem::new_with_prefix(data_dir)?.with_fsync(true)),
            Some(url) => Arc::new(
                bucket(url).await.context("cannot use STORAGE_URL with these AWS_* variables")?,
            ),
        };
        Ok(Self { objects, url: storage_url.clone() })
    }

    /// The file appears when the writer is shut down.
    pub fn writer(&self, path: Path, expected_bytes: u64) -> BufWriter {
        let part = PART_BYTES.max(expected_bytes / MAX_PARTS);
        BufWriter::with_capacity(self.objects.clone(), path, part as usize).with_max_concurrency(1)
    }

    /// Reading blocks, so call this on a thread of its own.
    pub async fn copy_in(&self, path: Path, bytes: u64, mut content: impl Read) -> Result<()> {
        let (mut file, mut chunk) = (self.writer(path, bytes), vec![0; 1 << 16]);
        loop {
            match content.read(&mut chunk)? {
                0 => return Ok(file.shutdown().await?),
                read => file.write_all(&chunk[..read]).await?,
            }
        }
    }
}

impl Deref for Store {
    type Target = dyn ObjectStore;

    fn deref(&self) -> &Self::Target {
        &*self.objects
    }
}

impl Core {
    /// For a server that is starting.
    pub async fn record_store(&self) -> crate::Result<()> {
        let record = sql!(
            "INSERT INTO store (id, url) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET url = $1",
            self.files.url.as_ref().map_or("", Url::as_str),
        );
        record.run(&mut self.db.writer()).await.map(drop)
    }

    /// For a command that reads or writes attachments.
    pub async fn check_store(&self) -> Result<()> {
        let recorded: Option<String> =
            sql!("SELECT url FROM store").optional(&mut self.db.reader()).await?;
        match recorded.filter(|url| url != self.files.url.as_ref().map_or("", Url::as_str)) {
            None => Ok(()),
            Some(url) if url.is_empty() => {
                bail!("the server keeps its files in DATA_DIR; unset STORAGE_URL")
            }
            Some(url) => bail!("the server keeps its files at {url}; give that as STORAGE_URL"),
        }
    }
}

pub(crate) fn upload_path(id: UploadId) -> Path {
    format!("{UPLOADS}/{id}").into()
}

async fn bucket(url: &Url) -> Result<impl ObjectStore + use<>> {
    let name = url.host_str().filter(|_| url.scheme() == "s3");
    let name = name.context("it must look like s3://bucket/prefix")?;
    ensure!(url.username().is_empty(), "keys belong in the variables, not in the address");
    outbound::enable_tls();
    let bucket = AmazonS3Builder::from_env()
        .with_bucket_name(name)
        // A person waits for each request, and a download lasts as long as their link needs.
        .with_retry(RetryConfig { retry_timeout: 10 * SECOND, ..RetryConfig::default() })
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h")
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), "60s");
    let store = PrefixStore::new(bucket.build()?, Path::from_url_path(url.path())?);
    // Wrong keys should stop the start, not the first upload.
    store.put(&"write-check".into(), "Knotwork can write here.".into()).await?;
    Ok(store)
}
