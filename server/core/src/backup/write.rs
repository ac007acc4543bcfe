//! Taking a backup while the server runs.

use std::fs;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use knotwork_model::error::Code;
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{MANIFEST, Manifest, SECRET_FILE, TABLES, UPLOADS, rows};
use crate::attachments::{self, Attachment};
use crate::secret::Secret;
use crate::workers::on_own_thread;
use crate::{Core, site};

/// A restore signs everyone out, since a session may have been ended after the backup.
const LEFT_OUT: [&str; 4] = ["sessions", "login_failures", "imports", "store"];

/// The file appears only once it is whole, and only its owner can read it.
pub async fn write(core: &Core, path: PathBuf) -> Result<()> {
    let core = core.clone();
    on_own_thread(async move || {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let file = NamedTempFile::new_in(folder)
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        let mut zip = ZipWriter::new(BufWriter::new(file.as_file()));
        fill(&core, &mut zip).await?;
        zip.finish()?.flush()?;
        file.as_file().sync_all()?;
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(())
    })
    .await?
}

async fn fill(core: &Core, zip: &mut ZipWriter<impl Write + Seek>) -> Result<()> {
    let options = SimpleFileOptions::default().large_file(true).unix_permissions(0o600);
    zip.start_file(MANIFEST, options)?;
    serde_json::to_writer(
        &mut *zip,
        &Manifest { migrations: core.db.migrations(), created_at: core.now() },
    )?;
    if let Some(secret) = generated_secret(core) {
        zip.start_file(SECRET_FILE, options)?;
        zip.write_all(secret.as_bytes())?;
    }

    let mut snapshot = core.db.snapshot().await?;
    for table in core
        .db
        .tables(&mut snapshot)
        .await?
        .iter()
        .filter(|table| !LEFT_OUT.contains(&table.as_str()))
    {
        zip.start_file(format!("{TABLES}{table}"), options.compression_level(Some(1)))?;
        rows::dump(&mut snapshot, table, zip)
            .await
            .with_context(|| format!("cannot read {table}"))?;
    }
    let files: Vec<Attachment> =
        sql!("SELECT * FROM uploads WHERE note_id IS NOT NULL").all(&mut snapshot).await?;
    drop(snapshot);

    // A file never changes, so it can be copied after the snapshot has ended.
    let (count, mut gone) = (files.len(), 0);
    for file in files {
        ensure!(!core.stopping.is_cancelled(), "the server is stopping");
        let mut chunks = match attachments::open(core, &file).await {
            Err(error) if error.is(Code::NotFound) => {
                tracing::warn!(id = %file.id, "an attachment is gone, and is not in the backup");
                gone += 1;
                continue;
            }
            chunks => chunks?,
        };
        zip.start_file(
            format!("{UPLOADS}{}", file.id),
            options.compression_method(CompressionMethod::Stored),
        )?;
        while let Some(chunk) = chunks.try_next().await? {
            zip.write_all(&chunk)?;
        }
    }
    // One may have been deleted since the snapshot.
    ensure!(gone < count.max(2), "none of the attachments are in this DATA_DIR or STORAGE_URL");
    Ok(())
}

/// A secret that the operator supplies is theirs to keep.
fn generated_secret(core: &Core) -> Option<String> {
    let stored = fs::read_to_string(core.data_dir.join(SECRET_FILE)).ok()?;
    (site::secret_check(&Secret::new(stored.trim())) == site::secret_check(&core.secret))
        .then_some(stored)
}
