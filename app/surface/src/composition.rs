//! Input methods. While one composes, its line's DOM and the selection are left alone, and peers'
//! updates wait: the CRDT merges them just as well afterwards.

use knotwork_editor::{Edit, Step};
use wasm_bindgen::JsValue;

use crate::dom;
use crate::host::Notice;
use crate::positions::RowText;
use crate::view::View;

/// The last change to the DOM can trail `compositionend`.
const TRAILING_CHANGE_MS: i32 = 30;
/// On-screen keyboards compose every word, and keep at it while the typist rests.
const IDLE_MS: i32 = 2000;

#[derive(Default)]
pub(crate) struct Composition {
    stage: Stage,
    /// Whether this composition has changed the text yet.
    has_edited: bool,
    pub ended_at_ms: f64,
    held_updates: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Idle,
    Composing,
    Ending,
}

impl Composition {
    pub fn is_composing(&self) -> bool {
        self.stage == Stage::Composing
    }

    /// Whether an input method is composing, or may still have changes to make.
    pub fn is_active(&self) -> bool {
        self.stage != Stage::Idle
    }
}

impl View {
    pub fn on_composition_start(&mut self, _: &JsValue) {
        self.end_composition();
        let (text, selection) = (self.editor.document().text(), self.editor.selection());
        // The browser cannot be trusted to join rows, or to delete lines that are not drawn.
        let spans_lines = text.line_index(selection.anchor) != text.line_index(selection.head);
        self.composition.has_edited =
            spans_lines && self.apply(Edit::replace(selection.range(), ""), Step::Single);
        self.draw();
        self.composition.stage = Stage::Composing;
    }

    pub fn on_composition_end(&mut self, _: &JsValue) {
        self.composition.ended_at_ms = dom::now_ms();
        if self.composition.is_active() {
            self.composition.stage = Stage::Ending;
            self.timers.composition.restart(TRAILING_CHANGE_MS);
        }
    }

    /// An input method may also commit text without composing it, and then moves the caret itself.
    pub fn await_committed_text(&mut self) {
        if !self.composition.is_active() {
            self.composition.stage = Stage::Ending;
            self.composition.has_edited = false;
            self.timers.composition.restart(TRAILING_CHANGE_MS);
        }
    }

    pub fn on_composition_timeout(&mut self) {
        if self.composition.stage == Stage::Ending {
            return self.end_composition();
        }
        self.apply_held_updates();
        let line = self.editor.document().text().line_at(self.editor.selection().head);
        if self
            .rows
            .at_line(line.index)
            .is_none_or(|row| RowText::read(&row.element).text != line.text)
        {
            self.rows.clear();
            self.end_composition();
        }
    }

    pub fn end_composition(&mut self) {
        if self.composition.is_active() {
            self.composition.stage = Stage::Idle;
            self.timers.composition.cancel();
            self.apply_held_updates();
        }
    }

    pub fn receive(&mut self, update: Vec<u8>) {
        self.composition.held_updates.push(update);
        if !self.composition.is_active() {
            self.apply_held_updates();
        } else if self.keyboard.is_on_screen {
            self.timers.composition.start(IDLE_MS);
        }
    }

    /// How text that the browser has just written joins the undo history.
    pub fn typing_step(&mut self) -> Step {
        let now_ms = dom::now_ms();
        if self.composition.is_composing() && self.keyboard.is_on_screen {
            self.timers.composition.restart(IDLE_MS);
        }
        let continues = self.composition.is_active()
            && std::mem::replace(&mut self.composition.has_edited, true);
        if continues { Step::Continued { now_ms } } else { Step::Typing { now_ms } }
    }

    fn apply_held_updates(&mut self) {
        let updates = std::mem::take(&mut self.composition.held_updates);
        if updates.is_empty() {
            return;
        }
        self.holding_still(|view| {
            for update in updates {
                view.notices.extend(view.editor.receive(&update).err().map(Notice::Refused));
            }
        });
        self.resolve_peers();
    }
}
