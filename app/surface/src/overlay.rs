//! Peers' cursors and search matches. They are painted over the text and not in it, where they
//! would split the text nodes that an input method is working on.

use std::ops::Range;

use knotwork_editor::{Bias, Change, Selection};
use knotwork_sync::Peer;
use web_sys::Element;

use crate::dom::{self, Rect};
use crate::view::View;

pub(crate) struct Overlay {
    layer: Element,
    peers: Vec<ShownPeer>,
    matches: Vec<Range<usize>>,
    current_match: Option<usize>,
}

struct ShownPeer {
    peer: Peer,
    selection: Option<Selection>,
    /// The name shows for a moment after this.
    moved_at_ms: f64,
}

impl Overlay {
    pub fn new(parent: &Element) -> Self {
        let layer = dom::create("div", "md-overlay");
        dom::set_attribute(&layer, "aria-hidden", "true");
        parent.append_child(&layer).ok();
        Self { layer, peers: Vec::new(), matches: Vec::new(), current_match: None }
    }

    pub fn is_empty(&self) -> bool {
        self.matches.is_empty() && self.peers.iter().all(|shown| shown.selection.is_none())
    }

    pub fn has_current_match(&self) -> bool {
        self.current_match.is_some()
    }

    pub fn map(&mut self, change: &Change) {
        for shown in &mut self.peers {
            let before = shown.selection;
            shown.selection = before.map(|selection| selection.map(change, Bias::After));
            if before.zip(change.extent()).is_some_and(|(before, extent)| before.touches(&extent)) {
                shown.moved_at_ms = dom::now_ms();
            }
        }
        // Whoever searched will search again; until then, stale boxes would mislead.
        self.matches.clear();
    }

    fn add(&self, class: &str, rect: Rect, origin: Rect, style: &str) -> Element {
        let element = dom::create("div", class);
        let [left, top, width, height] =
            [rect.left - origin.left, rect.top - origin.top, rect.width(), rect.height()]
                .map(|length| length.round() as i64);
        dom::set_attribute(
            &element,
            "style",
            &format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px;{style}"),
        );
        self.layer.append_child(&element).ok();
        element
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.layer.remove();
    }
}

impl View {
    pub fn set_peers(&mut self, peers: Vec<Peer>) {
        let known = std::mem::take(&mut self.overlay.peers);
        let show = |peer: Peer| {
            let unmoved = known
                .iter()
                .find(|old| old.peer.client_id == peer.client_id && old.peer.cursor == peer.cursor);
            let (selection, moved_at_ms) =
                unmoved.map_or((None, dom::now_ms()), |old| (old.selection, old.moved_at_ms));
            ShownPeer { peer, selection, moved_at_ms }
        };
        self.overlay.peers = peers.into_iter().map(show).collect();
        self.resolve_peers();
        self.timers.measure.before_next_paint();
    }

    /// Finds the cursors that are new, or that point into text which had not arrived.
    pub fn resolve_peers(&mut self) {
        self.absorb_changes();
        for shown in self.overlay.peers.iter_mut().filter(|shown| shown.selection.is_none()) {
            shown.selection =
                shown.peer.cursor.as_ref().and_then(|cursor| self.editor.resolve(cursor));
        }
        if !self.overlay.is_empty() {
            self.timers.measure.before_next_paint();
        }
    }

    pub fn set_matches(&mut self, matches: Vec<Range<usize>>, current: Option<usize>) {
        (self.overlay.matches, self.overlay.current_match) = (matches, current);
        self.timers.measure.before_next_paint();
    }

    pub fn paint_overlay(&self) {
        let overlay = &self.overlay;
        let origin = Rect::of(&overlay.layer);
        // Every box is measured before any is added, so the page is laid out once.
        let mut boxes: Vec<(&str, Rect, String, Option<&str>)> = Vec::new();
        for entry in self.rows.drawn().filter(|_| !overlay.matches.is_empty()) {
            let span = self.editor.document().text().span_of(&entry.lines);
            let first = overlay.matches.partition_point(|found| found.end <= span.start);
            let row = entry.text();
            for (index, found) in overlay
                .matches
                .iter()
                .enumerate()
                .skip(first)
                .take_while(|(_, found)| found.start < span.end)
            {
                let class = if overlay.current_match == Some(index) {
                    "md-match md-current"
                } else {
                    "md-match"
                };
                let rects =
                    row.rects(&(found.start.saturating_sub(span.start)..found.end - span.start));
                boxes.extend(rects.into_iter().map(|rect| (class, rect, String::new(), None)));
            }
        }
        for ShownPeer { peer, selection, moved_at_ms } in &overlay.peers {
            let Some(selection) = selection else { continue };
            let color: String =
                peer.color.chars().filter(|&c| c == '#' || c.is_ascii_alphanumeric()).collect();
            let style =
                format!("--peer:{color};--still:{}ms", (dom::now_ms() - moved_at_ms) as i64);
            boxes.extend(
                self.rects_of(&selection.range())
                    .into_iter()
                    .map(|rect| ("md-peer-selection", rect, style.clone(), None)),
            );
            if let Some(rect) = self.rect_at(selection.head).filter(|rect| rect.height() > 0.0) {
                boxes.push((
                    "md-peer-caret",
                    Rect { right: rect.left + 2.0, ..rect },
                    style,
                    Some(&peer.name),
                ));
            }
        }
        overlay.layer.set_text_content(None);
        for (class, rect, style, name) in boxes {
            let element = overlay.add(class, rect, origin, &style);
            if name.is_some() {
                let label = dom::create("span", "md-peer-name");
                label.set_text_content(name);
                element.append_child(&label).ok();
            }
        }
    }

    fn rects_of(&self, range: &Range<usize>) -> Vec<Rect> {
        let text = self.editor.document().text();
        let rows = self
            .rows
            .drawn()
            .filter(|_| !range.is_empty())
            .map(|entry| (entry, text.span_of(&entry.lines)));
        rows.filter(|(_, span)| span.start < range.end && range.start < span.end)
            .flat_map(|(entry, span)| {
                entry
                    .text()
                    .rects(&(range.start.saturating_sub(span.start)..range.end - span.start))
            })
            .collect()
    }
}
