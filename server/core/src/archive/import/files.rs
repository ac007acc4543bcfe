//! The files to import, one after another in a temporary file. Nothing is ever written under a
//! name that came from outside, so no path can escape.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;

use anyhow::Context;
use flate2::read::GzDecoder;
use knotwork_model::archive::{SkipReason, Skipped};
use knotwork_model::error::Code;
use knotwork_model::text;
use zip::ZipArchive;

use crate::archive::NAMES;
use crate::error::ensure;
use crate::{Core, Error, Result};

const MAX_BYTES: u64 = 4 << 30;
const MAX_FILES: usize = 100_000;
const MAX_PATH_BYTES: usize = 2048;
/// The libraries read a ZIP's directory, and a tar entry's name, into memory whatever its size.
const MAX_INDEX_BYTES: u64 = 48 << 20;
const MAX_DEPTH: usize = 32;
/// An archive may unpack to this many times its size, plus `RATIO_SLACK`.
const MAX_RATIO: u64 = 100;
const RATIO_SLACK: u64 = 32 << 20;

pub(super) struct Files {
    spool: File,
    room: u64,
    pub entries: Vec<Entry>,
    /// Those that an archive lists, which may be empty.
    pub folders: Vec<String>,
    pub skipped: Vec<Skipped>,
}

pub(super) struct Entry {
    /// Relative, with `/` between its parts.
    pub path: String,
    offset: u64,
    pub bytes: u64,
}

impl Files {
    pub fn new(core: &Core) -> Result<Self> {
        let spool =
            tempfile::tempfile_in(&core.data_dir).context("cannot make a temporary file")?;
        Ok(Self {
            spool,
            room: MAX_BYTES,
            entries: Vec::new(),
            folders: Vec::new(),
            skipped: Vec::new(),
        })
    }

    pub fn add(&mut self, path: &str, content: impl Read) -> Result<()> {
        if self.begin(path)? {
            self.append(content)?;
        }
        Ok(())
    }

    /// Starts a file, unless its path is unsafe.
    pub fn begin(&mut self, path: &str) -> Result<bool> {
        self.ensure_few_enough()?;
        let offset = self.spool.seek(SeekFrom::End(0)).map_err(anyhow::Error::from)?;
        match safe_path(path) {
            Some(path) => self.entries.push(Entry { path, offset, bytes: 0 }),
            None => self.skip(path, SkipReason::UnsafePath),
        }
        Ok(safe_path(path).is_some())
    }

    /// Adds to the file that was begun last.
    pub fn append(&mut self, content: impl Read) -> Result<()> {
        let bytes =
            io::copy(&mut content.take(self.room + 1), &mut self.spool).map_err(failed_copy)?;
        ensure(
            bytes <= self.room,
            Code::ContentTooLarge.because("The files are too large, or too tightly packed."),
        )?;
        self.room -= bytes;
        self.entries.last_mut().context("no file was begun")?.bytes += bytes;
        Ok(())
    }

    /// A file, or all that a folder holds.
    pub fn add_from_disk(&mut self, source: &Path) -> Result<()> {
        let unreadable = || format!("cannot read {}", source.display());
        match source.is_dir() {
            true => self.add_folder(source, ""),
            false => self.add(
                &source.file_name().unwrap_or_default().to_string_lossy(),
                File::open(source).with_context(unreadable)?,
            ),
        }
    }

    /// Opens archives if they are all that there is. Beside notes, an archive is an attachment.
    pub fn unpacked(mut self, core: &Core) -> Result<Self> {
        let room = MAX_BYTES.min((MAX_BYTES - self.room) * MAX_RATIO + RATIO_SLACK);
        // Notion splits a large export into ZIPs inside a ZIP.
        for _ in 0..2 {
            let (archives, others): (Vec<_>, Vec<_>) = self
                .entries
                .iter()
                .partition(|entry| is_archive(&entry.path) && !is_hidden(&entry.path));
            if archives.is_empty() || !others.iter().all(|entry| is_hidden(&entry.path)) {
                break;
            }
            let mut inner = Self { room, skipped: self.skipped.clone(), ..Self::new(core)? };
            others.iter().for_each(|entry| inner.skip(&entry.path, SkipReason::Hidden));
            for archive in archives {
                let content = self.open(archive)?;
                match extension(&archive.path).as_str() {
                    "zip" => inner.add_zip(content)?,
                    _ => inner.add_tar(GzDecoder::new(content))?,
                }
            }
            self = inner;
        }
        Ok(self)
    }

    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(entry.bytes as usize);
        self.open(entry)?.read_to_end(&mut bytes).map_err(anyhow::Error::from)?;
        Ok(bytes)
    }

    /// Only one can be read at a time.
    pub fn open(&self, entry: &Entry) -> Result<Take<&File>> {
        (&self.spool).seek(SeekFrom::Start(entry.offset)).map_err(anyhow::Error::from)?;
        Ok((&self.spool).take(entry.bytes))
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        let listed = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for item in listed.with_context(|| format!("cannot read {}", folder.display()))? {
            let path = format!("{prefix}{}", decode_name(item.file_name().as_encoded_bytes()));
            match item.file_type() {
                Ok(kind) if kind.is_dir() && is_hidden(&path) && !NAMES.starts_with(&path) => {
                    self.skip(&format!("{path}/"), SkipReason::Hidden)
                }
                Ok(kind) if kind.is_dir() => {
                    self.list_folder(&path)?;
                    self.add_folder(&item.path(), &format!("{path}/"))?;
                }
                Ok(kind) if !kind.is_file() => self.skip(&path, SkipReason::UnsafePath),
                _ => match File::open(item.path()) {
                    Ok(file) => self.add(&path, file)?,
                    Err(_) => self.skip(&path, SkipReason::Unreadable),
                },
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, content: impl Read + Seek) -> Result<()> {
        let allowance = Cell::new(MAX_INDEX_BYTES);
        let mut zip =
            ZipArchive::new(BufReader::new(Metered(content, &allowance))).map_err(|_| damaged())?;
        allowance.set(u64::MAX);
        let names: Vec<_> = zip.file_names_raw().take(MAX_FILES + 1).map(decode_name).collect();
        for (index, path) in names.iter().enumerate() {
            self.ensure_few_enough()?;
            match zip.by_index(index) {
                _ if path.ends_with(['/', '\\']) => self.list_folder(path)?,
                Ok(file) if file.is_symlink() => self.skip(path, SkipReason::UnsafePath),
                Ok(file) => self.add(path, file)?,
                Err(_) => self.skip(path, SkipReason::Unreadable),
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, content: impl Read) -> Result<()> {
        let allowance = Cell::new(MAX_INDEX_BYTES);
        // Headers and skipped files are unpacked too, so the bound is on the whole stream.
        let mut tar = tar::Archive::new(Metered(content.take(self.room), &allowance));
        for item in tar.entries().map_err(|_| damaged())? {
            self.ensure_few_enough()?;
            let item = item.map_err(|_| damaged())?;
            let (path, kind, size) =
                (decode_name(&item.path_bytes()), item.header().entry_type(), item.size());
            allowance.set(size.saturating_add(MAX_INDEX_BYTES));
            if kind.is_dir() {
                self.list_folder(&path)?;
            } else if kind.is_file() && self.begin(&path)? {
                self.append(item)?;
                self.entries.last().filter(|entry| entry.bytes == size).ok_or_else(damaged)?;
                continue;
            } else if kind.is_symlink() || kind.is_hard_link() {
                self.skip(&path, SkipReason::UnsafePath);
            }
            io::copy(&mut { item }, &mut io::sink()).map_err(failed_copy)?;
        }
        Ok(())
    }

    fn list_folder(&mut self, path: &str) -> Result<()> {
        self.folders.extend(safe_path(path));
        self.ensure_few_enough()
    }

    fn skip(&mut self, path: &str, reason: SkipReason) {
        self.skipped.push(Skipped { path: text::cut(path, MAX_PATH_BYTES).to_owned(), reason });
    }

    fn ensure_few_enough(&self) -> Result<()> {
        let count = self.entries.len() + self.folders.len() + self.skipped.len();
        ensure(
            count < MAX_FILES,
            Code::ContentTooLarge.because("One import takes 100,000 files at most."),
        )
    }
}

/// Fails once it has read what the cell allows.
struct Metered<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.set(self.1.get().checked_sub(count as u64).ok_or(io::ErrorKind::InvalidData)?);
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// In lower case.
pub(super) fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

fn is_archive(path: &str) -> bool {
    matches!(extension(path).as_str(), "zip" | "tgz") || path.to_lowercase().ends_with(".tar.gz")
}

fn safe_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let is_safe = (1..=MAX_DEPTH).contains(&parts.len()) && !parts.contains(&"..");
    (is_safe && path.len() <= MAX_PATH_BYTES && !path.contains('\0')).then(|| parts.join("/"))
}

/// macOS leaves UTF-8 names unflagged, and Chinese Windows writes GBK.
fn decode_name(raw: &[u8]) -> String {
    str::from_utf8(raw).map_or_else(|_| encoding_rs::GBK.decode(raw).0.into_owned(), str::to_owned)
}

fn failed_copy(error: io::Error) -> Error {
    if error.raw_os_error().is_some() { anyhow::Error::from(error).into() } else { damaged() }
}

fn damaged() -> Error {
    Code::InvalidBody.because("The archive is damaged, incomplete or too large.").into()
}
