//! Between places in the DOM, which count UTF-16 units, and offsets in the note.

use std::ops::Range;

use knotwork_editor::HIDDEN;
use knotwork_markdown::cut_to_units;
use wasm_bindgen::JsCast;
use web_sys::{Node, Text};

use crate::dom::{self, Rect};
use crate::patch::is_widget;
use crate::rows::Entry;
use crate::view::View;

/// Text that a caret at its edge should not join, because it is invisible or set apart.
const SET_APART: &str = ".md-pipe, .md-indent, .md-task, .md-task-bullet, .md-list-marker";

#[derive(Clone, PartialEq)]
pub(crate) struct Point {
    pub node: Node,
    pub offset: u32,
}

/// The text that a row holds now, outside its widgets.
#[derive(Default)]
pub(crate) struct RowText {
    pub text: String,
    nodes: Vec<(Text, Range<usize>)>,
}

impl RowText {
    pub fn read(row: &Node) -> Self {
        let mut read = Self::default();
        read.visit(row);
        read
    }

    fn visit(&mut self, node: &Node) {
        if let Some(text) = node.dyn_ref::<Text>() {
            let start = self.text.len();
            self.text.push_str(&text.data());
            self.nodes.push((text.clone(), start..self.text.len()));
        } else if !is_widget(node) {
            dom::children(node).for_each(|child| self.visit(&child));
        }
    }

    /// Where a point in this row lies in `text`.
    pub fn offset_of(&self, point: &Point) -> usize {
        if let Some((_, range)) = self.nodes.iter().find(|(node, _)| ***node == point.node) {
            let before = cut_to_units(&self.text[range.clone()], point.offset as usize);
            return range.start + before.len();
        }
        // It is between nodes, or in a widget.
        let caret = range_between(point, point);
        let is_before = |(node, _): &(Text, _)| {
            caret.as_ref().is_some_and(|caret| caret.compare_point(node, 0) == Ok(-1))
        };
        let next = self.nodes.get(self.nodes.partition_point(is_before));
        next.map_or(self.text.len(), |(_, range)| range.start)
    }

    /// From the first visible character to the last.
    pub fn visible_span(&self) -> Option<Range<usize>> {
        Some(self.visible().next()?.1.start..self.visible().next_back()?.1.end)
    }

    fn visible(&self) -> impl DoubleEndedIterator<Item = &(Text, Range<usize>)> {
        self.nodes.iter().filter(is_visible)
    }

    fn point_in(&self, (node, range): &(Text, Range<usize>), offset: usize) -> Point {
        let before = self.text.get(range.start..offset.clamp(range.start, range.end)).unwrap_or("");
        Point { node: node.clone().into(), offset: before.encode_utf16().count() as u32 }
    }

    /// The place for a caret: in visible text if there is any at `offset`.
    fn point_at(&self, offset: usize) -> Option<Point> {
        let mut holders =
            self.nodes.iter().filter(|(_, range)| range.start <= offset && offset <= range.end);
        let node = (holders.clone().filter(is_visible))
            .find(|(node, _)| dom::closest(node, SET_APART).is_none())
            .or_else(|| holders.clone().rfind(is_visible))
            .or_else(|| holders.next_back())?;
        Some(self.point_in(node, offset))
    }

    /// The boxes of the visible text in `range`.
    pub fn rects(&self, range: &Range<usize>) -> Vec<Rect> {
        let nodes = self.nodes.iter();
        nodes
            .filter(|(_, held)| held.start < range.end && range.start < held.end)
            .filter(is_visible)
            .flat_map(|node| {
                rects_between(&self.point_in(node, range.start), &self.point_in(node, range.end))
            })
            .collect()
    }

    /// The box of a caret at `offset`, or at the nearest visible place.
    fn caret_rect(&self, offset: usize) -> Option<Rect> {
        let mut onward = self.nodes.iter().skip_while(|(_, range)| range.end < offset);
        let node = onward.find(is_visible).or_else(|| self.visible().next_back())?;
        let point = self.point_in(node, offset);
        rects_between(&point, &point).pop()
    }
}

impl View {
    pub fn offset_of(&self, point: &Point) -> Option<usize> {
        let text = self.editor.document().text();
        if point.node == **self.content {
            let entry = self.rows.entries.get(point.offset as usize);
            return Some(entry.map_or(text.len(), |entry| self.start_of(entry)));
        }
        let entry = &self.rows.entries[self.rows.index_of(&point.node)?];
        Some(text.clamp(self.start_of(entry) + entry.text().offset_of(point)))
    }

    pub fn rect_at(&self, offset: usize) -> Option<Rect> {
        let (entry, column) = self.locate(offset)?;
        entry.text().caret_rect(column).or_else(|| {
            let empty_line = entry.element.last_element_child().map(|last| Rect::of(&last));
            empty_line.filter(|rect| rect.height() > 0.0).or(Some(Rect::of(&entry.element)))
        })
    }

    pub fn start_of(&self, entry: &Entry) -> usize {
        self.editor.document().text().line_start(entry.lines.start)
    }

    pub fn locate(&self, offset: usize) -> Option<(&Entry, usize)> {
        let text = self.editor.document().text();
        let offset = text.clamp(offset);
        let entry = self.rows.at_line(text.line_index(offset))?;
        Some((entry, offset - self.start_of(entry)))
    }

    pub fn point_at(&self, offset: usize) -> Option<Point> {
        let (entry, column) = self.locate(offset)?;
        let in_text = entry.text().point_at(column);
        Some(in_text.unwrap_or_else(|| Point { node: entry.element.clone().into(), offset: 0 }))
    }
}

fn is_visible((node, _): &&(Text, Range<usize>)) -> bool {
    node.parent_element().is_none_or(|parent| parent.class_name() != HIDDEN)
}

fn range_between(start: &Point, end: &Point) -> Option<web_sys::Range> {
    let range = dom::document().create_range().ok()?;
    range.set_start(&start.node, start.offset).ok()?;
    range.set_end(&end.node, end.offset).ok()?;
    Some(range)
}

fn rects_between(start: &Point, end: &Point) -> Vec<Rect> {
    let rects = range_between(start, end).and_then(|range| range.get_client_rects());
    rects.map_or_else(Vec::new, |rects| {
        (0..rects.length()).filter_map(|index| rects.get(index)).map(Rect::from).collect()
    })
}
