//! Fuzz targets for the parsers that read outside input. `./dev fuzz` runs them.

mod archives;
mod cursors;
mod frames;
mod front_matter;
mod lists;
mod pack;
mod references;
mod site;
mod updates;

use anyhow::Result;

pub const TARGETS: [Target; 7] = [
    Target { name: "frames", check: frames::check, seeds: frames::seeds },
    Target { name: "updates", check: updates::check, seeds: updates::seeds },
    Target { name: "front-matter", check: front_matter::check, seeds: front_matter::seeds },
    Target { name: "references", check: references::check, seeds: references::seeds },
    Target { name: "archives", check: archives::check, seeds: archives::seeds },
    Target { name: "cursors", check: cursors::check, seeds: cursors::seeds },
    Target { name: "lists", check: lists::check, seeds: lists::seeds },
];

pub struct Target {
    pub name: &'static str,
    /// Fails or panics if the input is mishandled. Says whether it was accepted whole.
    pub check: fn(&[u8]) -> Result<bool>,
    /// Valid inputs for the fuzzer to start from.
    pub seeds: fn() -> Result<Vec<Vec<u8>>>,
}

/// Joins the parts of an input. It is not UTF-8, and no number in a seed encodes to it.
const SEPARATOR: &[u8] = b"\xff\xfe\xfd";

fn parts(input: &[u8]) -> Vec<&[u8]> {
    match input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR) {
        Some(at) => [vec![&input[..at]], parts(&input[at + SEPARATOR.len()..])].concat(),
        None => vec![input],
    }
}
