//! The note's own HTML. Known forms are written afresh; anything else is shown as text.
//!
//! An element is accepted only where a browser would leave it, so that the closing tags written
//! here can never close a part of the page around the note.

use super::{Open, Renderer};
use crate::html::{self, Element, MAX_DEPTH, Node, decode_entities, escape_into};

const SPANS: &str = "a b br code del em i img ins kbd mark s span strong sub sup u";
/// Blocks that hold text, and no other blocks.
const TEXT_BLOCKS: &str = "p h1 h2 h3 h4 h5 h6 pre summary figcaption caption";
/// Blocks that may hold other blocks.
const CONTAINERS: &str = "blockquote details figure li td th";
const OTHER_BLOCKS: &str = "hr ul ol table thead tbody tfoot tr";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Element(&'static str),
    Columns,
    Column,
    /// A `<div>` shown as text, remembered so that its `</div>` does not end a column.
    InertDiv,
}

impl Kind {
    pub(super) fn write_closing(self, out: &mut String) {
        match self {
            Self::Element("table") => out.push_str("</table></div>"),
            Self::InertDiv => {}
            _ => out.extend(["</", self.name(), ">"]),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Element(name) => name,
            _ => "div",
        }
    }

    fn holds_blocks(self) -> bool {
        !matches!(self, Self::Element(name) if find(CONTAINERS, name).is_none())
    }
}

impl Renderer<'_> {
    pub(super) fn html_block(&mut self, markup: &str) {
        // A block that opens with an unknown tag reads best as a listing, line breaks and all.
        let first = html::nodes(markup.trim_start()).next().map(|(node, _)| node);
        let is_known = match &first {
            Some(Node::Open(element)) => {
                element.name == "div" || known_name(&element.name, true).is_some()
            }
            Some(Node::Declaration) => false,
            _ => true,
        };
        if !is_known && self.raw_depth == 0 {
            let shown = html::nodes(markup).filter(|(node, _)| *node != Node::Comment);
            let source: String = shown.map(|(_, range)| &markup[range]).collect();
            return self.code_listing("inert-html", "html", &source);
        }
        self.html(markup, true);
    }

    pub(super) fn inline_html(&mut self, markup: &str) {
        self.html(markup, false);
    }

    /// Closes the HTML elements that cannot hold the block about to be written.
    pub(super) fn close_raw_text_blocks(&mut self) {
        let blocked = |open: &&Open| matches!(open, Open::Raw(kind) if *kind == Kind::InertDiv || !kind.holds_blocks());
        let kept = self.open.len() - self.open.iter().rev().take_while(blocked).count();
        let inert_divs =
            self.open[kept..].iter().take_while(|open| matches!(open, Open::Raw(Kind::InertDiv)));
        self.close_down_to(kept + inert_divs.count());
    }

    fn html(&mut self, markup: &str, blocks: bool) {
        for (node, range) in html::nodes(markup) {
            let accepted = match node {
                Node::Open(element) => self.open_element(&element, blocks),
                Node::Close(name) => self.close_element(&name),
                Node::Text(text) => {
                    escape_into(&mut self.out, &decode_entities(text));
                    true
                }
                Node::Comment => true,
                Node::Declaration => false,
            };
            if !accepted {
                self.out.push_str("<code class=\"inert-html\" dir=\"ltr\">");
                escape_into(&mut self.out, &markup[range]);
                self.out.push_str("</code>");
            }
        }
    }

    fn open_element(&mut self, element: &Element, blocks: bool) -> bool {
        if self.raw_depth >= MAX_DEPTH {
            return false;
        }
        if element.name == "div" {
            return blocks && self.open_div(element);
        }
        let Some(name) = known_name(&element.name, blocks) else { return false };
        let attribute = |name| element.get(name).unwrap_or_default();
        if name == "img" {
            let width = element.width().unwrap_or_default();
            self.image(attribute("src"), attribute("alt"), attribute("title"), width);
            return true;
        }
        if !self.make_room_for(name) {
            return false;
        }
        match name {
            "table" => {
                self.start_directed_tag("div");
                self.out.push_str(" class=\"table-scroll\"><table");
            }
            "pre" => {
                self.start_tag(name);
                self.attribute("dir", "ltr");
            }
            "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "summary" => self.start_tag(name),
            _ if find(SPANS, name).is_some() => self.out.extend(["<", name]),
            _ => self.start_directed_tag(name),
        }
        self.element_attributes(element);
        self.out.push('>');
        if !html::is_void(name) {
            self.push_raw(Kind::Element(name));
        }
        true
    }

    fn element_attributes(&mut self, element: &Element) {
        let colors = element.colors().unwrap_or_default();
        let mut style = vec![colors.style()];
        let mut numbers: &[&str] = &[];
        match element.name.as_str() {
            "a" => {
                if let Some(href) = element.get("href") {
                    self.link_attributes(href, element.get("title").unwrap_or_default());
                }
            }
            "details" if element.get("open").is_some() => self.out.push_str(" open"),
            "ol" => numbers = &["start"],
            "td" | "th" => {
                numbers = &["colspan", "rowspan"];
                let widths = element.column_widths().unwrap_or_default();
                let width: u64 = widths.into_iter().map(u64::from).sum();
                style.extend((width > 0).then(|| format!("width:{width}px;min-width:{width}px")));
                let alignment = element.get("align").or_else(|| element.style("text-align"));
                let alignment = alignment.and_then(|side| find("left center right", side));
                style.extend(alignment.map(|side| format!("text-align:{side}")));
            }
            _ => {}
        }
        for name in numbers {
            self.attribute(name, &element.number(name).map(|n| n.to_string()).unwrap_or_default());
        }
        style.retain(|declarations| !declarations.is_empty());
        self.attribute("class", &colors.classes());
        self.attribute("style", &style.join(";"));
    }

    /// Closes what an element of this name ends, and says whether it may then open.
    fn make_room_for(&mut self, name: &str) -> bool {
        let parents = match name {
            "li" => "ul ol",
            "thead" | "tbody" | "tfoot" | "caption" => "table",
            "tr" => "table thead tbody tfoot",
            "td" | "th" => "tr",
            "summary" => "details",
            "figcaption" => "figure",
            _ => {
                if find(SPANS, name).is_none() {
                    self.close_raw_text_blocks();
                }
                return true;
            }
        };
        let parent = self.innermost_raw(|kind| find(parents, kind.name()).is_some());
        parent.inspect(|(depth, _)| self.close_down_to(depth + 1)).is_some()
    }

    fn open_div(&mut self, element: &Element) -> bool {
        self.close_raw_text_blocks();
        if element.is_columns() && self.open.is_empty() {
            self.start_tag("div");
            self.out.push_str(" class=\"columns\">");
            self.push_raw(Kind::Columns);
        } else if element.is_column() && matches!(self.open[..], [Open::Raw(Kind::Columns)]) {
            self.out.push_str("<div class=\"column\"");
            self.attribute("style", &format!("flex:{}", element.column_share().unwrap_or("1")));
            self.out.push('>');
            self.push_raw(Kind::Column);
        } else {
            if matches!(self.open.first(), Some(Open::Raw(Kind::Columns))) {
                self.push_raw(Kind::InertDiv);
            }
            return false;
        }
        true
    }

    fn close_element(&mut self, name: &str) -> bool {
        let element = self.innermost_raw(|kind| kind.name() == name);
        element.is_some_and(|(depth, kind)| {
            self.close_down_to(depth);
            self.sets_direction &= find(SPANS, name).is_some();
            kind != Kind::InertDiv
        })
    }

    /// Searches the HTML elements opened since the innermost Markdown one.
    fn innermost_raw(&self, wanted: impl Fn(Kind) -> bool) -> Option<(usize, Kind)> {
        let open = self.open.iter().enumerate().rev();
        open.map_while(|(depth, open)| match open {
            Open::Raw(kind) => Some((depth, *kind)),
            Open::Markdown(_) => None,
        })
        .find(|(_, kind)| wanted(*kind))
    }

    fn push_raw(&mut self, kind: Kind) {
        self.open.push(Open::Raw(kind));
        self.raw_depth += 1;
    }
}

fn known_name(name: &str, blocks: bool) -> Option<&'static str> {
    let lists: &[_] =
        if blocks { &[SPANS, TEXT_BLOCKS, CONTAINERS, OTHER_BLOCKS] } else { &[SPANS] };
    lists.iter().find_map(|names| find(names, name))
}

fn find(names: &'static str, name: &str) -> Option<&'static str> {
    names.split(' ').find(|known| *known == name)
}
