//! The links of an imported or exported note. Each is replaced by its range, so those must be sound.

use anyhow::Result;
use knotwork_core::archive::references::{Reference, find};
use knotwork_markdown::normalize;

pub fn check(input: &[u8]) -> Result<bool> {
    let Ok(text) = str::from_utf8(input).map(normalize) else { return Ok(false) };
    let found = find(&text);
    for reference in &found {
        let range = match reference {
            Reference::Address { range, .. } => range,
            Reference::Wiki(wiki) => &wiki.link.range,
        };
        assert!(text.get(range.clone()).is_some(), "{range:?} is not a part of the text");
    }
    Ok(!found.is_empty())
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let seeds = [
        "---\nk: v\n---\n[[字#h|b]] ![[p.png|9]] [c ![d](é.png)](<../字 1.md#h> \"t\")",
        "[e][f]\n\n> [f]:\n> a\\(1\\).md 't'\n\n<img src=\"é&amp;.png\"> <a href='b.md'>",
        "| a |\n|-|\n| [[b\\|c]] [d](e\\|f) |\n",
    ];
    Ok(seeds.map(Vec::from).into())
}
