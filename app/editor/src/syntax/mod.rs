//! What the parser found, line by line. Offsets count from the start of their line, so an edit
//! never shifts those of another.

mod blocks;
mod builder;
mod containers;
mod slot;
mod spans;
mod words;

use std::ops::Range;
use std::rc::Rc;

pub use builder::parse;
use knotwork_markdown::Tone;
use pulldown_cmark::Alignment;
pub use slot::Slot;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub kind: LineKind,
    pub quotes: u8,
    pub list_depth: u8,
    pub tone: Option<Tone>,
    /// Where the quote marks, indentation and list markers end.
    pub content_start: usize,
    /// Ordered by start.
    pub spans: Vec<Span>,
    /// It is a row of a long table, and its `spans` have yet to be found.
    pub is_sketch: bool,
    pub alignments: Option<Rc<[Alignment]>>,
    /// Whether parsing may begin here without knowing what came before.
    pub is_restart: bool,
    /// How many lines from this one on are shown rendered while the caret is elsewhere.
    pub fold_lines: usize,
    /// How many more HTML containers the block that starts here opens than it closes.
    pub html_nesting: i32,
    /// The link or footnote that this line defines, in a form that parses alone.
    pub definition: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineKind {
    #[default]
    Text,
    Heading(u8),
    /// The `===` or `---` under a heading.
    Underline,
    CalloutTitle,
    OpeningFence {
        closed: bool,
    },
    ClosingFence,
    Code,
    Math,
    Html,
    FrontMatter,
    Definition,
    Rule,
    Table(TableRow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableRow {
    Header,
    Delimiter,
    Body,
}

impl LineKind {
    /// Whether Markdown typed on such a line is only text.
    pub fn is_literal(self) -> bool {
        matches!(self, Self::OpeningFence { .. } | Self::Code | Self::Math | Self::FrontMatter)
    }

    fn is_prose(self) -> bool {
        !self.is_literal() && !matches!(self, Self::Html | Self::Definition)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub range: Range<usize>,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Mark(Mark),
    /// Markup that shows only while the selection touches `owner`.
    Marker {
        owner: Range<usize>,
    },
    /// Shown rendered unless the selection touches it. An image shows even then.
    Widget {
        is_image: bool,
    },
    Indent,
    Bullet,
    Number,
    Task {
        done: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Strong,
    Emphasis,
    Strikethrough,
    Highlight,
    Code,
    Math,
    Link(Box<str>),
    /// Any other look, by its CSS class.
    Class(&'static str),
    Color(Box<(String, String)>),
}

/// What lies between the pipes of a table row. There is always at least one cell.
pub fn table_cells(line: &str, content_start: usize) -> Vec<Range<usize>> {
    let mut start = line.len() - line[content_start..].trim_ascii_start().len();
    start += usize::from(line[start..].starts_with('|'));
    let mut cells = Vec::new();
    for (pipe, _) in line.match_indices('|') {
        if pipe >= start && !line[..pipe].ends_with('\\') {
            cells.push(start..pipe);
            start = pipe + 1;
        }
    }
    if cells.is_empty() || !line[start..].trim_ascii().is_empty() {
        cells.push(start..line.len());
    }
    cells
}
