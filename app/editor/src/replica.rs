//! This tab's copy of the shared Yjs document, and the history of its own edits.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use knotwork_sync::{Cursor, TEXT_ROOT};
use yrs::types::Delta;
use yrs::undo::{Options, UndoManager};
use yrs::updates::decoder::Decode;
use yrs::{
    Any, Assoc, Doc, GetString, IndexedSequence, Observable, Origin, Out, Text, TextRef, Transact,
    TransactionMut, Update,
};

use crate::{Change, EditError, Selection};

const LOCAL: &str = "editor";
const REMOTE: &str = "editor-remote";

pub(crate) struct Replica {
    doc: Doc,
    text: TextRef,
    history: UndoManager<()>,
    /// What undo, redo and remote updates did to the text.
    changes: Receiver<Change>,
    outgoing: Receiver<Vec<u8>>,
}

impl Replica {
    pub fn new(doc: Doc) -> Self {
        let text = doc.get_or_insert_text(TEXT_ROOT);
        // With a clock that stands still, only `start_undo_step` separates steps.
        let mut history = UndoManager::with_options(Options {
            capture_timeout_millis: 1,
            tracked_origins: HashSet::from([Origin::from(LOCAL)]),
            capture_transaction: None,
            timestamp: Arc::new(|| 1),
            init_undo_stack: Vec::new(),
            init_redo_stack: Vec::new(),
        });
        history.expand_scope(&doc, &text);

        let (send_change, changes) = channel();
        text.observe(LOCAL, move |txn, event| {
            // A delta walks the whole text, and a local edit's change is already known.
            if !has_origin(txn, LOCAL) {
                send_change.send(change_from(event.delta(txn))).ok();
            }
        });
        let (send_update, outgoing) = channel();
        let own_history = history.as_origin();
        // An observer of updates would have peers' edits encoded too, and each key cut back out of
        // the text that it has joined.
        doc.transact_mut().observe_after_transaction(LOCAL, move |txn| {
            let is_own = has_origin(txn, LOCAL) || txn.origin() == Some(&own_history);
            if is_own && !(txn.insert_set().is_empty() && txn.delete_set().is_empty()) {
                send_update.send(txn.encode_update_v1()).ok();
            }
        });
        Self { doc, text, history, changes, outgoing }
    }

    pub fn len(&self) -> usize {
        self.text.len(&self.doc.transact()) as usize
    }

    pub fn contents(&self) -> String {
        self.text.get_string(&self.doc.transact())
    }

    pub fn apply(&mut self, change: &Change) {
        let mut txn = self.doc.transact_mut_with(LOCAL);
        for part in change.replacements().iter().rev() {
            let start = part.range.start as u32;
            if !part.range.is_empty() {
                self.text.remove_range(&mut txn, start, part.range.len() as u32);
            }
            self.text.insert(&mut txn, start, &part.text);
        }
    }

    pub fn receive(&mut self, update: &[u8]) -> Result<(), EditError> {
        let update = Update::decode_v1(update).map_err(|_| EditError::BadUpdate)?;
        self.doc.transact_mut_with(REMOTE).apply_update(update).map_err(|_| EditError::BadUpdate)
    }

    pub fn start_undo_step(&mut self) {
        self.history.reset();
    }

    pub fn undo(&mut self) {
        self.history.undo_blocking();
    }

    pub fn redo(&mut self) {
        self.history.redo_blocking();
    }

    pub fn next_change(&mut self) -> Option<Change> {
        self.changes.try_recv().ok()
    }

    pub fn take_outgoing(&mut self) -> Vec<Vec<u8>> {
        self.outgoing.try_iter().collect()
    }

    /// Ties each end to the character after it, so a cursor follows its owner's typing.
    pub fn cursor(&self, selection: Selection) -> Option<Cursor> {
        let txn = self.doc.transact();
        let stick = |offset: usize| self.text.sticky_index(&txn, offset as u32, Assoc::After);
        let head = stick(selection.head)?;
        let anchor = if selection.is_empty() { head.clone() } else { stick(selection.anchor)? };
        Some(Cursor { anchor, head })
    }

    pub fn resolve(&self, cursor: &Cursor) -> Option<Selection> {
        let txn = self.doc.transact();
        let head = cursor.head.get_offset(&txn)?.index as usize;
        if cursor.anchor == cursor.head {
            return Some(Selection::caret(head));
        }
        Some(Selection { anchor: cursor.anchor.get_offset(&txn)?.index as usize, head })
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.text.unobserve(LOCAL);
        self.doc.unobserve_after_transaction(LOCAL).ok();
    }
}

fn has_origin(txn: &TransactionMut, origin: &str) -> bool {
    txn.origin().is_some_and(|found| found.as_ref() == origin.as_bytes())
}

fn change_from(delta: &[Delta]) -> Change {
    let mut change = Change::default();
    let mut offset = 0;
    for step in delta {
        match step {
            Delta::Retain(length, _) => offset += *length as usize,
            Delta::Deleted(length) => {
                change.push(offset..offset + *length as usize, "");
                offset += *length as usize;
            }
            Delta::Inserted(Out::Any(Any::String(text)), _) => change.insert(offset, &**text),
            Delta::Inserted(..) => {}
        }
    }
    change
}
