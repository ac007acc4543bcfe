//! Compresses the site's files and writes the table that the server includes.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

/// The files refer to each other by relative name, so one hash names the folder of them all.
pub fn write_table(site: &Path, out: &Path, is_release: bool) -> Result<()> {
    let (mut table, mut hash) = (String::new(), Sha256::new());
    for (index, path) in files(site)?.iter().enumerate() {
        let name = path.strip_prefix(site)?.to_string_lossy().replace('\\', "/");
        let bytes = fs::read(path)?;
        hash.update(&name);
        hash.update(&bytes);

        let (brotli, gzip) = (out.join(format!("{index}.br")), out.join(format!("{index}.gz")));
        let mut encoder =
            brotli::CompressorWriter::new(Vec::new(), 4096, if is_release { 11 } else { 1 }, 22);
        encoder.write_all(&bytes)?;
        fs::write(&brotli, encoder.into_inner())?;
        let level = if is_release { Compression::best() } else { Compression::fast() };
        let mut encoder = GzEncoder::new(Vec::new(), level);
        encoder.write_all(&bytes)?;
        fs::write(&gzip, encoder.finish()?)?;

        let media_type = mime_guess::from_path(path).first_or_octet_stream().to_string();
        writeln!(
            table,
            "Asset {{ name: {name:?}, media_type: {media_type:?}, plain: include_bytes!({path:?}), \
             brotli: include_bytes!({brotli:?}), gzip: include_bytes!({gzip:?}) }},"
        )?;
    }
    let hash: String = hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let source = format!(
        "pub const FOLDER: &str = \"assets/{hash}\";\nstatic ASSETS: &[Asset] = &[{table}];"
    );
    Ok(fs::write(out.join("assets.rs"), source)?)
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        paths.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    paths.sort();
    Ok(paths)
}
