//! Checks that doubling a pathological input at most triples the time.

use std::env;
use std::error::Error;
use std::hint::black_box;
use std::process::{Command, ExitCode};
use std::time::Instant;

use knotwork_markdown::{Unresolved, check_addition, diff, from_html, outline, render};

const DOUBLINGS: usize = 5;
const SMALL: usize = 25_000;
const LARGE: usize = SMALL << DOUBLINGS;
const MOST_GROWTH: f64 = 3.0;
const ROUNDS: usize = 5;

/// A name, and an input made of a start, a part to repeat, a middle and another part to repeat.
const MARKDOWN: &[(&str, [&str; 4])] = &[
    (
        "Ordinary prose",
        ["", "## Title\n\nSome *text* with a [link](/a).\n\n- one\n- two\n\n", "", ""],
    ),
    ("Nested quotes", ["", "> ", "a", ""]),
    ("Nested lists", ["", "- ", "a", ""]),
    ("Nested callouts", ["", "> ", "[!tip] a\n", ""]),
    ("Nested emphasis", ["", "*a **a ", "b", " a** a*"]),
    ("Nested brackets", ["", "[", "a", "]"]),
    ("Nested images", ["", "![", "a", "](b)"]),
    ("Nested wikilinks", ["", "[[a|", "b", "]]"]),
    ("Nested HTML", ["", "<details>", "\n\n", "</b>"]),
    ("Unclosed brackets", ["", "[a ", "", ""]),
    ("Unclosed links", ["", "[a](<b", "", ""]),
    ("Unclosed wikilinks", ["", "![[a", "", ""]),
    ("Unclosed emphasis", ["", "*a_ ", "", ""]),
    ("Unclosed highlights", ["", "==a ", "", ""]),
    ("Unclosed maths", ["", "$a {", "", ""]),
    ("Unclosed tags", ["<div>", "<a b='", "", ""]),
    ("Unclosed comments", ["a ", "<!-- ", "", ""]),
    ("Near links", ["", "www._a@", "", ""]),
    ("Link of parentheses", ["https://a.example/", ")", "", ""]),
    ("Long table", ["|a|b|\n|-|-|\n", "|c|d|\n", "", ""]),
    ("Wide table", ["", "|a", "\n", "|-"]),
    ("Equal headings", ["", "# a\n", "", ""]),
    ("Footnotes", ["", "[^a] ", "\n\n", "[^a]: b\n"]),
    ("References", ["[a]: /b\n\n", "[a] ", "", ""]),
    ("One line of code", ["```yaml\n", "a 'b' ", "", ""]),
];

const HTML: &[(&str, [&str; 4])] = &[
    ("Paste: nested lists", ["", "<ul><li>a", "", ""]),
    ("Paste: nested tables", ["", "<table><tr><td>a<td>", "", ""]),
    ("Paste: many styles", ["", "<b>a</b><i>b</i>", "", ""]),
];

const DIFFS: &[(&str, char)] = &[("Diff: shuffled lines", '\n'), ("Diff: shuffled words", ' ')];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if let [_, flag, name, bytes] = &Vec::from_iter(env::args())[..]
        && flag == "--once"
    {
        println!("{}", milliseconds(name, bytes.parse()?).ok_or("no such input")?);
        return Ok(ExitCode::SUCCESS);
    }
    println!("| Input | {} KB | {} KB | Steepest doubling |", SMALL / 1000, LARGE / 1000);
    println!("|---|--:|--:|--:|");
    let names = MARKDOWN.iter().chain(HTML).map(|(name, _)| name);
    let mut holds = true;
    for name in names.chain(DIFFS.iter().map(|(name, _)| name)) {
        holds &= report(name)?;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(name: &str) -> Result<bool, Box<dyn Error>> {
    // The best of several rounds leaves out whatever else the machine was doing.
    let mut best = [f64::MAX; DOUBLINGS + 1];
    for _ in 0..ROUNDS {
        for (doublings, best) in best.iter_mut().enumerate() {
            // Each run has a new process. In a used one, the allocator has memory at hand for
            // small inputs but not for large ones, which looks like a step in the cost.
            let bytes = (SMALL << doublings).to_string();
            let run = Command::new(env::current_exe()?).args(["--once", name, &bytes]).output()?;
            *best = best.min(str::from_utf8(&run.stdout)?.trim().parse()?);
        }
    }
    let growth = best.windows(2).map(|pair| pair[1] / pair[0]).fold(0.0, f64::max);
    let verdict = if growth <= MOST_GROWTH { "" } else { " (too steep)" };
    println!("| {name} | {:.1} ms | {:.1} ms | {growth:.1}×{verdict} |", best[0], best[DOUBLINGS]);
    Ok(growth <= MOST_GROWTH)
}

fn milliseconds(name: &str, bytes: usize) -> Option<f64> {
    let input = |table: &[(&str, [&str; 4])]| {
        table.iter().find(|(known, _)| *known == name).map(|(_, parts)| build(parts, bytes))
    };
    if let Some(text) = &input(MARKDOWN) {
        return time(|| (render(text, &Unresolved), outline(text), check_addition(text).is_ok()));
    }
    if let Some(html) = &input(HTML) {
        return time(|| from_html(html));
    }
    let (_, separator) = DIFFS.iter().find(|(known, _)| *known == name)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let text: String =
        (0..bytes / 10).map(|_| format!("{:09}{separator}", rng.usize(..bytes / 20))).collect();
    let (old, new) = text.split_at(text.len() / 2);
    time(|| diff(old, new))
}

fn build([start, first, middle, second]: &[&str; 4], bytes: usize) -> String {
    let times = bytes / (first.len() + second.len());
    [*start, &first.repeat(times), middle, &second.repeat(times)].concat()
}

fn time<T>(work: impl FnOnce() -> T) -> Option<f64> {
    let start = Instant::now();
    black_box(work());
    Some(start.elapsed().as_secs_f64() * 1000.0)
}
