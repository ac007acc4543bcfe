//! Keeps the browser's selection and the editor's in step.

use std::ops::Range;

use knotwork_editor::{Direction, Selection};

use crate::dom;
use crate::positions::Point;
use crate::rows::Kind;
use crate::view::View;

impl View {
    /// Follows the browser's selection, if it has moved since we last looked.
    pub fn read_selection(&mut self) {
        let Some(points) = selection_points() else { return };
        if self.dom_selection.is_some() && self.dom_points.as_ref() == Some(&points) {
            return;
        }
        let Some(found) = self.offsets_of(&points) else { return };
        self.dom_points = Some(points);
        if Some(found) == self.dom_selection {
            return;
        }
        // Unless the editor has the focus, only a reader's drag can move the selection in it.
        if !self.has_focus && (self.is_editable || found.is_empty()) {
            return;
        }
        let (text, previous) = (self.editor.document().text(), self.editor.selection());
        // A composition stays on its line, wherever the input method believes the caret to be.
        if self.composition.is_composing()
            && text.line_index(found.head) != text.line_index(previous.head)
        {
            return;
        }
        self.dom_selection = Some(found);
        if found == previous {
            return;
        }
        let head = match self.keyboard.vertical_move.take() {
            Some(direction) => self.stop_at_fold(previous.head, found.head, direction),
            None => None,
        };
        let head = head.or_else(|| found.is_empty().then(|| self.past_hidden_edge(found.head))?);
        self.editor.select(match head {
            Some(head) if found.is_empty() => Selection::caret(head),
            Some(head) => Selection { head, ..found },
            None => found,
        });
    }

    /// Puts the browser's selection where the editor's is. After `redrawn` rows, it may have slipped.
    pub fn write_selection(&mut self, redrawn: bool) {
        let wanted = self.editor.selection();
        // Setting a selection that is already right would make arrow keys forget their column.
        let current = self.dom_selection.filter(|_| !redrawn).or_else(|| {
            selection_points()
                .filter(|[_, head]| is_in_text(head))
                .and_then(|points| self.offsets_of(&points))
        });
        self.dom_selection = Some(wanted);
        if current == Some(wanted) {
            return;
        }
        let head = self.point_at(wanted.head);
        let anchor = if wanted.is_empty() { head.clone() } else { self.point_at(wanted.anchor) };
        if let (Some(anchor), Some(head), Some(selection)) = (anchor, head, dom_selection()) {
            selection
                .set_base_and_extent(&anchor.node, anchor.offset, &head.node, head.offset)
                .ok();
        }
    }

    fn offsets_of(&self, [anchor, head]: &[Point; 2]) -> Option<Selection> {
        let head_offset = self.offset_of(head)?;
        Some(Selection {
            anchor: if anchor == head { head_offset } else { self.offset_of(anchor)? },
            head: head_offset,
        })
    }

    /// The browser steps over a rendered block, but the arrow keys should enter it.
    fn stop_at_fold(&self, from: usize, to: usize, direction: Direction) -> Option<usize> {
        let text = self.editor.document().text();
        let mut folds = self
            .rows
            .drawn()
            .filter(|entry| entry.kind == Kind::Fold)
            .map(|entry| text.span_of(&entry.lines));
        match direction {
            Direction::Forward => {
                folds.find(|fold| from < fold.start && fold.start <= to).map(|fold| fold.start)
            }
            Direction::Backward => {
                folds.filter(|fold| to <= fold.end && fold.end < from).last().map(|fold| fold.end)
            }
        }
    }

    /// The browser ends a line at its last visible character, but hidden markup may follow.
    fn past_hidden_edge(&self, caret: usize) -> Option<usize> {
        let (entry, column) = self.locate(caret).filter(|(entry, _)| entry.kind == Kind::Line)?;
        let row = entry.text();
        let Range { start, end } = row.visible_span()?;
        let had_caret = self.revealed.is_some_and(|revealed| {
            revealed.touches(&(caret - column..caret - column + row.text.len()))
        });
        match column {
            _ if column == end && entry.widgets.is_empty() => Some(caret - column + row.text.len()),
            // On the caret's own line block markup shows, so what is hidden here opens a span.
            _ if column == start && had_caret => Some(caret - column),
            _ => None,
        }
    }
}

/// The anchor and the head of the browser's selection.
pub(crate) fn selection_points() -> Option<[Point; 2]> {
    let selection = dom_selection()?;
    let anchor = Point { node: selection.anchor_node()?, offset: selection.anchor_offset() };
    Some([anchor, Point { node: selection.focus_node()?, offset: selection.focus_offset() }])
}

fn is_in_text(point: &Point) -> bool {
    let around = dom::closest(&point.node, ".md-line, .md-hidden, .md-widget");
    around.is_some_and(|element| element.class_list().contains("md-line"))
}

fn dom_selection() -> Option<web_sys::Selection> {
    dom::document().get_selection().ok()?
}
