//! Makes an element show a row, writing only what differs. When the browser has already typed the
//! right text into the right node, nothing is written, and spelling marks and the caret stay.

use knotwork_editor::{HIDDEN, Piece, Row};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Text};

use crate::dom;
use crate::host::Host;

pub(crate) const WIDGET_CLASS: &str = "md-widget";
pub(crate) const WIDGET: &str = ".md-widget";

/// Rendered Markdown that stands in for source.
pub(crate) struct Widget {
    pub element: Element,
    pub source_length: usize,
    markdown: String,
    html: String,
}

impl Widget {
    fn new(markdown: &str, source_length: usize, host: &dyn Host) -> Self {
        let element = dom::create("span", &format!("{WIDGET_CLASS} prose"));
        dom::set_attribute(&element, "contenteditable", "false");
        let mut widget =
            Self { element, source_length, markdown: markdown.into(), html: String::new() };
        widget.render(host);
        widget
    }

    pub fn render(&mut self, host: &dyn Host) {
        let html = host.render(&self.markdown);
        if html == self.html {
            return;
        }
        self.element.set_inner_html(html.trim_end());
        let is_image = self.markdown.starts_with("<figure")
            || (self.markdown.starts_with("![") && !self.markdown.starts_with("![["));
        if is_image && html.contains("<img") {
            self.element.append_child(&dom::create("span", "md-resize")).ok();
        }
        self.html = html;
    }
}

pub(crate) fn patch(element: &Element, row: &Row, widgets: &mut Vec<Widget>, host: &dyn Host) {
    dom::set_attribute(element, "class", &row.class);
    dom::set_attribute(element, "style", &row.style);
    let is_verbatim = row.class.contains("md-verbatim");
    dom::set_attribute(element, "dir", if is_verbatim { "ltr" } else { "auto" });
    dom::set_attribute(element, "spellcheck", if is_verbatim { "false" } else { "" });

    let mut spare = std::mem::take(widgets);
    let mut fill = |parent: &Element, pieces: &[Piece]| {
        let mut children = Children::of(parent);
        // Without visible text at its end, a line has no height or no place for the caret.
        let (mut needs_break, mut follows_source) = (true, false);
        for piece in pieces {
            if let Piece::Text { class, .. } = piece {
                follows_source = class != HIDDEN;
                needs_break &= !follows_source;
            }
            match piece {
                Piece::Text { text, class, style } if class.is_empty() && style.is_empty() => {
                    children.text(text)
                }
                Piece::Text { text, class, style } => children.styled_text(text, class, style),
                Piece::Widget { markdown, source_length } => {
                    let widget = match spare.iter().position(|widget| widget.markdown == *markdown)
                    {
                        Some(index) => {
                            Widget { source_length: *source_length, ..spare.remove(index) }
                        }
                        None => Widget::new(markdown, *source_length, host),
                    };
                    needs_break |= !follows_source;
                    widget.element.class_list().toggle_with_force("md-below", follows_source).ok();
                    children.node(&widget.element);
                    widgets.push(widget);
                }
            }
        }
        if needs_break {
            children.element("BR");
        }
        children.finish();
    };
    match row.cells.as_slice() {
        [only] if only.class.is_empty() => fill(element, &only.pieces),
        cells => {
            let mut children = Children::of(element);
            for cell in cells {
                let element = children.element("DIV");
                dom::set_attribute(&element, "class", cell.class);
                fill(&element, &cell.pieces);
            }
            children.finish();
        }
    }
}

/// Walks an element's children, keeping each that is of the kind wanted next.
struct Children<'a> {
    parent: &'a Element,
    next: Option<Node>,
}

impl<'a> Children<'a> {
    fn of(parent: &'a Element) -> Self {
        Self { parent, next: parent.first_child() }
    }

    fn text(&mut self, text: &str) {
        match self
            .take_if(|node| node.node_type() == Node::TEXT_NODE)
            .map(Node::unchecked_into::<Text>)
        {
            Some(node) if node.data() == text => {}
            Some(node) => node.set_data(text),
            None => self.insert(&dom::document().create_text_node(text)),
        }
    }

    fn styled_text(&mut self, text: &str, class: &str, style: &str) {
        let Some(span) = self.take_element("SPAN") else {
            let span = dom::create("SPAN", class);
            if !style.is_empty() {
                dom::set_attribute(&span, "style", style);
            }
            span.set_text_content(Some(text));
            return self.insert(&span);
        };
        dom::set_attribute(&span, "class", class);
        dom::set_attribute(&span, "style", style);
        let mut children = Children::of(&span);
        children.text(text);
        children.finish();
    }

    fn element(&mut self, tag: &str) -> Element {
        self.take_element(tag).unwrap_or_else(|| {
            let element = dom::create(tag, "");
            self.insert(&element);
            element
        })
    }

    fn take_element(&mut self, tag: &str) -> Option<Element> {
        self.take_if(|node| node.node_name() == tag && !is_widget(node)).map(Node::unchecked_into)
    }

    fn node(&mut self, wanted: &Node) {
        if self.take_if(|node| node == wanted).is_none() {
            self.insert(wanted);
        }
    }

    fn finish(mut self) {
        while let Some(surplus) = self.take_if(|_| true) {
            self.parent.remove_child(&surplus).ok();
        }
    }

    fn take_if(&mut self, fits: impl FnOnce(&Node) -> bool) -> Option<Node> {
        let node = self.next.take_if(|node| fits(node))?;
        self.next = node.next_sibling();
        Some(node)
    }

    fn insert(&self, node: &Node) {
        self.parent.insert_before(node, self.next.as_ref()).ok();
    }
}

pub(crate) fn is_widget(node: &Node) -> bool {
    node.dyn_ref::<Element>().is_some_and(|element| element.class_list().contains(WIDGET_CLASS))
}
