//! Every text exists in every language.

#![expect(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use knotwork_model::error::Code;
use serde_json::Value;
use strum::VariantArray;

/// Names that are the same in every language.
const UNTRANSLATED: [&str; 1] = ["AI"];

fn folder(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("locales").join(language)
}

fn texts(language: &str) -> BTreeMap<String, String> {
    let files = fs::read_dir(folder(language)).unwrap().map(|entry| entry.unwrap().path());
    let namespaces =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let parse = |path: PathBuf| {
        let name = path.file_stem().unwrap().display().to_string();
        flatten(name, serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
    };
    namespaces.flat_map(parse).collect()
}

fn flatten(key: String, value: Value) -> Vec<(String, String)> {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .flat_map(|(name, value)| flatten(format!("{key}.{name}"), value))
            .collect(),
        text => vec![(key, text.as_str().unwrap().to_owned())],
    }
}

/// The placeholders of a text, and whether it has any word besides them.
fn parts(text: &str) -> (BTreeSet<&str>, bool) {
    let pieces = text.split("{{").map(|piece| piece.split_once("}}").unwrap_or(("", piece)));
    let has_words = pieces.clone().any(|(_, words)| words.contains(char::is_alphabetic));
    (pieces.map(|(name, _)| name.trim()).collect(), has_words)
}

#[test]
fn every_text_is_translated_with_its_placeholders() {
    let (english, chinese) = (texts("en"), texts("zh-TW"));
    let is_translated = |key: &String, original: &str| {
        chinese.get(key).is_some_and(|text| {
            let (placeholders, has_words) = parts(original);
            let may_be_same = !has_words || UNTRANSLATED.contains(&original);
            !text.is_empty() && parts(text).0 == placeholders && (text != original || may_be_same)
        })
    };
    let missing =
        english.iter().filter(|(key, text)| !is_translated(key, text)).map(|(key, _)| key);
    let unused = chinese.keys().filter(|key| !english.contains_key(*key));
    assert_eq!(Vec::from_iter(missing.chain(unused)), [""; 0]);
}

#[test]
fn every_error_code_is_translated() {
    let lines = fs::read_to_string(folder("zh-TW").join("refusals.txt")).unwrap();
    let translated =
        BTreeSet::from_iter(lines.lines().map(|line| line.split_once(' ').unwrap().0.to_owned()));
    let codes = BTreeSet::from_iter(Code::VARIANTS.iter().map(Code::to_string));
    assert_eq!(Vec::from_iter(codes.symmetric_difference(&translated)), [""; 0]);
}
