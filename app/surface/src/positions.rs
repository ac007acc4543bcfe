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
    /// Where the point that was asked about lies in `text`.
    pub point: Option<usize>,
}

impl RowText {
    pub fn read(row: &Node, point: Option<&Point>) -> Self {
        let mut read = Self::default();
        read.visit(row, point);
        read
    }

    fn visit(&mut self, node: &Node, point: Option<&Point>) {
        let start = self.text.len();
        let offset = point.filter(|point| point.node == *node).map(|point| point.offset as usize);
        if let Some(text) = node.dyn_ref::<Text>() {
            let data = text.data();
            self.point =
                offset.map(|units| start + cut_to_units(&data, units).len()).or(self.point);
            self.text.push_str(&data);
            self.nodes.push((text.clone(), start..self.text.len()));
        } else if is_widget(node) {
            self.point = point
                .filter(|point| node.contains(Some(&point.node)))
                .map(|_| start)
                .or(self.point);
        } else {
            self.point = offset.map(|_| start).or(self.point);
            for (index, child) in dom::children(node).enumerate() {
                self.visit(&child, point);
                self.point =
                    offset.filter(|&offset| index < offset).map(|_| self.text.len()).or(self.point);
            }
        }
    }

    fn offset_in_text(&self, point: &Point) -> Option<usize> {
        let (_, range) = self.nodes.iter().find(|(node, _)| ***node == point.node)?;
        Some(range.start + cut_to_units(&self.text[range.clone()], point.offset as usize).len())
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
        let in_text = entry.text().offset_in_text(point);
        let column = in_text.or_else(|| RowText::read(&entry.element, Some(point)).point)?;
        Some(text.clamp(self.start_of(entry) + column))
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

fn rects_between(start: &Point, end: &Point) -> Vec<Rect> {
    let rects = dom::document().create_range().ok().and_then(|range| {
        range.set_start(&start.node, start.offset).ok()?;
        range.set_end(&end.node, end.offset).ok()?;
        range.get_client_rects()
    });
    rects.map_or_else(Vec::new, |rects| {
        (0..rects.length()).filter_map(|index| rects.get(index)).map(Rect::from).collect()
    })
}
