//! Clipboard HTML as a tree. Programs write it, so few closing tags are ever missing.

use std::borrow::Cow;

use crate::html::{self, Element, MAX_DEPTH, Node, decode_entities};

#[derive(Default)]
pub(super) struct Branch<'a> {
    pub element: Element<'a>,
    pub children: Vec<Child<'a>>,
}

pub(super) enum Child<'a> {
    Branch(Branch<'a>),
    Text(Cow<'a, str>),
}

impl<'a> Branch<'a> {
    /// Elements nested deeper than [`MAX_DEPTH`] give their content to their parent.
    pub fn parse(markup: &'a str) -> Self {
        let mut open = vec![Branch::default()];
        let mut nodes =
            html::nodes(markup).map(|(node, range)| (node, markup[range].ends_with("/>")));
        while let Some((node, self_closing)) = nodes.next() {
            match node {
                Node::Open(element) if is_unseen(&element.name) && !self_closing => {
                    let end = Node::Close(element.name);
                    nodes.find(|(node, _)| *node == end);
                }
                Node::Open(element) => {
                    close_sibling(&mut open, &element.name);
                    let is_leaf =
                        self_closing || html::is_void(&element.name) || open.len() > MAX_DEPTH;
                    open.push(Branch { element, children: Vec::new() });
                    if is_leaf {
                        let depth = open.len() - 1;
                        close_down_to(&mut open, depth);
                    }
                }
                Node::Close(name) => {
                    if let Some(depth) = open.iter().rposition(|branch| branch.name() == name) {
                        close_down_to(&mut open, depth);
                    }
                }
                Node::Text(text) => add(&mut open, Child::Text(decode_entities(text))),
                Node::Comment | Node::Declaration => {}
            }
        }
        close_down_to(&mut open, 1);
        open.pop().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        &self.element.name
    }

    pub fn branches(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Child::Branch(branch) => Some(branch),
            Child::Text(_) => None,
        })
    }

    /// The first descendant that is `wanted`.
    pub fn find(&self, wanted: fn(&Element) -> bool) -> Option<&Self> {
        self.branches().find_map(|branch| {
            if wanted(&branch.element) { Some(branch) } else { branch.find(wanted) }
        })
    }

    /// The text inside, with its white space kept and a line for each `<br>` and `<div>`.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for child in &self.children {
            match child {
                Child::Text(part) => text.push_str(&part.replace('\u{a0}', " ")),
                Child::Branch(branch) => {
                    let inner = branch.text();
                    text.push_str(&inner);
                    if matches!(branch.name(), "br" | "div" | "p") && !inner.ends_with('\n') {
                        text.push('\n');
                    }
                }
            }
        }
        text
    }
}

fn is_unseen(name: &str) -> bool {
    matches!(
        name,
        "script" | "style" | "title" | "template" | "noscript" | "svg" | "xml" | "select"
    )
}

/// Supplies the closing tags that HTML lets a writer leave out.
fn close_sibling(open: &mut Vec<Branch>, name: &str) {
    let (siblings, parents): (&[&str], &[&str]) = match name {
        "li" => (&["li"], &["ul", "ol"]),
        "td" | "th" => (&["td", "th"], &["table"]),
        "tr" => (&["tr"], &["table"]),
        "p" => (&["p"], &["li", "td", "th", "blockquote"]),
        _ => return,
    };
    let nearest = open
        .iter()
        .rposition(|branch| siblings.contains(&branch.name()) || parents.contains(&branch.name()));
    if let Some(depth) = nearest.filter(|&depth| siblings.contains(&open[depth].name())) {
        close_down_to(open, depth);
    }
}

fn close_down_to(open: &mut Vec<Branch>, depth: usize) {
    while open.len() > depth
        && let Some(branch) = open.pop()
    {
        add(open, Child::Branch(branch));
    }
}

fn add<'a>(open: &mut [Branch<'a>], child: Child<'a>) {
    if let Some(parent) = open.last_mut() {
        parent.children.push(child);
    }
}
