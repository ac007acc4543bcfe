//! An import, from its archive to its notes. It may be refused, but nothing may fail.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::site::{self, Site};
use crate::{SEPARATOR, pack};

/// What the first byte says that the rest is.
const FILES_FOR_ZIP: u8 = 0;
const FILES_FOR_TAR: u8 = 1;
const ZIP: u8 = 2;
const TAR: u8 = 3;

const BOUNDARY: &str = "b0a1d5e2c7f94836";

pub fn check(input: &[u8]) -> Result<bool> {
    let Some((kind, rest)) = input.split_first() else { return Ok(false) };
    let (name, archive) = match kind % 4 {
        FILES_FOR_ZIP => ("a.zip", pack::zip(rest)?),
        FILES_FOR_TAR => ("a.tgz", pack::gzip(&pack::tar(rest)?)?),
        ZIP => ("a.zip", rest.to_vec()),
        _ => ("a.tgz", pack::gzip(rest)?),
    };
    site::with(async |site| import(site, name, &archive).await)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let id = "0123456789abcdef0123456789abcdef";
    let files =
        |files: &[&str]| Vec::from_iter(files.iter().map(|file| file.as_bytes())).join(SEPARATOR);
    let vault = files(&[
        "a/One.md\n---\nk: v\n---\n[[字#h|b]] ![[p.png|9]] [c](../字.md#h) <img src=\"p.png\">",
        "字.md\n# h\n![d](a/p.png) [e][f]\n\n[f]: <a/One.md>",
        "a/p.png\npicture",
        ".knotwork/names.json\n{\"a\":\"A/B\",\"字.md\":\"Word\"}",
    ]);
    let notion = files(&[
        &format!("Page {id}.md\n# Page\n[t](Page%20{id}/T%20{id}.csv)"),
        &format!("Page {id}/T {id}.csv\na,b\n1,\"2\""),
        &format!("Page {id}/T {id}_all.csv\na,b\n3,4"),
    ]);
    let one = b"One.md\ntext";
    let seeds = [
        (FILES_FOR_ZIP, vault),
        (FILES_FOR_TAR, notion),
        (ZIP, pack::zip(one)?),
        (TAR, pack::tar(one)?),
    ];
    Ok(seeds.map(|(kind, rest)| [vec![kind], rest].concat()).into())
}

async fn import(site: &Site, name: &str, archive: &[u8]) -> Result<bool> {
    let head = format!(
        "--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
    );
    let form = [head.as_bytes(), archive, format!("\r\n--{BOUNDARY}--\r\n").as_bytes()].concat();
    let media_type = format!("multipart/form-data; boundary={BOUNDARY}");
    let started = site.send(None, ("POST", "/api/import/personal"), &media_type, form).await?;
    if !started.status().is_success() {
        return Ok(false);
    }
    loop {
        let import = site.call("GET", "/api/import", Value::Null).await?;
        if import["finished"] == true {
            ensure!(import["failure"]["code"] != "internal", "the import failed inside");
            return Ok(import["failure"].is_null() && import["total"] != 0);
        }
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}
