//! The commonest edit, a key that adds a character at the caret, taken in without reading the DOM.

use js_sys::Array;
use knotwork_editor::{Edit, Piece, Row};
use wasm_bindgen::JsCast;
use web_sys::{MutationRecord, Text};

use crate::positions::Point;
use crate::rows::Kind;
use crate::view::View;

/// What the browser is about to type, and where.
pub(crate) struct Keystroke {
    text: String,
    node: Text,
    /// In UTF-16 units: the caret's place in the node, and the node's length.
    offset: u32,
    length: u32,
}

impl View {
    pub fn foresee_keystroke(&self, text: String) -> Option<Keystroke> {
        let [_, Point { node, offset }] = self.dom_points.as_ref()?;
        let node: &Text = node.dyn_ref()?;
        (self.dom_selection == Some(self.editor.selection()) && *offset > 0).then(|| Keystroke {
            text,
            node: node.clone(),
            offset: *offset,
            length: node.length(),
        })
    }

    /// Does nothing, and returns `None`, unless the records show just what was foreseen.
    pub fn take_keystroke(&mut self, records: &Array) -> Option<()> {
        let Keystroke { text, node, offset, length } = self.keyboard.keystroke.take()?;
        let units = text.encode_utf16().count() as u32;
        let is_foreseen = records.length() == 1
            && records.get(0).unchecked_into::<MutationRecord>().target()? == **node
            && node.length() == length + units;
        let (caret, lines) = (self.editor.selection().head, self.editor.document().text());
        let line = lines.line_index(caret);
        let mut entries = self.rows.entries.iter_mut().filter(|_| is_foreseen);
        let entry = entries.find(|entry| entry.kind == Kind::Line && entry.lines.start == line)?;
        entry.forget_text();
        insert(entry.row.as_mut()?, caret - lines.line_start(line), &text)?;
        self.rows.invalidate(&(line..line + 1));

        let step = self.typing_step();
        let is_accepted = self.apply(Edit::replace(caret..caret, &text), step);
        // The browser keeps its own typing in view, and checking would force a layout.
        self.scroll = None;
        self.absorb_changes();
        let point = Point { node: node.into(), offset: offset + units };
        self.dom_selection = is_accepted.then(|| self.editor.selection());
        self.dom_points = Some([point.clone(), point]);
        Some(())
    }
}

/// Adds `typed` to the piece that ends at or after `column`, as the browser did to its node.
fn insert(row: &mut Row, mut column: usize, typed: &str) -> Option<()> {
    for piece in row.cells.iter_mut().flat_map(|cell| &mut cell.pieces) {
        if let Piece::Text { text, .. } = piece {
            if column <= text.len() {
                return text.is_char_boundary(column).then(|| text.insert_str(column, typed));
            }
            column -= text.len();
        }
    }
    None
}
