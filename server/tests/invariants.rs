//! The invariants of ARCHITECTURE.md that the source text can show.

#![expect(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

const PURE_CRATES: [&str; 4] = ["app/model", "app/markdown", "app/sync", "app/editor"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// Asserts that under `path` only the `allowed` files mention any of `words`.
#[track_caller]
fn check(path: &str, words: &[&str], allowed: &[&str]) {
    let mut found = files(root().join(path));
    found.retain(|file| {
        let source = fs::read_to_string(file).unwrap();
        words.iter().any(|word| source.contains(word))
    });
    found.sort();
    assert_eq!(
        found,
        Vec::from_iter(allowed.iter().map(|file| root().join(path).join(file))),
        "{words:?}"
    );
}

#[test]
fn the_shared_crates_do_no_io_and_know_no_dom() {
    for name in PURE_CRATES {
        check(
            &format!("{name}/Cargo.toml"),
            &["web-sys", "js-sys", "leptos", "tokio", "sqlx"],
            &[],
        );
        check(&format!("{name}/src"), &["std::fs", "std::net", "SystemTime", "Instant"], &[]);
    }
}

#[test]
fn the_core_knows_no_http_and_only_the_core_has_sql() {
    check("server/core/Cargo.toml", &["axum", "hyper", "leptos"], &[]);
    for adapter in ["server/api/src", "server/src"] {
        check(adapter, &["sqlx::", "sql!("], &[]);
    }
}

#[test]
fn one_module_knows_the_engine() {
    check(
        "server/core/src",
        &["Engine::"],
        &["db/engine/grams.rs", "db/engine/mod.rs", "db/engine/schema.rs", "db/engine/sharing.rs"],
    );
}

#[test]
fn the_browser_has_one_client() {
    check("app/ui/src", &["XmlHttpRequest", "fetch_with", "#[server"], &["api.rs"]);
}

#[test]
fn titles_are_read_during_the_render() {
    check("app/ui/src", &["leptos_meta::Title"], &["components/title.rs"]);
}

#[test]
fn the_date_and_randomness_are_passed_in() {
    check("server/core/src", &["SystemTime", "getrandom"], &["world.rs"]);
}
