//! Flattens a line's overlapping spans into pieces, hiding the markup that the caret is not at.

use std::ops::Range;

use pulldown_cmark::Alignment;

use super::{Cell, HIDDEN, Piece, Presentation};
use crate::Selection;
use crate::syntax::{Line, Mark, Role, Span, table_cells};

pub struct Painter<'a> {
    pub presentation: &'a Presentation<'a>,
    pub text: &'a str,
    pub line: &'a Line,
    /// The part of the selection on this line.
    pub selection: Option<Selection>,
}

impl Painter<'_> {
    /// Each cell starts with its pipe, and the last also takes the closing one.
    pub fn cells(&self) -> Vec<Cell> {
        let contents = table_cells(self.text, self.line.content_start);
        let alignments = self.line.alignments.as_deref().unwrap_or_default();
        let mut start = 0;
        let cell = |(column, content): (usize, &Range<usize>)| {
            let end = if column + 1 == contents.len() { self.text.len() } else { content.end };
            let role = Role::Mark(Mark::Class("md-pipe"));
            let pipes = [start..content.start, content.end..end]
                .map(|range| Span { range, role: role.clone() });
            let class = match alignments.get(column) {
                Some(Alignment::Center) => "md-cell md-center",
                Some(Alignment::Right) => "md-cell md-right",
                _ => "md-cell",
            };
            Cell { class, pieces: self.pieces(std::mem::replace(&mut start, end)..end, &pipes) }
        };
        contents.iter().enumerate().map(cell).collect()
    }

    pub fn pieces(&self, range: Range<usize>, extra: &[Span]) -> Vec<Piece> {
        let overlaps = |span: &&Span| span.range.start < range.end && range.start < span.range.end;
        let mut spans: Vec<_> = self.line.spans.iter().chain(extra).filter(overlaps).collect();
        spans.sort_by_key(|span| span.range.start);
        let mut upcoming = spans.into_iter().peekable();
        let mut covering: Vec<&Span> = Vec::new();
        let mut pieces = Vec::new();
        let mut start = range.start;
        while start < range.end {
            covering
                .extend(std::iter::from_fn(|| upcoming.next_if(|span| span.range.start <= start)));
            covering.retain(|span| span.range.end > start);
            let edges = covering
                .iter()
                .map(|span| span.range.end)
                .chain(upcoming.peek().map(|span| span.range.start));
            let end = edges.fold(range.end, usize::min);
            let (class, style) = self.look(&covering);
            match pieces.last_mut() {
                Some(Piece::Text { text, class: last_class, style: last_style })
                    if (&*last_class, &*last_style) == (&class, &style) =>
                {
                    text.push_str(&self.text[start..end]);
                }
                _ => pieces.push(Piece::Text { text: self.text[start..end].into(), class, style }),
            }
            // Of nested widgets, only the outermost shows.
            if let Some(span) = covering
                .iter()
                .find(|span| self.shows_widget(span))
                .filter(|span| span.range.end == end)
            {
                let markdown =
                    self.presentation.document.standalone(&self.text[span.range.clone()]);
                pieces.push(Piece::Widget { markdown, source_length: span.range.len() });
            }
            start = end;
        }
        pieces
    }

    /// The class and style of text under all of `spans`.
    fn look(&self, spans: &[&Span]) -> (String, String) {
        let (mut classes, mut style) = (Vec::new(), String::new());
        for span in spans {
            let is_rendered = |range| self.presentation.is_live && !self.is_touched(range);
            let is_rendered_prefix = || self.presentation.is_live && !self.is_in_prefix();
            match &span.role {
                Role::Marker { owner } if is_rendered(owner) => {
                    return (HIDDEN.into(), String::new());
                }
                Role::Widget { .. } if is_rendered(&span.range) => {
                    return (HIDDEN.into(), String::new());
                }
                Role::Bullet if is_rendered_prefix() && self.task().is_some() => {
                    classes.push("md-task-bullet")
                }
                Role::Bullet if is_rendered_prefix() => classes.push("md-list-marker md-bullet"),
                Role::Bullet | Role::Number => classes.push("md-list-marker"),
                Role::Task { done: true } if is_rendered_prefix() => {
                    classes.push("md-task md-checked")
                }
                Role::Task { .. } if is_rendered_prefix() => classes.push("md-task"),
                Role::Marker { .. } | Role::Task { .. } => classes.push("md-markup"),
                Role::Indent => classes.push("md-indent"),
                Role::Widget { .. } => {}
                Role::Mark(Mark::Link(_)) if is_rendered(&span.range) => {
                    classes.push("md-link md-follow")
                }
                Role::Mark(mark) => {
                    classes.push(mark_class(mark));
                    if let Mark::Color(color) = mark {
                        style.push_str(&color.1);
                    }
                }
            }
        }
        (classes.join(" "), style)
    }

    fn shows_widget(&self, span: &Span) -> bool {
        let shows =
            |is_image| self.presentation.is_live && (is_image || !self.is_touched(&span.range));
        matches!(span.role, Role::Widget { is_image } if shows(is_image))
    }

    fn is_touched(&self, range: &Range<usize>) -> bool {
        self.selection.is_some_and(|selection| selection.touches(range))
    }

    fn task(&self) -> Option<&Span> {
        self.line.spans.iter().find(|span| matches!(span.role, Role::Task { .. }))
    }

    /// Whether the caret is on the bullet or the task box, and not yet in the item's text.
    fn is_in_prefix(&self) -> bool {
        let end =
            self.task().map_or(self.line.content_start.saturating_sub(1), |task| task.range.end);
        let is_bare_marker =
            self.line.content_start == self.text.len() && !self.text.ends_with([' ', '\t']);
        self.selection.is_some_and(|selection| {
            selection.is_empty() && (selection.head <= end || is_bare_marker)
        })
    }
}

fn mark_class(mark: &Mark) -> &str {
    match mark {
        Mark::Strong => "md-strong",
        Mark::Emphasis => "md-emphasis",
        Mark::Strikethrough => "md-strike",
        Mark::Highlight => "md-highlight",
        Mark::Code => "md-code",
        Mark::Math => "md-math",
        Mark::Link(_) => "md-link",
        Mark::Class(class) => class,
        Mark::Color(color) => &color.0,
    }
}
