//! Notes as a ZIP that opens in Obsidian.

mod contents;

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use anyhow::Context;
use futures::TryStreamExt;
use knotwork_markdown::{self as markdown, link_key};
use knotwork_model::archive::ExportQuery;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::time::Timestamp;
use tokio::sync::Semaphore;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use self::contents::{Contents, relative_address};
use super::NAMES;
use super::references::{self, Reference, split_fragment};
use crate::attachments::{self, Attachment};
use crate::error::ensure;
use crate::notes::links;
use crate::rates::Budget;
use crate::workers::on_own_thread;
use crate::{Actor, Core, Result, live};

/// Exports take turns, since each fills a temporary file.
pub(crate) struct Exports(Semaphore);

impl Default for Exports {
    fn default() -> Self {
        Self(Semaphore::new(2))
    }
}

pub struct Export {
    /// Without `.zip`.
    pub name: String,
    pub bytes: u64,
    /// It has no name on the disk, so it goes when it is closed.
    pub file: File,
}

pub async fn export(core: &Core, actor: &Actor, scope: ExportQuery) -> Result<Export> {
    core.spend(Budget::ContentRead, actor.id())?;
    let _turn = core.exports.0.acquire().await;
    let contents = Contents::new(core, actor, scope).await?;
    let (core, actor) = (core.clone(), actor.clone());
    on_own_thread(async move || {
        let mut file =
            tempfile::tempfile_in(&core.data_dir).context("cannot make a temporary file")?;
        let name = contents.name.clone();
        Packer { core: &core, actor: &actor, contents, zip: ZipWriter::new(BufWriter::new(&file)) }
            .pack()
            .await?;
        let bytes = file.stream_position().context("cannot read the export")?;
        file.rewind().context("cannot read the export")?;
        Ok(Export { name, bytes, file })
    })
    .await?
}

struct Packer<'a> {
    core: &'a Core,
    actor: &'a Actor,
    contents: Contents,
    zip: ZipWriter<BufWriter<&'a File>>,
}

impl Packer<'_> {
    async fn pack(mut self) -> Result<()> {
        let options = options(self.core.now());
        for folder in &self.contents.folders {
            self.zip.add_directory(folder, options).map_err(anyhow::Error::from)?;
        }
        for (note, touched_at) in std::mem::take(&mut self.contents.notes) {
            ensure(!self.core.stopping.is_cancelled(), Code::ServerBusy)?;
            match self.add(note, touched_at).await {
                // It was deleted meanwhile.
                Err(error) if error.is(Code::NotFound) => {}
                added => added?,
            }
        }
        if !self.contents.real_names.is_empty() {
            self.write(
                NAMES,
                options,
                serde_json::json!(self.contents.real_names).to_string().as_bytes(),
            )?;
        }
        Ok(self.zip.finish().map_err(anyhow::Error::from)?.flush().map_err(anyhow::Error::from)?)
    }

    async fn add(&mut self, note: NoteId, touched_at: Timestamp) -> Result<()> {
        let (core, path) = (self.core, self.contents.paths[&note].clone());
        let text = live::peek(core, note).await?.0;
        let (found, text) =
            core.compute(text.len(), move || (references::find(&text), text)).await?;
        let mut bound: HashMap<String, NoteId> = HashMap::new();
        if found.iter().any(|reference| matches!(reference, Reference::Wiki(_))) {
            bound.extend(
                links::list(core, self.actor, note)
                    .await?
                    .links
                    .into_iter()
                    .map(|link| (link.key, link.id)),
            );
        }
        let own = attachments::of_note(&mut core.db.reader(), note).await?;
        let (mut packed, mut replacements) = (HashMap::new(), Vec::new());
        for reference in found {
            match reference {
                Reference::Wiki(wiki) => {
                    let target = bound
                        .get(&link_key(&wiki.link.title))
                        .and_then(|id| self.contents.wikilink(*id));
                    if let Some((name, title)) =
                        target.filter(|(name, _)| link_key(name) != link_key(&wiki.link.title))
                    {
                        let alias = wiki
                            .link
                            .alias
                            .as_deref()
                            .or(references::fits_wikilink(title).then_some(title));
                        replacements.push((wiki.link.range.clone(), wiki.spell(&name, alias)));
                    }
                }
                Reference::Address { range, address } => {
                    let (target, fragment) =
                        split_fragment(address.trim_start_matches(&core.origin()));
                    let file = markdown::upload_id(target)
                        .and_then(|id| own.iter().find(|file| file.id.to_string() == id));
                    if let Some(file) = file.filter(|file| !packed.contains_key(&file.id)) {
                        packed.insert(file.id, self.attach(file).await?);
                    }
                    let linked =
                        || self.contents.paths.get(&target.strip_prefix("/notes/")?.parse().ok()?);
                    let to = file.and_then(|file| packed[&file.id].as_ref()).or_else(linked);
                    replacements.extend(to.map(|to| {
                        (range, relative_address(&path, to) + &fragment.replacen("#h-", "#", 1))
                    }));
                }
            }
        }
        self.write(&path, options(touched_at), references::replace(&text, replacements).as_bytes())
    }

    /// Returns its path, unless its file is gone.
    async fn attach(&mut self, file: &Attachment) -> Result<Option<String>> {
        let mut chunks = match attachments::open(self.core, file).await {
            Err(error) if error.is(Code::NotFound) => return Ok(None),
            chunks => chunks?,
        };
        let path = self.contents.place_attachment(&file.name);
        self.write(
            &path,
            options(self.core.now()).compression_method(CompressionMethod::Stored),
            &[],
        )?;
        while let Some(chunk) = chunks.try_next().await? {
            self.zip.write_all(&chunk).map_err(anyhow::Error::from)?;
        }
        Ok(Some(path))
    }

    fn write(&mut self, path: &str, options: SimpleFileOptions, content: &[u8]) -> Result<()> {
        self.zip.start_file(path, options).map_err(anyhow::Error::from)?;
        Ok(self.zip.write_all(content).map_err(anyhow::Error::from)?)
    }
}

fn options(modified_at: Timestamp) -> SimpleFileOptions {
    let utc = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::from_millisecond(modified_at.0).unwrap_or_default());
    let [month, day, hour, minute, second] =
        [utc.month(), utc.day(), utc.hour(), utc.minute(), utc.second()].map(i8::unsigned_abs);
    let time = zip::DateTime::from_date_and_time(
        utc.year().unsigned_abs(),
        month,
        day,
        hour,
        minute,
        second,
    );
    SimpleFileOptions::default().last_modified_time(time.unwrap_or_default())
}
