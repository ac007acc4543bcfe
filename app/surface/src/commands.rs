//! Running commands and edits on the engine, each as the right kind of undo step.

use std::ops::Range;

use knotwork_editor::{Command, Edit, Editor, Step};
use knotwork_sync::Cursor;

use crate::dom;
use crate::host::Notice;
use crate::view::View;
use crate::viewport::Align;

impl View {
    /// Returns whether the command applied.
    pub fn run(&mut self, command: &Command) -> bool {
        self.end_composition();
        let step = match command {
            Command::Delete(..) | Command::Type(_) => Step::Typing { now_ms: dom::now_ms() },
            _ => Step::Single,
        };
        let applied = self.run_as(command, step);
        if *command == Command::SelectAll {
            self.scroll = None;
        }
        applied
    }

    pub fn run_over(&mut self, range: Range<usize>, command: &Command) {
        let text = self.editor.document().text();
        let is_valid = text.is_boundary(range.start) && text.is_boundary(range.end);
        if is_valid && self.apply(Edit::replace(range, ""), Step::Single) {
            // The range predates any updates that the composition holds back.
            self.end_composition();
            self.run_as(command, Step::Amendment);
        }
    }

    pub fn run_at(&mut self, bookmark: &Cursor, command: &Command) {
        self.end_composition();
        let selection = self.editor.selection();
        let place = self.editor.resolve(bookmark).unwrap_or(selection);
        let Some(edit) = command.edit(self.editor.document(), place) else { return };
        if place == selection {
            self.apply(edit, Step::Single);
        } else {
            self.apply(Edit::keeping(selection, edit.change), Step::Single);
            self.scroll = None;
        }
    }

    pub fn travel(&mut self, step: fn(&mut Editor)) {
        if self.is_editable {
            self.end_composition();
            step(&mut self.editor);
            self.scroll = Some(Align::Nearest);
        }
    }

    /// Returns whether the edit was accepted.
    pub fn apply(&mut self, edit: Edit, step: Step) -> bool {
        if !self.is_editable && !edit.change.is_empty() {
            return false;
        }
        let outcome = self.editor.apply(edit, step);
        self.notices.extend(outcome.err().map(Notice::Refused));
        self.scroll = Some(Align::Nearest);
        outcome.is_ok()
    }

    fn run_as(&mut self, command: &Command, step: Step) -> bool {
        let edit = command.edit(self.editor.document(), self.editor.selection());
        edit.is_some_and(|edit| self.apply(edit, step))
    }
}
