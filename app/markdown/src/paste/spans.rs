//! Styled text as inline Markdown.

use super::escape::escape_spans;
use crate::html::Element;
use crate::url::{is_safe_link, upload_id};

/// How text looks. Word processors say it with styles, and may undo a tag's meaning with one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look<'a> {
    link: Option<&'a str>,
    bold: bool,
    italic: bool,
    struck: bool,
    marked: bool,
    /// `sub`, `sup` or `kbd`, which Markdown has no marks for.
    tag: Option<&'a str>,
    code: bool,
    strong_already: bool,
}

impl<'a> Look<'a> {
    pub fn inside(mut self, element: &'a Element) -> Self {
        match element.name.as_str() {
            "a" => self.link = element.get("href").filter(|href| is_worth_linking(href)),
            "b" | "strong" => self.bold = true,
            "i" | "em" | "cite" => self.italic = true,
            "s" | "del" | "strike" => self.struck = true,
            "mark" => self.marked = true,
            "code" | "tt" | "samp" => self.code = true,
            name @ ("sub" | "sup" | "kbd") => self.tag = Some(name),
            _ => {}
        }
        if let Some(weight) = element.style("font-weight") {
            self.bold =
                weight.starts_with("bold") || weight.parse().is_ok_and(|weight: u32| weight >= 600);
        }
        if let Some(style) = element.style("font-style") {
            self.italic = style == "italic";
        }
        self.struck |=
            element.style("text-decoration").is_some_and(|lines| lines.contains("line-through"));
        match element.style("vertical-align") {
            Some("super") => self.tag = Some("sup"),
            Some("sub") => self.tag = Some("sub"),
            _ => {}
        }
        self
    }

    /// The look inside a heading or a header row, where bold goes without saying.
    pub fn strong_already(self) -> Self {
        Self { strong_already: true, ..self }
    }

    /// What wraps the text, outermost first.
    fn wrappers(&self) -> [Option<Wrapper<'a>>; 6] {
        [
            self.link.map(Wrapper::Link),
            (self.bold && !self.strong_already).then_some(Wrapper::Marks("**", "strong")),
            self.italic.then_some(Wrapper::Marks("*", "em")),
            self.struck.then_some(Wrapper::Marks("~~", "del")),
            self.marked.then_some(Wrapper::Marks("==", "mark")),
            self.tag.map(Wrapper::Tag),
        ]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wrapper<'a> {
    Link(&'a str),
    /// The marks, and the tag to use where Markdown would not see them.
    Marks(&'static str, &'static str),
    Tag(&'a str),
}

/// A paragraph's text so far.
#[derive(Default)]
pub(super) struct Spans<'a> {
    runs: Vec<Run<'a>>,
}

struct Run<'a> {
    look: Look<'a>,
    text: String,
    is_markdown: bool,
}

impl<'a> Spans<'a> {
    /// Adds text, collapsing white space as a browser does.
    pub fn push_text(&mut self, text: &str, look: Look<'a>) {
        for c in text.chars().filter(|&c| !matches!(c, '\u{200b}' | '\u{feff}')) {
            if !c.is_ascii_whitespace() && c != '\u{a0}' {
                self.push(c, look);
            } else if self.runs.last().is_some_and(|run| !run.text.ends_with([' ', '\n'])) {
                self.push(' ', look);
            }
        }
    }

    pub fn push_break(&mut self) {
        self.push('\n', Look::default());
    }

    pub fn push_markdown(&mut self, text: String, look: Look<'a>) {
        self.runs.push(Run {
            look: Look { link: look.link, ..Look::default() },
            text,
            is_markdown: true,
        });
    }

    pub fn take(&mut self) -> String {
        write(&std::mem::take(&mut self.runs), 0, None, None)
    }

    fn push(&mut self, c: char, look: Look<'a>) {
        match self.runs.last_mut() {
            Some(run) if run.look == look && !run.is_markdown => run.text.push(c),
            _ => self.runs.push(Run { look, text: c.into(), is_markdown: false }),
        }
    }
}

/// Writes `runs` with their wrappers from `level` inwards, between `before` and `after`.
fn write(runs: &[Run], level: usize, before: Option<char>, after: Option<char>) -> String {
    if level == Look::default().wrappers().len() {
        return runs.iter().map(write_run).collect();
    }
    let mut out = String::new();
    let mut groups =
        runs.chunk_by(|a, b| a.look.wrappers()[level] == b.look.wrappers()[level]).peekable();
    while let Some(group) = groups.next() {
        let before = out.chars().next_back().or(before);
        let after = groups.peek().and_then(|next| next[0].text.chars().next()).or(after);
        out += &match group[0].look.wrappers()[level] {
            Some(wrapper) => wrap(wrapper, &write(group, level + 1, None, None), before, after),
            None => write(group, level + 1, before, after),
        };
    }
    out
}

fn wrap(wrapper: Wrapper, text: &str, before: Option<char>, after: Option<char>) -> String {
    around_trimmed(text, |core| {
        // Marks between a letter and punctuation do not count as emphasis.
        let is_hidden = |outside: Option<char>, edge: Option<char>| {
            outside.is_some_and(char::is_alphanumeric)
                && edge.is_some_and(|c| !c.is_alphanumeric() && !c.is_whitespace())
        };
        let hidden =
            is_hidden(before, text.chars().next()) || is_hidden(after, text.chars().next_back());
        match wrapper {
            Wrapper::Link(url) if core == url && url.starts_with("http") => core.to_owned(),
            Wrapper::Link(url) => format!("[{core}]({})", destination(url)),
            Wrapper::Marks(marks, _) if !hidden => format!("{marks}{core}{marks}"),
            Wrapper::Marks(_, tag) | Wrapper::Tag(tag) => format!("<{tag}>{core}</{tag}>"),
        }
    })
}

fn write_run(run: &Run) -> String {
    if run.is_markdown {
        run.text.clone()
    } else if run.look.code {
        around_trimmed(&run.text, |code| {
            let ticks = backticks_around(code, 1);
            let space = if ticks.len() > 1 { " " } else { "" };
            format!("{ticks}{space}{code}{space}{ticks}")
        })
    } else {
        escape_spans(&run.text)
    }
}

/// Rewrites `text` but for the white space at its ends, which must stay outside any marks.
fn around_trimmed(text: &str, rewrite: impl Fn(&str) -> String) -> String {
    let start = text.len() - text.trim_start().len();
    match text.trim() {
        "" => text.to_owned(),
        core => [&text[..start], &rewrite(core), &text[start + core.len()..]].concat(),
    }
}

/// A run of at least `shortest` backticks that is longer than any in `code`.
pub(super) fn backticks_around(code: &str, shortest: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(shortest.max(longest + 1))
}

pub(super) fn destination(url: &str) -> String {
    let url = url.trim().replace(['\n', '\t'], "");
    url.replace(' ', "%20").replace('(', "%28").replace(')', "%29").replace('<', "%3C")
}

/// A link into the page that was copied leads nowhere in a note.
fn is_worth_linking(href: &str) -> bool {
    !href.is_empty() && !href.starts_with('#') && (is_safe_link(href) || upload_id(href).is_some())
}
