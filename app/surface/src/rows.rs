//! The children of the editable element: drawn rows, and spacers that stand for all other lines.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use knotwork_editor::{Damage, Presentation, Row};
use web_sys::{Element, Node};

use crate::dom;
use crate::heights::Heights;
use crate::host::Host;
use crate::patch::{Widget, patch};
use crate::positions::RowText;

/// How many lines around each end of the selection are drawn, so that arrow keys find them.
const LINES_AROUND_CARET: usize = 2;

pub(crate) struct Rows {
    content: Element,
    /// In order, covering every line.
    pub entries: Vec<Entry>,
    /// What the entries were planned for, unless something has changed since.
    drawn_for: Option<(Range<usize>, [usize; 2], Option<usize>)>,
    last_found: Cell<usize>,
}

pub(crate) struct Entry {
    pub lines: Range<usize>,
    pub kind: Kind,
    pub element: Element,
    /// What the element shows, unless the browser has edited it.
    pub row: Option<Row>,
    pub widgets: Vec<Widget>,
    /// Kept until the element changes, since reading a long line takes thousands of calls.
    text: OnceCell<RowText>,
    is_stale: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Line,
    Fold,
    Spacer,
}

impl Rows {
    pub fn new(content: &Element) -> Self {
        Self {
            content: content.clone(),
            entries: Vec::new(),
            drawn_for: None,
            last_found: Cell::new(0),
        }
    }

    pub fn drawn(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.kind != Kind::Spacer)
    }

    pub fn at_line(&self, line: usize) -> Option<&Entry> {
        self.drawn().find(|entry| entry.lines.contains(&line))
    }

    /// The index of the entry that `node` is in.
    pub fn index_of(&self, node: &Node) -> Option<usize> {
        let row = dom::closest(node, ".md-content > *")?;
        // Each comparison is a call into the browser, and it is usually the same row as last time.
        let mut candidates = [self.last_found.get()].into_iter().chain(0..self.entries.len());
        let index = candidates
            .find(|&index| self.entries.get(index).is_some_and(|entry| entry.element == row))?;
        self.last_found.set(index);
        Some(index)
    }

    pub fn invalidate(&mut self, lines: &Range<usize>) {
        self.drawn_for = None;
        for entry in &mut self.entries {
            entry.is_stale |= entry.kind != Kind::Spacer && overlap(&entry.lines, lines);
        }
    }

    /// Notes that the browser has edited an entry.
    pub fn distrust(&mut self, index: usize) {
        self.drawn_for = None;
        self.entries[index].row = None;
        self.entries[index].forget_text();
        self.entries[index].is_stale = true;
    }

    /// Throws the DOM away, for when the browser has rearranged it.
    pub fn clear(&mut self) {
        self.content.set_text_content(None);
        self.entries.clear();
        self.drawn_for = None;
    }

    pub fn splice(&mut self, damage: &Damage) {
        if damage.moves_lines() {
            for entry in &mut self.entries {
                entry.is_stale |= overlap(&entry.lines, &damage.replaced);
                entry.lines = damage.shift(entry.lines.start)..damage.shift(entry.lines.end);
            }
        }
        self.invalidate(&damage.restyled);
    }

    pub fn refresh_widgets(&mut self, host: &dyn Host) {
        self.entries
            .iter_mut()
            .flat_map(|entry| &mut entry.widgets)
            .for_each(|widget| widget.render(host));
    }

    /// Draws `window` and the lines at the selection's `ends`, leaving the `frozen` line's element
    /// untouched. Returns whether anything was out of date.
    pub fn draw(
        &mut self,
        presentation: Presentation,
        window: &Range<usize>,
        ends: [usize; 2],
        frozen: Option<usize>,
        heights: &Heights,
        host: &dyn Host,
    ) -> bool {
        let wanted = Some((window.clone(), ends, frozen));
        if self.drawn_for == wanted {
            return false;
        }
        self.drawn_for = wanted;
        let mut old = std::mem::take(&mut self.entries).into_iter().peekable();
        for (lines, kind) in plan(presentation, window, ends) {
            while let Some(passed) =
                old.next_if(|entry| entry.lines.start < lines.start || entry.lines.is_empty())
            {
                passed.element.remove();
            }
            let fits = |entry: &Entry| {
                entry.lines.start == lines.start
                    && (entry.kind == Kind::Spacer) == (kind == Kind::Spacer)
            };
            let kept = old.next_if(fits);
            let is_new = kept.is_none();
            let mut entry = kept.unwrap_or_else(|| Entry::new(kind));
            entry.is_stale |= entry.lines != lines || entry.kind != kind;
            (entry.lines, entry.kind) = (lines, kind);
            let is_frozen = frozen == Some(entry.lines.start) && entry.element.has_child_nodes();
            if entry.is_stale && !is_frozen {
                entry.draw(presentation, heights, host);
            }
            // Filled first, so that the browser records one change and not one for each piece.
            if is_new {
                let next = old.peek().map(|next| &*next.element);
                self.content.insert_before(&entry.element, next).ok();
            }
            self.entries.push(entry);
        }
        old.for_each(|entry| entry.element.remove());
        true
    }
}

impl Entry {
    fn new(kind: Kind) -> Self {
        let element = dom::create("div", if kind == Kind::Spacer { "md-spacer" } else { "" });
        if kind == Kind::Spacer {
            dom::set_attribute(&element, "contenteditable", "false");
        }
        let (widgets, text) = Default::default();
        Self { lines: 0..0, kind, element, row: None, widgets, text, is_stale: true }
    }

    pub fn text(&self) -> &RowText {
        self.text.get_or_init(|| RowText::read(&self.element))
    }

    pub fn forget_text(&mut self) {
        self.text.take();
    }

    fn draw(&mut self, presentation: Presentation, heights: &Heights, host: &dyn Host) {
        self.is_stale = false;
        let row = match self.kind {
            Kind::Line => presentation.line(self.lines.start),
            Kind::Fold => presentation.fold(&self.lines),
            Kind::Spacer => {
                let style = format!("height:{}px", heights.sum(&self.lines).round() as u64);
                return dom::set_attribute(&self.element, "style", &style);
            }
        };
        if self.row.as_ref() != Some(&row) {
            patch(&self.element, &row, &mut self.widgets, host);
            self.row = Some(row);
            self.forget_text();
        }
    }
}

/// The entries that should exist. The first and last lines always do, so that the browser's own
/// "select all" and "go to the end" reach the real ends of the note.
fn plan(
    presentation: Presentation,
    window: &Range<usize>,
    ends: [usize; 2],
) -> Vec<(Range<usize>, Kind)> {
    let count = presentation.document.text().line_count();
    let [anchor, head] =
        ends.map(|line| line.saturating_sub(LINES_AROUND_CARET)..line + LINES_AROUND_CARET + 1);
    let mut wanted = [0..1, window.clone(), anchor, head, count - 1..count];
    wanted.sort_unstable_by_key(|lines| lines.start);
    let mut plan = Vec::new();
    let mut next = 0;
    for lines in wanted {
        let lines = lines.start.max(next)..lines.end.min(count);
        if lines.is_empty() {
            continue;
        }
        let mut folds = presentation.folds(&lines).into_iter().peekable();
        let start = folds.peek().map_or(lines.start, |fold| fold.start.min(lines.start)).max(next);
        if start > next {
            plan.push((next..start, Kind::Spacer));
        }
        next = start;
        while next < lines.end {
            let fold = folds.next_if(|fold| fold.start <= next).filter(|fold| fold.start == next);
            let entry = fold.map_or((next..next + 1, Kind::Line), |fold| (fold, Kind::Fold));
            next = entry.0.end;
            plan.push(entry);
        }
    }
    plan
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
