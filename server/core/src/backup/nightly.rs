//! A backup each night, into the data folder.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use knotwork_model::backups::{BackupFile, BackupSettings, Backups};
use knotwork_model::time::HOUR;

use crate::error::in_range;
use crate::{Admin, Core, Result};

const PREFIX: &str = "knotwork-";
const SUFFIX: &str = ".zip";
/// In UTC.
const STARTING_HOUR: u32 = 2;

pub async fn get(core: &Core, _: &Admin) -> Result<Backups> {
    let (keep, failure) =
        sql!("SELECT backups_kept, backup_failure FROM site").one(&mut core.db.reader()).await?;
    Ok(Backups { keep, failure, files: files(core) })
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
    let path = folder(core).join(format!("{PREFIX}{}{SUFFIX}", &night[.."YYYY-MM-DD".len()]));
    if keep == 0 || path.exists() {
        return Ok(());
    }
    let outcome = take(core, path, keep).await;
    let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
    sql!("UPDATE site SET backup_failure = $1", failure).run(&mut core.db.writer()).await?;
    Ok(outcome?)
}

async fn take(core: &Core, path: PathBuf, keep: usize) -> anyhow::Result<()> {
    fs::create_dir_all(folder(core)).context("cannot create the folder for backups")?;
    super::write(core, path).await?;
    let mut old = files(core).into_iter().skip(keep);
    old.try_for_each(|file| fs::remove_file(folder(core).join(file.name)))
        .context("cannot delete an old backup")
}

/// Newest first. Files that an operator has put beside them are left alone.
fn files(core: &Core) -> Vec<BackupFile> {
    let describe = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let date = name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?;
        date.parse::<jiff::civil::Date>().ok().filter(|parsed| parsed.to_string() == date)?;
        Some(BackupFile { name, bytes: entry.metadata().ok()?.len() as i64 })
    };
    let mut files: Vec<_> =
        fs::read_dir(folder(core)).into_iter().flatten().flatten().filter_map(describe).collect();
    files.sort_by(|one, other| other.name.cmp(&one.name));
    files
}

fn folder(core: &Core) -> PathBuf {
    core.data_dir.join("backups")
}
