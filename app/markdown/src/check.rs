//! What an API write may add to a note. People's typing and imports are never checked.

use std::collections::HashSet;

use pulldown_cmark::{Event, Tag};

use crate::html::{self, Element, Invalid, MAX_DEPTH, Node};
use crate::inline::Token;
use crate::outline::outline;
use crate::parse::Source;

/// The most blocks in one write, nested ones included.
pub const MAX_BLOCKS: usize = 2000;

/// Why text was refused. The message says what to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    UnsupportedBlock(String),
    #[error(
        "`{0}` is not a colour that a note can show. Use default, gray, brown, red, orange, \
         yellow, green, blue, purple, pink, or an opaque colour such as #1a73e8."
    )]
    UnsupportedColor(String),
    #[error(
        "Write columns outside any list, quote or column, as \
         `<div data-kb-columns style=\"display:flex;gap:16px\">` around 2 to 4 of \
         `<div data-kb-column style=\"flex:1\">` (flex from 0.1 to 10). Put each tag unindented on \
         its own line, with a blank line after each column's opening tag."
    )]
    UnsupportedColumns,
    #[error(
        "Write an image's width as `<figure><img alt=\"\" src=\"…\" width=\"400\"></figure>`, and a \
         column's as `colwidth=\"200\"` on the first row of an HTML table. A width is a whole \
         number from 32 to 4000."
    )]
    UnsupportedSize,
    #[error("The Markdown is empty. Send at least one block.")]
    EmptyContent,
    #[error("The Markdown has more than {MAX_BLOCKS} blocks. Split it over several writes.")]
    TooManyBlocks,
}

pub fn check_addition(text: &str) -> Result<(), Refusal> {
    check_change("", text)
}

/// Checks `new`, less whatever it keeps of `old`.
pub fn check_change(old: &str, new: &str) -> Result<(), Refusal> {
    if new.trim().is_empty() {
        return Err(Refusal::EmptyContent);
    }
    let (mut found, mut blocks) = faults(new);
    if !found.is_empty() {
        let held: HashSet<_> = faults(old).0.into_iter().collect();
        found.retain(|fault| !held.contains(fault));
    }
    if blocks.len() > MAX_BLOCKS {
        let held: HashSet<_> = faults(old).1.into_iter().collect();
        blocks.retain(|block| !held.contains(block));
    }
    match found.into_iter().next() {
        Some((refusal, _)) => Err(refusal),
        None if blocks.len() > MAX_BLOCKS => Err(Refusal::TooManyBlocks),
        None => Ok(()),
    }
}

/// Each refusal with the text that causes it, and the text of each block.
fn faults(text: &str) -> (Vec<(Refusal, &str)>, Vec<&str>) {
    let (mut checker, mut faults, mut blocks) = (Checker::default(), Vec::new(), Vec::new());
    let mut depth = 0_usize;
    // A paragraph that opens a list item is the same block as the item.
    let mut item_just_opened = false;
    for (token, range) in Source::note(text).tokens() {
        let Token::Event(event) = token else { continue };
        let verdict = match &event {
            Event::Start(Tag::Paragraph) if item_just_opened => Ok(()),
            Event::Start(
                Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::CodeBlock(_)
                | Tag::Item
                | Tag::Table(_),
            )
            | Event::Rule => checker.block(),
            Event::Html(markup) => checker.html(markup, depth == 1),
            Event::InlineHtml(markup) => checker.html(markup, false),
            _ => Ok(()),
        };
        let source = text[range].trim_end();
        faults.extend(verdict.err().map(|refusal| (refusal, source)));
        blocks.resize(checker.blocks, source);
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        item_just_opened = event == Event::Start(Tag::Item);
        if depth == 0 {
            checker.end_top_level_block();
        }
    }
    faults.extend(checker.columns.map(|_| (Refusal::UnsupportedColumns, "")));
    (faults, blocks)
}

/// Refuses text that would swallow whatever follows it in a note, as an unclosed fence does.
pub fn check_self_contained(text: &str) -> Result<(), Refusal> {
    const NEXT: &str = "# Next";
    let followed = format!("\n{text}\n\n{NEXT}");
    match outline(&followed).last() {
        Some(section) if section.range.start == followed.len() - NEXT.len() => Ok(()),
        _ => Err(Refusal::UnsupportedBlock(
            "A code fence, comment or HTML block is left open and would take in the rest of the \
             note. Close it."
                .to_owned(),
        )),
    }
}

#[derive(Default)]
struct Checker {
    blocks: usize,
    /// The names of the open HTML elements.
    open: Vec<String>,
    /// The row of columns being read.
    columns: Option<Row>,
    /// The rows seen in the current HTML table.
    table_rows: usize,
}

struct Row {
    /// Its place in `Checker::open`.
    depth: usize,
    columns: usize,
}

impl Checker {
    fn block(&mut self) -> Result<(), Refusal> {
        self.blocks += 1;
        if self.is_between_columns() { Err(Refusal::UnsupportedColumns) } else { Ok(()) }
    }

    fn is_between_columns(&self) -> bool {
        self.columns.as_ref().is_some_and(|row| self.open.len() == row.depth + 1)
    }

    /// Forgets tags such as the `<T>` of `Vec<T>`, which never close and so do not nest.
    fn end_top_level_block(&mut self) {
        let spans_blocks = |name: &String| {
            matches!(name.as_str(), "div" | "details" | "figure" | "table" | "tr" | "td" | "th")
        };
        while self.open.pop_if(|name| !spans_blocks(name)).is_some() {}
    }

    fn html(&mut self, markup: &str, top_level: bool) -> Result<(), Refusal> {
        for (node, range) in html::nodes(markup) {
            let (before, after) = (&markup[..range.start], &markup[range.end..]);
            match node {
                Node::Open(element) => {
                    check_inert(&element)?;
                    element
                        .colors()
                        .map_err(|Invalid(value)| Refusal::UnsupportedColor(value.to_owned()))?;
                    self.check_size(&element)?;
                    let own_line = top_level
                        && (before.is_empty() || before.ends_with('\n'))
                        && after.starts_with('\n');
                    self.check_layout(&element, own_line, after)?;
                    self.open_element(element)?;
                }
                Node::Close(name) => self.close_element(&name)?,
                Node::Text(text) if self.is_between_columns() && !text.trim().is_empty() => {
                    return Err(Refusal::UnsupportedColumns);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_size(&self, element: &Element) -> Result<(), Refusal> {
        let valid = match element.name.as_str() {
            "img" => {
                let in_figure = self.open.last().is_some_and(|parent| parent == "figure");
                element.style("width").is_none()
                    && element.width().is_ok_and(|width| width.is_none() || in_figure)
            }
            "td" | "th" => element
                .column_widths()
                .is_ok_and(|widths| widths.is_empty() || self.table_rows == 1),
            _ => true,
        };
        if valid { Ok(()) } else { Err(Refusal::UnsupportedSize) }
    }

    fn check_layout(
        &mut self,
        element: &Element,
        own_line: bool,
        after: &str,
    ) -> Result<(), Refusal> {
        let between_columns = self.is_between_columns();
        let valid = if element.is_columns() {
            self.columns = Some(Row { depth: self.open.len(), columns: 0 });
            own_line && self.open.is_empty()
        } else if element.is_column() {
            self.columns.iter_mut().for_each(|row| row.columns += 1);
            own_line
                && between_columns
                && element.column_share().is_some()
                && after.trim().is_empty()
        } else {
            let lays_out = |display: &str| display.ends_with("flex") || display.ends_with("grid");
            let is_layout = element.name == "div" && element.style("display").is_some_and(lays_out);
            !between_columns && !is_layout && element.get("data-node-type").is_none()
        };
        if valid { Ok(()) } else { Err(Refusal::UnsupportedColumns) }
    }

    fn open_element(&mut self, element: Element) -> Result<(), Refusal> {
        match element.name.as_str() {
            "table" => self.table_rows = 0,
            "tr" => self.table_rows += 1,
            _ => {}
        }
        let is_block =
            matches!(element.name.as_str(), "p" | "li" | "table" | "figure" | "pre" | "hr");
        if is_block || element.heading_level().is_some() {
            self.block()?;
        }
        if html::is_void(&element.name) {
            return Ok(());
        }
        if self.open.len() == MAX_DEPTH {
            let message = format!("HTML may nest at most {MAX_DEPTH} deep. Flatten it.");
            return Err(Refusal::UnsupportedBlock(message));
        }
        self.open.push(element.name);
        Ok(())
    }

    fn close_element(&mut self, name: &str) -> Result<(), Refusal> {
        let Some(depth) = self.open.iter().rposition(|open| open == name) else { return Ok(()) };
        self.open.truncate(depth);
        match self.columns.take_if(|row| row.depth >= depth) {
            Some(row) if !(2..=4).contains(&row.columns) => Err(Refusal::UnsupportedColumns),
            _ => Ok(()),
        }
    }
}

fn check_inert(element: &Element) -> Result<(), Refusal> {
    const REFUSED: [&str; 7] =
        ["script", "style", "iframe", "object", "noscript", "title", "template"];
    let is_handler =
        |name: &str| name.len() > 2 && name.as_bytes()[..2].eq_ignore_ascii_case(b"on");
    let found = if REFUSED.contains(&element.name.as_str()) {
        format!("a `<{}>` element", element.name)
    } else if let Some((name, _)) =
        element.attributes.iter().find(|(name, value)| is_handler(name) && !value.is_empty())
    {
        format!("the event handler `{name}`")
    } else {
        return Ok(());
    };
    Err(Refusal::UnsupportedBlock(format!(
        "A note cannot hold {found}. Remove it, or put it in a code block."
    )))
}
