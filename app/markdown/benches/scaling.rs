//! Checks that doubling a pathological input at most triples the time.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use knotwork_markdown::{Unresolved, check_addition, diff, from_html, outline, render};

const DOUBLINGS: usize = 5;
const SMALL: usize = 25_000;
const LARGE: usize = SMALL << DOUBLINGS;
const MOST_GROWTH: f64 = 3.0;
const ROUNDS: usize = 7;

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

fn main() -> ExitCode {
    println!(
        "| Input | {} KB | {} KB | Steepest doubling |\n|---|--:|--:|--:|",
        SMALL / 1000,
        LARGE / 1000
    );
    let mut holds = true;
    for (name, parts) in MARKDOWN {
        holds &= report(
            name,
            |bytes| build(parts, bytes),
            |text| {
                black_box((render(text, &Unresolved), outline(text), check_addition(text).is_ok()));
            },
        );
    }
    for (name, parts) in HTML {
        holds &= report(name, |bytes| build(parts, bytes), |html| drop(black_box(from_html(html))));
    }
    for (name, separator) in [("Diff: shuffled lines", '\n'), ("Diff: shuffled words", ' ')] {
        let shuffled = |bytes: usize| {
            let mut rng = fastrand::Rng::with_seed(1);
            (0..bytes / 10).map(|_| format!("{:09}{separator}", rng.usize(..bytes / 20))).collect()
        };
        holds &= report(name, shuffled, |text| {
            let (old, new) = text.split_at(text.len() / 2);
            black_box(diff(old, new));
        });
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn build([start, first, middle, second]: &[&str; 4], bytes: usize) -> String {
    let times = bytes / (first.len() + second.len());
    [*start, &first.repeat(times), middle, &second.repeat(times)].concat()
}

fn report(name: &str, input: impl Fn(usize) -> String, work: impl Fn(&str)) -> bool {
    let inputs: [_; DOUBLINGS + 1] = std::array::from_fn(|doublings| input(SMALL << doublings));
    // The best of several rounds leaves out whatever else the machine was doing.
    let mut best = [Duration::MAX; DOUBLINGS + 1];
    for _ in 0..ROUNDS {
        for (input, best) in inputs.iter().zip(&mut best) {
            let start = Instant::now();
            work(input);
            *best = start.elapsed().min(*best);
        }
    }
    let ms = best.map(|time| time.as_secs_f64() * 1000.0);
    let growth = ms.windows(2).map(|pair| pair[1] / pair[0]).fold(0.0, f64::max);
    let verdict = if growth <= MOST_GROWTH { "" } else { " (too steep)" };
    println!("| {name} | {:.1} ms | {:.1} ms | {growth:.1}×{verdict} |", ms[0], ms[DOUBLINGS]);
    growth <= MOST_GROWTH
}
