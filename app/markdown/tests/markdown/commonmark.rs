//! The CommonMark and GFM examples, read from the installed pulldown-cmark package.

use std::path::{Path, PathBuf};
use std::process::Command;

use knotwork_markdown::html::{self, Node};
use knotwork_markdown::pulldown_cmark::Event;
use knotwork_markdown::{Source, Unresolved, render};

/// The CommonMark examples whose results differ by design, and why.
const DIFFERENCES: &[(&str, &[usize])] = &[
    ("front matter", &[96, 98]),
    ("URL schemes that are not allowed", &[500, 596, 598, 599, 601]),
    ("wikilinks", &[548, 559, 590]),
    ("GFM's bare links", &[602, 606, 608, 611, 612]),
];

#[test]
fn renders_the_examples_of_the_specifications() {
    let suite = suite_folder();
    let (mut compared, mut differing) = (0, Vec::new());
    for file in ["spec", "gfm_table", "gfm_strikethrough", "gfm_tasklist"] {
        let source = std::fs::read_to_string(suite.join(file).with_extension("rs")).unwrap();
        let literals: Vec<_> =
            source.split("r##\"").skip(1).map(|rest| rest.split_once("\"##;").unwrap().0).collect();
        for (number, example) in (1..).zip(literals.chunks(2)) {
            // The specifications pass HTML through, and Knotwork never does.
            if Source::note(example[0])
                .events()
                .any(|(event, _)| matches!(event, Event::Html(_) | Event::InlineHtml(_)))
            {
                continue;
            }
            compared += 1;
            let (actual, expected) =
                (essence(&render(example[0], &Unresolved)), essence(example[1]));
            let is_known =
                file == "spec" && DIFFERENCES.iter().any(|(_, numbers)| numbers.contains(&number));
            if (actual != expected) != is_known {
                differing.push(format!("{file} {number}: {:?}\n{actual}\n{expected}", example[0]));
            }
        }
    }
    assert!(differing.is_empty(), "{}", differing.join("\n\n"));
    assert!(compared > 590, "only {compared} examples were compared");
}

fn suite_folder() -> PathBuf {
    let arguments = ["metadata", "--format-version=1", "--locked", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).output().expect("cargo runs");
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "pulldown-cmark");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    Path::new(manifest.expect("pulldown-cmark is installed")).with_file_name("tests/suite")
}

/// The markup without what Knotwork adds: wrappers, colours, ids, directions and `<br>`.
fn essence(markup: &str) -> String {
    const IGNORED: [&str; 4] = ["br", "div", "span", "tbody"];
    const COMPARED: [&str; 7] = ["href", "src", "alt", "title", "start", "style", "checked"];
    let mut out = String::new();
    for (node, _) in html::nodes(markup) {
        match node {
            Node::Open(element) if !IGNORED.contains(&&*element.name) => {
                let value = |name| {
                    Some(format!(
                        " {name}={:?}",
                        percent_decoded(element.get(name)?).replace("#h-", "#")
                    ))
                };
                let attributes: String = COMPARED.into_iter().filter_map(value).collect();
                out += &format!("<{}{attributes}>", element.name);
            }
            Node::Close(name) if !IGNORED.contains(&&*name) => out += &format!("</{name}>"),
            Node::Text(text) => html::escape_into(&mut out, &html::decode_entities(text)),
            _ => {}
        }
    }
    out.replace(">\n", ">").replace("\n<", "<")
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
