//! An editing session: the document, the selection and the shared replica, kept in step.

use knotwork_sync::Cursor;
use yrs::Doc;

use crate::replica::Replica;
use crate::{Bias, Change, Damage, Document, Edit, Selection};

/// A pause in typing this long starts a new undo step.
const UNDO_PAUSE_MS: f64 = 700.0;

pub struct Editor {
    document: Document,
    selection: Selection,
    replica: Replica,
    max_bytes: usize,
    /// When the open undo step was last extended by typing.
    typed_at_ms: Option<f64>,
    applied: Vec<Applied>,
}

/// A change that a view has yet to show.
pub struct Applied {
    pub change: Change,
    pub damage: Damage,
}

/// How an edit joins the undo history.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// An undo step of its own.
    Single,
    /// Joins the typing just before it, unless the typist paused or moved.
    Typing { now_ms: f64 },
    /// Joins the typing before it however long ago, as the stages of a composition do.
    Continued { now_ms: f64 },
    /// Completes the step before it.
    Amendment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditError {
    TooLarge { bytes: usize, max_bytes: usize },
    BadUpdate,
}

impl Editor {
    pub fn new(doc: Doc) -> Self {
        let replica = Replica::new(doc);
        Self {
            document: Document::new(&replica.contents()),
            selection: Selection::default(),
            replica,
            max_bytes: usize::MAX,
            typed_at_ms: None,
            applied: Vec::new(),
        }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn set_max_bytes(&mut self, max_bytes: usize) {
        self.max_bytes = max_bytes;
    }

    pub fn select(&mut self, selection: Selection) {
        let selection = self.clamp(selection);
        if selection != self.selection {
            self.selection = selection;
            self.typed_at_ms = None;
        }
    }

    /// Applies a local edit. A note over the size limit may still shrink.
    pub fn apply(&mut self, edit: Edit, step: Step) -> Result<(), EditError> {
        if edit.change.is_empty() {
            self.select(edit.selection);
            return Ok(());
        }
        let before = self.document.text().len();
        let bytes = edit.change.length_after(before);
        if bytes > self.max_bytes && bytes > before {
            return Err(EditError::TooLarge { bytes, max_bytes: self.max_bytes });
        }
        let (joins, typed_at_ms) = match step {
            Step::Single => (false, None),
            Step::Amendment => (true, None),
            Step::Typing { now_ms } => {
                (self.typed_at_ms.is_some_and(|then| now_ms - then < UNDO_PAUSE_MS), Some(now_ms))
            }
            Step::Continued { now_ms } => (true, Some(now_ms)),
        };
        if !joins {
            self.replica.start_undo_step();
        }
        self.typed_at_ms = typed_at_ms;
        self.replica.apply(&edit.change);
        self.record(edit.change);
        self.selection = self.clamp(edit.selection);
        Ok(())
    }

    /// Applies a peer's Yjs update. The selection stays on its text.
    pub fn receive(&mut self, update: &[u8]) -> Result<(), EditError> {
        let outcome = self.replica.receive(update);
        self.catch_up();
        outcome
    }

    /// Takes back this editor's last step, and leaves what peers wrote.
    pub fn undo(&mut self) {
        self.travel(Replica::undo);
    }

    pub fn redo(&mut self) {
        self.travel(Replica::redo);
    }

    /// The Yjs updates made here since the last call.
    pub fn take_outgoing(&mut self) -> Vec<Vec<u8>> {
        self.replica.take_outgoing()
    }

    /// The changes applied since the last call, oldest first.
    pub fn take_applied(&mut self) -> Vec<Applied> {
        std::mem::take(&mut self.applied)
    }

    /// The selection in a form that outlasts any edit, here or on a peer.
    pub fn cursor(&self) -> Option<Cursor> {
        self.replica.cursor(self.selection)
    }

    pub fn resolve(&self, cursor: &Cursor) -> Option<Selection> {
        self.replica.resolve(cursor).map(|selection| self.clamp(selection))
    }

    fn travel(&mut self, step: fn(&mut Replica)) {
        step(&mut self.replica);
        self.typed_at_ms = None;
        if let Some(end) = self.catch_up() {
            self.selection = self.clamp(Selection::caret(end));
        }
    }

    /// Copies the replica's changes into the document, and returns where the last one ends.
    fn catch_up(&mut self) -> Option<usize> {
        let mut end = None;
        while let Some(change) = self.replica.next_change() {
            let text = self.document.text();
            let mut edges =
                change.replacements().iter().flat_map(|part| [part.range.start, part.range.end]);
            if edges.all(|edge| text.is_boundary(edge)) {
                end = change.extent().map(|extent| change.map(extent.end, Bias::After)).or(end);
                self.record(change);
            }
        }
        // A JavaScript peer can split a surrogate pair, which alters text that no delta mentions.
        if self.replica.len() != self.document.text().len() {
            let shown = self.document.text().to_string();
            self.record(Change::between(0, &shown, &self.replica.contents(), None));
        }
        end
    }

    fn record(&mut self, change: Change) {
        if let Some(damage) = self.document.apply(&change) {
            self.selection = self.selection.map(&change, Bias::Before);
            self.applied.push(Applied { change, damage });
        }
    }

    fn clamp(&self, selection: Selection) -> Selection {
        let text = self.document.text();
        Selection { anchor: text.clamp(selection.anchor), head: text.clamp(selection.head) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn editor(client_id: u64) -> Editor {
        Editor::new(knotwork_sync::new_doc(client_id))
    }

    fn type_text(editor: &mut Editor, text: &str, step: Step) {
        editor.apply(Edit::replace(editor.selection().range(), text), step).unwrap();
    }

    fn send(from: &mut Editor, to: &mut Editor) {
        for update in from.take_outgoing() {
            to.receive(&update).unwrap();
        }
    }

    fn shown(editor: &Editor) -> String {
        crate::marked::print(editor.document(), editor.selection())
    }

    #[test]
    fn undo_leaves_a_peers_text() {
        let (mut own, mut peer) = (editor(1), editor(2));
        type_text(&mut own, "mine", Step::Single);
        send(&mut own, &mut peer);
        type_text(&mut peer, "😀 ", Step::Single);
        send(&mut peer, &mut own);
        assert_eq!(shown(&own), "😀 mine‸");
        own.undo();
        assert_eq!(shown(&own), "😀 ‸");
        own.redo();
        send(&mut own, &mut peer);
        assert_eq!(shown(&peer), "😀 ‸mine");
    }

    #[test]
    fn only_own_edits_go_out() {
        let (mut own, mut peer) = (editor(1), editor(2));
        type_text(&mut peer, "theirs", Step::Single);
        send(&mut peer, &mut own);
        own.undo();
        assert_eq!(own.take_outgoing().len(), 0);
        own.apply(Edit::replace(0..1, ""), Step::Single).unwrap();
        own.undo();
        assert_eq!(own.take_outgoing().len(), 2);
    }

    #[test]
    fn a_pause_starts_an_undo_step_except_within_a_composition() {
        let mut editor = editor(1);
        type_text(&mut editor, "a", Step::Typing { now_ms: 0.0 });
        type_text(&mut editor, "b", Step::Typing { now_ms: 100.0 });
        type_text(&mut editor, "に", Step::Typing { now_ms: 5_000.0 });
        type_text(&mut editor, "ほ", Step::Continued { now_ms: 9_000.0 });
        editor.undo();
        assert_eq!(shown(&editor), "ab‸");
        editor.undo();
        assert_eq!(shown(&editor), "‸");
    }

    #[test]
    fn a_note_cannot_grow_past_its_limit_but_can_shrink() {
        let mut editor = editor(1);
        type_text(&mut editor, "abcdef", Step::Single);
        editor.set_max_bytes(4);
        let refused = editor.apply(Edit::replace(0..0, "x"), Step::Single);
        assert_eq!(refused, Err(EditError::TooLarge { bytes: 7, max_bytes: 4 }));
        editor.apply(Edit::replace(0..1, ""), Step::Single).unwrap();
        assert_eq!(shown(&editor), "‸bcdef");
    }

    #[test]
    fn a_damaged_update_changes_nothing() {
        let mut editor = editor(1);
        type_text(&mut editor, "kept", Step::Single);
        assert_eq!(editor.receive(&[1, 1, 9]), Err(EditError::BadUpdate));
        assert_eq!(shown(&editor), "kept‸");
    }

    #[test]
    fn random_edits_and_undos_converge() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut editors = [editor(1), editor(2)];
            for _ in 0..60 {
                editors.swap(0, random.usize(..2));
                let [own, peer] = &mut editors;
                let length = own.document().text().len();
                let anchor = random.usize(..=length);
                own.select(Selection { anchor, head: anchor + random.usize(..5) });
                assert_eq!(
                    own.resolve(&own.cursor().unwrap()),
                    Some(own.selection()),
                    "seed {seed}"
                );
                match random.usize(..8) {
                    0 => own.undo(),
                    1 => own.redo(),
                    2 => send(own, peer),
                    _ => type_text(
                        own,
                        random.choice(["", "ab", "é😀", "字\n"]).unwrap(),
                        Step::Single,
                    ),
                }
                assert_eq!(
                    own.document().text().to_string(),
                    own.replica.contents(),
                    "seed {seed}"
                );
            }
            let [own, peer] = &mut editors;
            send(own, peer);
            send(peer, own);
            assert_eq!(own.document().text().to_string(), peer.document().text().to_string());
        }
    }
}
