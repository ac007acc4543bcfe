//! Decides which lines are near the screen, and keeps the text still while that changes.

use knotwork_editor::Damage;
use web_sys::Element;

use crate::dom::{self, Rect};
use crate::host::Notice;
use crate::view::View;

/// How far beyond the screen lines are drawn, and how near the drawn edge may come.
const MARGIN: f64 = 700.0;
const LEAST_MARGIN: f64 = 250.0;
/// The browser's work for each keystroke grows with the text in the DOM, so typing draws less.
const TYPING_MARGIN: f64 = 120.0;
/// Room kept around the caret for sticky headers and toolbars.
const CARET_MARGIN: f64 = 72.0;
/// Guessed heights can be far off, so drawing and measuring may take a few rounds.
const MAX_ROUNDS: usize = 5;
/// An edit of more lines than this may scroll far, so they are not drawn before it is measured.
const MAX_WINDOW_GROWTH: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Align {
    Nearest,
    Upper,
}

impl View {
    pub fn measure(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let content = Rect::of(&self.content);
            // A hidden editor has no heights worth recording.
            if content.width() == 0.0 {
                return;
            }
            for entry in self.rows.drawn() {
                self.heights.set(&entry.lines, Rect::of(&entry.element).height());
            }
            let screen = dom::visible_area();
            let within = |margin: f64| {
                self.heights.lines_between(
                    screen.top - content.top - margin,
                    screen.bottom - content.top + margin,
                )
            };
            let [least, usual] = if self.is_typing {
                [TYPING_MARGIN / 2.0, TYPING_MARGIN]
            } else {
                [LEAST_MARGIN, MARGIN]
            };
            let (needed, excessive) = (within(least), within(2.0 * usual));
            let covers = self.window.start <= needed.start && needed.end <= self.window.end;
            if covers && excessive.start <= self.window.start && self.window.end <= excessive.end {
                break;
            }
            let window = within(usual);
            self.holding_still(|view| view.window = window);
        }
        self.paint_overlay();
        self.notices.push(Notice::Moved);
    }

    /// Typing lasts until the person moves the pointer or scrolls. A scroll event cannot tell
    /// that, since drawing fewer lines can itself cause one.
    pub fn set_typing(&mut self, is_typing: bool) {
        if std::mem::replace(&mut self.is_typing, is_typing) != is_typing {
            self.timers.measure.before_next_paint();
        }
    }

    /// Runs `change` and redraws, then scrolls so that the top row is where it was.
    pub fn holding_still(&mut self, change: impl FnOnce(&mut Self)) {
        let anchor =
            self.top_row().filter(|_| Rect::of(&self.content).top < self.scroll_area().top);
        change(self);
        self.draw();
        if let Some((element, top)) = anchor.filter(|(element, _)| element.is_connected()) {
            self.scroll_by(Rect::of(&element).top - top);
        }
    }

    pub fn scroll_to_caret(&mut self, align: Align) {
        for _ in 0..MAX_ROUNDS {
            let Some(caret) = self.rect_at(self.editor.selection().head) else { return };
            let area = self.scroll_area();
            let margin = CARET_MARGIN.min(area.height() / 4.0);
            let distance = match align {
                Align::Upper => caret.top - area.top - (area.height() / 4.0).max(margin),
                Align::Nearest if caret.top < area.top + margin => caret.top - area.top - margin,
                Align::Nearest => (caret.bottom - area.bottom + margin).max(0.0),
            };
            if !self.scroll_by(distance) {
                return;
            }
            self.measure();
        }
    }

    pub fn shift_window(&mut self, damage: &Damage) {
        let start = damage.shift(self.window.start);
        let growth = if damage.inserted > MAX_WINDOW_GROWTH { 0 } else { damage.inserted };
        self.window = start..damage.shift(self.window.end).min(start + self.window.len() + growth);
        if damage.moves_lines() {
            self.timers.measure.before_next_paint();
        }
    }

    pub fn top_offset(&self) -> Option<usize> {
        let (element, _) = self.top_row()?;
        Some(self.start_of(&self.rows.entries[self.rows.index_of(&element)?]))
    }

    /// The first row on the screen, and where its top is.
    fn top_row(&self) -> Option<(Element, f64)> {
        let area = self.scroll_area();
        let mut rows = self.rows.drawn().map(|entry| (&entry.element, Rect::of(&entry.element)));
        let (element, rect) =
            rows.find(|(_, rect)| rect.bottom > area.top && rect.height() > 0.0)?;
        (rect.top < area.bottom).then(|| (element.clone(), rect.top))
    }

    /// The part of the screen in which the note shows.
    fn scroll_area(&self) -> Rect {
        let screen = dom::visible_area();
        let frame = dom::scroll_parent(&self.content).map_or(screen, |parent| Rect::of(&parent));
        Rect { top: frame.top.max(screen.top), bottom: frame.bottom.min(screen.bottom), ..frame }
    }

    /// Returns whether the text moved.
    fn scroll_by(&self, distance: f64) -> bool {
        if distance.abs() < 1.0 {
            return false;
        }
        let before = Rect::of(&self.content).top;
        match dom::scroll_parent(&self.content) {
            Some(parent) => parent.scroll_by_with_x_and_y(0.0, distance),
            None => dom::window().scroll_by_with_x_and_y(0.0, distance),
        }
        Rect::of(&self.content).top != before
    }
}
