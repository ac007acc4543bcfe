//! A backup each night, kept beside the attachments.

use std::fs::{self, File};

use anyhow::Context;
use knotwork_model::backups::{BackupFile, BackupSettings, Backups};
use knotwork_model::time::HOUR;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStoreExt};

use crate::error::in_range;
use crate::workers::on_own_thread;
use crate::{Admin, Core, Result};

const FOLDER: &str = "backups";
const PREFIX: &str = "knotwork-";
const SUFFIX: &str = ".zip";
/// In UTC.
const STARTING_HOUR: u32 = 2;

pub async fn get(core: &Core, _: &Admin) -> Result<Backups> {
    let (keep, failure) =
        sql!("SELECT backups_kept, backup_failure FROM site").one(&mut core.db.reader()).await?;
    Ok(Backups { keep, failure, files: files(core).await? })
}

pub async fn change(core: &Core, admin: &Admin, settings: BackupSettings) -> Result<Backups> {
    let keep = in_range("keep", settings.keep, 0..=365)?;
    sql!("UPDATE site SET backups_kept = $1, backup_failure = NULL", keep)
        .run(&mut core.db.writer())
        .await?;
    get(core, admin).await
}

/// Takes the last night's backup if it is missing, and only then deletes the oldest.
pub(crate) async fn take_if_due(core: &Core) -> Result<()> {
    let keep: usize = sql!("SELECT backups_kept FROM site").one(&mut core.db.reader()).await?;
    let night = (core.now() - STARTING_HOUR * HOUR).to_string();
    let name = format!("{PREFIX}{}{SUFFIX}", &night[.."YYYY-MM-DD".len()]);
    if keep == 0 || files(core).await?.iter().any(|file| file.name == name) {
        return Ok(());
    }
    let outcome = take(core, &name, keep).await;
    let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
    sql!("UPDATE site SET backup_failure = $1", failure).run(&mut core.db.writer()).await?;
    Ok(outcome?)
}

async fn take(core: &Core, name: &str, keep: usize) -> anyhow::Result<()> {
    let folder = core.data_dir.join(FOLDER);
    fs::create_dir_all(&folder).context("cannot create the folder for backups")?;
    let local = folder.join(name);
    super::write(core, local.clone()).await?;
    if core.files.url.is_some() {
        let (core, path, file) = (core.clone(), path(name), File::open(&local)?);
        let bytes = file.metadata()?.len();
        let sent = on_own_thread(async move || core.files.copy_in(path, bytes, file).await).await;
        fs::remove_file(local)?;
        sent?.context("cannot put the backup in STORAGE_URL")?;
    }
    for old in files(core).await?.into_iter().skip(keep) {
        core.files.delete(&path(&old.name)).await.context("cannot delete an old backup")?;
    }
    Ok(())
}

/// Newest first. Files that an operator has put beside them are left alone.
async fn files(core: &Core) -> Result<Vec<BackupFile>> {
    let describe = |file: ObjectMeta| {
        let name = file.location.filename()?.to_owned();
        let date = name.strip_circumfix(PREFIX, SUFFIX)?;
        date.parse::<jiff::civil::Date>().ok().filter(|parsed| parsed.to_string() == date)?;
        Some(BackupFile { name, bytes: file.size as i64 })
    };
    let listed = core.files.list_with_delimiter(Some(&FOLDER.into())).await?;
    let mut files = Vec::from_iter(listed.objects.into_iter().filter_map(describe));
    files.sort_by(|one, other| other.name.cmp(&one.name));
    Ok(files)
}

fn path(name: &str) -> Path {
    format!("{FOLDER}/{name}").into()
}
