//! Builds the browser's half of the app and embeds it, so that cargo alone makes the binary.

mod embed;
mod frontend;
mod link;
mod shrink;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// In cascade order.
const STYLES: &[&str] = &[
    "tokens.css",
    "base.css",
    "controls.css",
    "shell.css",
    "pages.css",
    "manage.css",
    "prose.css",
    "editor.css",
    "editor-widgets.css",
    "editor-tools.css",
    "first-paint.css",
    "connections.css",
    "threads.css",
    "access.css",
];

fn main() -> Result<()> {
    // Read at run time, since this script may have been compiled in another checkout.
    let root =
        Path::new(&env::var("CARGO_MANIFEST_DIR")?).parent().context("no workspace")?.to_owned();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_release = env::var("PROFILE")? == "release";
    for input in ["app", "frontend", "style", "public", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{input}");
    }

    link::pack_relocations();
    let site = out.join("site");
    if site.exists() {
        fs::remove_dir_all(&site)?;
    }
    fs::create_dir(&site)?;
    frontend::build(&root, &out, &site, is_release)?;
    let styles =
        STYLES.iter().map(|name| fs::read_to_string(root.join("style").join(name)).context(*name));
    fs::write(site.join("app.css"), tighten(&styles.collect::<Result<String>>()?))?;
    for file in fs::read_dir(root.join("public"))? {
        let file = file?;
        fs::copy(file.path(), site.join(file.file_name()))?;
    }
    embed::write_table(&site, &out, is_release)
}

/// Drops comments, indents and line breaks, since every note's page carries the style sheet.
fn tighten(css: &str) -> String {
    let code = css.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code));
    let words = code.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty());
    words.flat_map(|line| [line, if line.ends_with([';', '{', '}']) { "" } else { " " }]).collect()
}
