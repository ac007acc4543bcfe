//! Archives with sound checksums around fuzzed contents, which a mutated archive never has.

use std::io::{Cursor, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::parts;

/// Each part of the input is a file: its path, a line end, and its content.
fn files(input: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    parts(input).into_iter().map(|part| {
        let mut halves = part.splitn(2, |&byte| byte == b'\n');
        (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
    })
}

pub fn zip(input: &[u8]) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, content) in files(input) {
        // The writer refuses a path that it has already.
        if zip.start_file(String::from_utf8_lossy(path), options).is_ok() {
            zip.write_all(content)?;
        }
    }
    Ok(zip.finish()?.into_inner())
}

pub fn tar(input: &[u8]) -> Result<Vec<u8>> {
    let mut tar = tar::Builder::new(Vec::new());
    for (path, content) in files(input) {
        // Written by hand, since the builder refuses the paths that matter most here.
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name.iter_mut().zip(path).for_each(|(slot, byte)| *slot = *byte);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content)?;
    }
    Ok(tar.into_inner()?)
}

pub fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
