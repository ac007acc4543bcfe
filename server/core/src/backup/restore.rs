//! Filling an empty site from a backup. No server may be running on it.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use knotwork_model::id::UploadId;
use knotwork_model::time::Timestamp;
use tempfile::NamedTempFile;
use zip::ZipArchive;

use super::{MANIFEST, Manifest, SECRET_FILE, TABLES, UPLOADS, rows};
use crate::context::UPLOADS_FOLDER;
use crate::db::Db;
use crate::workers::on_own_thread;
use crate::{SystemWorld, World, accounts};

type Archive = ZipArchive<BufReader<File>>;

/// Returns when the backup was taken. If this fails, the site is still empty.
pub async fn restore(
    backup: PathBuf,
    data_dir: PathBuf,
    database_url: Option<String>,
) -> Result<Timestamp> {
    on_own_thread(async move || {
        let file =
            File::open(&backup).with_context(|| format!("cannot read {}", backup.display()))?;
        let (mut zip, manifest) = open(file).context("that is not a whole Knotwork backup")?;
        let db = Db::connect(database_url.as_deref(), &data_dir).await?;
        ensure!(
            manifest.migrations <= db.migrations(),
            "the backup is from a newer Knotwork; restore it with that"
        );
        // The next start takes the rows through the remaining migrations.
        db.migrate_up_to(manifest.migrations).await?;
        let filled = fill(&db, &mut zip, &data_dir).await;
        db.close().await;
        filled.map(|()| manifest.created_at)
    })
    .await?
}

fn open(file: File) -> Result<(Archive, Manifest)> {
    let mut zip = ZipArchive::new(BufReader::new(file))?;
    let manifest = serde_json::from_reader(zip.by_name(MANIFEST)?)?;
    Ok((zip, manifest))
}

async fn fill(db: &Db, zip: &mut Archive, data_dir: &Path) -> Result<()> {
    let mut tx = db.begin().await?;
    ensure!(
        !accounts::any_exist(&mut tx).await?,
        "there is already a site here. Restore into a new DATA_DIR, or an empty database"
    );
    let tables = db.tables(&mut tx).await?;
    db.defer_references(&mut tx, true).await?;
    // Migrations and a first start add rows of their own.
    for table in &tables {
        sql!("DELETE FROM {table}").run(&mut tx).await?;
    }
    let uploads = data_dir.join(UPLOADS_FOLDER);
    fs::create_dir_all(&uploads)?;
    for index in 0..zip.len() {
        let entry = zip.by_index(index)?;
        let name = entry.name()?.into_owned();
        let table =
            name.strip_prefix(TABLES).map(|table| tables.iter().find(|known| *known == table));
        let restored = match (table, name.strip_prefix(UPLOADS).map(str::parse::<UploadId>)) {
            (Some(Some(table)), _) => rows::load(&mut tx, table, BufReader::new(entry)).await,
            (_, Some(Ok(id))) => write_file(&uploads, &id.to_string(), entry),
            _ if name == SECRET_FILE => write_file(data_dir, SECRET_FILE, entry),
            _ if name == MANIFEST => Ok(()),
            _ => Err(anyhow::anyhow!("it does not belong in a backup")),
        };
        restored.with_context(|| format!("cannot restore {name}"))?;
    }
    // The search index differs between the engines. The server rebuilds it from these.
    sql!("INSERT INTO search_entries (note_id, changes, changed_at) SELECT id, 1, 0 FROM notes")
        .run(&mut tx)
        .await?;
    sql!("UPDATE site SET restored_at = $1", SystemWorld.now()).run(&mut tx).await?;
    db.defer_references(&mut tx, false).await?;
    Ok(tx.commit().await?)
}

fn write_file(folder: &Path, name: &str, mut content: impl Read) -> Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    io::copy(&mut content, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    Ok(())
}
