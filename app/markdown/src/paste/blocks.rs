//! HTML from web pages and word processors as Markdown blocks.

use super::escape::{escape_line_start, escape_spans};
use super::spans::{Look, Spans, backticks_around, destination};
use super::table::write_table;
use super::tree::{Branch, Child};
use crate::html::Element;
use crate::url::is_safe_link;

/// The most rows or columns that one merged cell is spread over.
const MAX_SPAN: u32 = 50;

/// The structure and emphasis of `html`, without its fonts and colours.
pub fn from_html(html: &str) -> String {
    let html = crate::normalize(html);
    join(&blocks_in(&Branch::parse(&html), Look::default()), "\n\n")
}

struct Block {
    text: String,
    is_list: bool,
}

#[derive(Default)]
struct Writer<'a> {
    blocks: Vec<Block>,
    spans: Spans<'a>,
    /// While in one of Word's lists, the indent of each level's content.
    word_indents: Vec<usize>,
}

fn blocks_in<'a>(branch: &'a Branch, look: Look<'a>) -> Vec<Block> {
    let mut writer = Writer::default();
    writer.children(branch, look.inside(&branch.element));
    writer.end_paragraph();
    writer.blocks
}

fn join(blocks: &[Block], before_list: &str) -> String {
    let mut text = String::new();
    for block in blocks {
        if !text.is_empty() {
            text.push_str(if block.is_list { before_list } else { "\n\n" });
        }
        text.push_str(&block.text);
    }
    text
}

impl<'a> Writer<'a> {
    fn children(&mut self, branch: &'a Branch, look: Look<'a>) {
        for child in &branch.children {
            match child {
                Child::Text(text) => self.spans.push_text(text, look),
                Child::Branch(branch) => self.branch(branch, look),
            }
        }
    }

    fn branch(&mut self, branch: &'a Branch, outer: Look<'a>) {
        let element = &branch.element;
        let look = outer.inside(element);
        if let Some(level) = element.heading_level() {
            let text = join(&blocks_in(branch, look.strong_already()), " ").replace('\n', " ");
            let heading = format!("{} {text}", "#".repeat(level.into()));
            return self.block(if text.is_empty() { text } else { heading });
        }
        match branch.name() {
            _ if is_hidden(element) => {}
            _ if is_code_listing(element) => self.block(code_block(branch)),
            "br" => self.spans.push_break(),
            "hr" => self.block("---".to_owned()),
            "img" => self.image(element, look),
            "math" if let Some(tex) = branch.find(|element| element.name == "annotation") => {
                self.spans.push_markdown(format!("${}$", tex.text().trim()), look);
            }
            "ul" | "ol" => self.push(list(branch, look), true),
            "blockquote" => self.block(indent(&join(&blocks_in(branch, look), "\n\n"), "> ", "> ")),
            "table" if let Some(table) = table(branch, look) => self.block(table),
            "p" if let Some(level) = word_list_level(element) => {
                self.word_item(branch, level, look)
            }
            name if is_block(name) => {
                self.end_paragraph();
                self.children(branch, look);
                self.end_paragraph();
            }
            _ => self.children(branch, look),
        }
    }

    fn image(&mut self, image: &Element, look: Look<'a>) {
        let alt = escape_spans(&image.get("alt").unwrap_or_default().replace('\n', " "));
        let markdown = match image.get("src").filter(|url| !url.is_empty() && is_safe_link(url)) {
            Some(url) => format!("![{alt}]({})", destination(url)),
            None => alt,
        };
        self.spans.push_markdown(markdown, look);
    }

    /// Word writes a list as paragraphs, each with a level and its marker typed out.
    fn word_item(&mut self, paragraph: &'a Branch, level: usize, look: Look<'a>) {
        self.end_paragraph();
        let typed = paragraph.find(is_word_marker).map(Branch::text).unwrap_or_default();
        let marker = match typed.trim().strip_suffix(['.', ')']) {
            Some(number) => format!("{}. ", number.parse().unwrap_or(1_u16)),
            None => "- ".to_owned(),
        };
        let continues = !self.word_indents.is_empty();
        let mut indents = std::mem::take(&mut self.word_indents);
        indents.truncate(level.saturating_sub(1));
        let margin = indents.last().copied().unwrap_or_default();
        indents.push(margin + marker.len());
        let item =
            list_item(&(" ".repeat(margin) + &marker), &join(&blocks_in(paragraph, look), "\n"));
        match self.blocks.last_mut().filter(|_| continues) {
            Some(list) => list.text.extend(["\n", &item]),
            None => self.push(item, true),
        }
        self.word_indents = indents;
    }

    fn block(&mut self, text: String) {
        self.push(text, false);
    }

    fn push(&mut self, text: String, is_list: bool) {
        self.end_paragraph();
        if !text.is_empty() {
            self.word_indents.clear();
            self.blocks.push(Block { text, is_list });
        }
    }

    fn end_paragraph(&mut self) {
        let text = self.spans.take();
        if !text.trim().is_empty() {
            let lines: Vec<_> =
                text.trim().lines().map(|line| escape_line_start(line.trim())).collect();
            self.block(lines.join("\n"));
        }
    }
}

fn list<'a>(list: &'a Branch, look: Look<'a>) -> String {
    let mut number = u64::from(list.element.number("start").unwrap_or(1));
    let mut items: Vec<String> = Vec::new();
    let mut margin = String::new();
    for child in list.branches() {
        // Google Docs puts a nested list beside its item instead of inside it.
        if matches!(child.name(), "ul" | "ol") {
            items.push(indent(&self::list(child, look), &margin, &margin));
            continue;
        }
        let marker = if list.name() == "ol" { format!("{number}. ") } else { "- ".to_owned() };
        number += 1;
        margin = " ".repeat(marker.len());
        let content = join(&blocks_in(child, look), "\n");
        items.push(list_item(&marker, &[task_box(child), &content].concat()));
    }
    items.join("\n")
}

fn list_item(marker: &str, content: &str) -> String {
    indent(content, marker, &" ".repeat(marker.len()))
}

fn task_box(item: &Branch) -> &'static str {
    let is_box = |branch: &&Branch| branch.element.get("type") == Some("checkbox");
    let wrappers = item.branches().filter(|branch| matches!(branch.name(), "p" | "label"));
    let input = item.branches().chain(wrappers.flat_map(Branch::branches)).find(is_box);
    let aria = item.element.get("aria-checked").map(|checked| checked == "true");
    match input.map(|input| input.element.get("checked").is_some()).or(aria) {
        Some(true) => "[x] ",
        Some(false) => "[ ] ",
        None => "",
    }
}

fn indent(text: &str, first: &str, rest: &str) -> String {
    let prefixes = [first].into_iter().chain(std::iter::repeat(rest));
    let lines = text
        .lines()
        .zip(prefixes)
        .map(|(line, prefix)| [prefix, line].concat().trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn code_block(listing: &Branch) -> String {
    let code = listing.text();
    let language = [listing]
        .into_iter()
        .chain(listing.branches())
        .filter_map(|branch| branch.element.get("class"))
        .flat_map(str::split_whitespace)
        .find_map(|class| class.strip_prefix("language-").filter(|name| !name.contains('`')));
    let fence = backticks_around(&code, 3);
    format!("{fence}{}\n{}\n{fence}", language.unwrap_or_default(), code.trim_matches('\n'))
}

/// `None` for a table that only lays a page out: it has a single cell, or tables inside.
fn table<'a>(table: &'a Branch, look: Look<'a>) -> Option<String> {
    let is_cell = |branch: &&Branch| matches!(branch.name(), "td" | "th");
    let parts = table.branches().flat_map(|part| [part].into_iter().chain(part.branches()));
    let rows: Vec<_> = parts.filter(|part| part.name() == "tr").collect();
    let cell_count = rows.iter().flat_map(|row| row.branches()).filter(is_cell).count();
    if cell_count < 2 || table.find(|element| element.name == "table").is_some() {
        return None;
    }
    let mut grid: Vec<Vec<String>> = Vec::new();
    // For each column, the first row that no merged cell above reaches.
    let mut free_from: Vec<usize> = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let look = if index == 0 { look.strong_already() } else { look };
        let mut cells = Vec::new();
        for cell in row.branches().filter(is_cell) {
            while free_from.get(cells.len()).is_some_and(|&free| free > index) {
                cells.push(String::new());
            }
            let span = |name| cell.element.number(name).unwrap_or(1).clamp(1, MAX_SPAN) as usize;
            let columns = cells.len()..cells.len() + span("colspan");
            cells.push(join(&blocks_in(cell, look), "\n").replace("\n\n", "\n"));
            cells.resize(columns.end, String::new());
            free_from.resize(free_from.len().max(columns.end), 0);
            free_from[columns].fill(index + span("rowspan"));
        }
        grid.extend((!cells.is_empty()).then_some(cells));
    }
    let caption = table.branches().find(|part| part.name() == "caption");
    let mut blocks = caption.map(|caption| blocks_in(caption, look)).unwrap_or_default();
    blocks.push(Block { text: write_table(&grid), is_list: false });
    Some(join(&blocks, "\n\n"))
}

fn is_block(name: &str) -> bool {
    "address article aside dd details div dl dt figcaption figure footer header li main nav p \
     section summary table td th tr"
        .split(' ')
        .any(|block| block == name)
}

fn is_hidden(element: &Element) -> bool {
    element.style("display") == Some("none")
        || element.get("hidden").is_some()
        || element.get("aria-hidden") == Some("true")
        || is_word_marker(element)
}

/// A `<pre>`, or the styled `<div>` that code editors copy.
fn is_code_listing(element: &Element) -> bool {
    let is_monospace = element.style("font-family").is_some_and(|font| font.contains("monospace"));
    element.name == "pre"
        || element.name == "div" && is_monospace && element.style("white-space") == Some("pre")
}

fn is_word_marker(element: &Element) -> bool {
    element.style("mso-list") == Some("Ignore")
}

fn word_list_level(element: &Element) -> Option<usize> {
    const DEEPEST: usize = 9;
    let mut settings = element.style("mso-list")?.split_whitespace();
    settings
        .find_map(|setting| setting.strip_prefix("level")?.parse().ok())
        .map(|level| DEEPEST.min(level))
}
