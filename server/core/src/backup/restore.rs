//! Filling an empty site from a backup. No server may be running on it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use knotwork_model::id::UploadId;
use knotwork_model::time::Timestamp;
use tempfile::NamedTempFile;
use zip::ZipArchive;

use super::{MANIFEST, Manifest, SECRET_FILE, TABLES, UPLOADS, rows};
use crate::db::Db;
use crate::store::{Store, upload_path};
use crate::workers::on_own_thread;
use crate::{Locations, SystemWorld, World, accounts};

type Archive = ZipArchive<BufReader<File>>;

/// Returns when the backup was taken. If this fails, the site is still empty.
pub async fn restore(backup: PathBuf, locations: Locations) -> Result<Timestamp> {
    on_own_thread(async move || {
        let file =
            File::open(&backup).with_context(|| format!("cannot read {}", backup.display()))?;
        let (mut zip, manifest) = open(file).context("that is not a whole Knotwork backup")?;
        let (files, db) = (Store::open(&locations).await?, Db::connect(&locations).await?);
        ensure!(
            manifest.migrations <= db.migrations(),
            "the backup is from a newer Knotwork; restore it with that"
        );
        // The next start takes the rows through the remaining migrations.
        db.migrate_up_to(manifest.migrations).await?;
        let filled = fill(&db, &files, &mut zip, &locations.data_dir).await;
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

async fn fill(db: &Db, files: &Store, zip: &mut Archive, data_dir: &Path) -> Result<()> {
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
    for index in 0..zip.len() {
        let entry = zip.by_index(index)?;
        let name = entry.name()?.into_owned();
        let table =
            name.strip_prefix(TABLES).map(|table| tables.iter().find(|known| *known == table));
        let restored = match (table, name.strip_prefix(UPLOADS).map(str::parse::<UploadId>)) {
            (Some(Some(table)), _) => rows::load(&mut tx, table, BufReader::new(entry)).await,
            (_, Some(Ok(id))) => files.copy_in(upload_path(id), entry.size(), entry).await,
            _ if name == SECRET_FILE => write_secret(data_dir, entry),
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

fn write_secret(folder: &Path, mut content: impl Read) -> Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    io::copy(&mut content, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(SECRET_FILE))?;
    Ok(())
}
