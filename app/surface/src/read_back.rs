//! Turns what the browser wrote into the DOM into edits.

use std::ops::Range;

use js_sys::Array;
use knotwork_editor::{Change, Edit, Selection};
use wasm_bindgen::JsCast;
use web_sys::{MutationRecord, Node};

use crate::dom;
use crate::patch::WIDGET;
use crate::positions::RowText;
use crate::rows::Kind;
use crate::selection::selection_points;
use crate::view::View;

/// A stretch of the note, and the row elements that now stand in its place.
struct Stretch {
    range: Range<usize>,
    rows: Vec<Node>,
}

impl View {
    pub fn read_back(&mut self, records: &Array) {
        let mut edited = Vec::new();
        let mut rearranged = false;
        for target in
            records.iter().filter_map(|record| record.unchecked_into::<MutationRecord>().target())
        {
            if target == **self.content {
                rearranged = true;
            } else if dom::closest(&target, WIDGET).is_none() {
                edited.extend(self.rows.index_of(&target));
            }
        }
        if edited.is_empty() && !rearranged {
            return;
        }
        edited.sort_unstable();
        edited.dedup();
        edited.retain(|&index| self.rows.entries[index].kind != Kind::Spacer);
        edited.iter().for_each(|&index| self.rows.distrust(index));

        let text = self.editor.document().text();
        let stretch = |&index: &usize| {
            let entry = &self.rows.entries[index];
            Stretch { range: text.span_of(&entry.lines), rows: vec![entry.element.clone().into()] }
        };
        let stretches = if rearranged {
            self.stretches_between_spacers()
        } else {
            edited.iter().map(stretch).collect()
        };
        let command = self.keyboard.landing.take();
        // From the last to the first, so that the earlier ranges stay true.
        let accepted =
            command.is_none() && stretches.iter().rev().all(|stretch| self.take_in(stretch));
        self.absorb_changes();
        if rearranged || !accepted {
            self.rows.clear();
            self.end_composition();
            if let Some(command) = command {
                self.run(&command);
            }
            // The selection is read next, and the browser's went with the old rows.
            self.draw();
        }
    }

    /// Returns whether the editor accepted the stretch's new text.
    fn take_in(&mut self, stretch: &Stretch) -> bool {
        let point = selection_points().map(|[_, head]| head);
        let (mut text, mut caret) = (String::new(), None);
        for (index, row) in stretch.rows.iter().enumerate() {
            if index > 0 {
                text.push('\n');
            }
            let read = RowText::read(row);
            let held = point.as_ref().filter(|point| row.contains(Some(&point.node)));
            caret = held.map(|point| text.len() + read.offset_of(point)).or(caret);
            text.push_str(&read.text);
        }
        let old = self.editor.document().text().slice(stretch.range.clone());
        let change = Change::between(stretch.range.start, &old, &text, caret);
        if change.is_empty() {
            return true;
        }
        let edit = match caret {
            Some(caret) => {
                Edit { change, selection: Selection::caret(stretch.range.start + caret) }
            }
            None => Edit::keeping(self.editor.selection(), change),
        };
        let step = self.typing_step();
        let accepted = self.apply(edit, step);
        // The browser keeps its own typing in view, and checking would force a layout.
        self.scroll = None;
        accepted
    }

    /// Nothing, if a spacer has gone: the browser cannot have meant to edit lines it never saw.
    fn stretches_between_spacers(&self) -> Vec<Stretch> {
        let text = self.editor.document().text();
        let mut children = dom::children(&self.content);
        let mut stretches = Vec::new();
        let mut first_line = 0;
        for spacer in self.rows.entries.iter().filter(|entry| entry.kind == Kind::Spacer) {
            let rows: Vec<_> =
                children.by_ref().take_while(|child| *child != *spacer.element).collect();
            if rows.is_empty() || spacer.element.parent_node().as_ref() != Some(&**self.content) {
                return Vec::new();
            }
            stretches
                .push(Stretch { range: text.span_of(&(first_line..spacer.lines.start)), rows });
            first_line = spacer.lines.end;
        }
        stretches.push(Stretch {
            range: text.line_start(first_line)..text.len(),
            rows: children.collect(),
        });
        stretches
    }
}
