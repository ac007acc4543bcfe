//! A session's dealings with the offline store.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use knotwork_model::time::Timestamp;

use super::{Phase, Session, Status, show, text_of};
use crate::offline::{self, Journal, Kept, Rescued};

/// An update with nothing in it.
const NOTHING: &[u8] = &[0, 0];

#[derive(Default)]
pub(super) struct Keeping {
    journal: RefCell<Option<Journal>>,
    has_begun: Cell<bool>,
    /// When the site had last been restored, as of the document's loading.
    epoch: Cell<Option<Timestamp>>,
    /// Whether the document holds the note, from the server or from the store.
    pub has_document: Cell<bool>,
    /// Whether the store lacks something that the document has.
    pub is_behind: Cell<bool>,
    /// Whether the note's creation or title may be waiting in the store.
    pub owes_changes: Cell<bool>,
    pub rescued: RefCell<Option<Rescued>>,
    pub is_downloaded: Cell<bool>,
}

impl Keeping {
    pub fn new(owes_changes: bool) -> Self {
        Self { owes_changes: owes_changes.into(), ..Self::default() }
    }

    /// Returns whether the document belongs to this epoch.
    pub fn enter_epoch(&self, epoch: Timestamp) -> bool {
        self.epoch.set(self.epoch.get().or(Some(epoch)));
        self.epoch.get() == Some(epoch)
    }

    pub fn has_unsent(&self) -> bool {
        self.journal.borrow().as_ref().is_some_and(Journal::has_unsent) && self.has_document.get()
    }
}

impl Session {
    pub(super) fn write_down(&self) {
        let Keeping { journal, epoch, has_document, is_behind, .. } = &self.keeping;
        if let Some(journal) =
            journal.borrow_mut().as_mut().filter(|_| has_document.get() && is_behind.take())
        {
            journal.write(&self.doc, epoch.get(), !self.client.borrow().is_saved());
        }
    }

    /// For a document that the server will never take. Its unsent text is kept for downloading.
    pub(super) fn give_up(&self) {
        if !self.client.borrow().is_saved() && !self.keeping.is_downloaded.get() {
            self.keeping.rescued.replace(Some(Rescued::keep(self.note, text_of(&self.doc))));
        }
        self.keeping.journal.take().into_iter().for_each(Journal::discard);
    }

    /// Returns whether the note's creation or title is waiting too.
    pub(super) async fn take_in_unsent(self: &Rc<Self>) -> bool {
        if !self.keeping.has_begun.replace(true) {
            let journal = Journal::open(self.note).await;
            if journal.has_unsent() {
                let (journal, kept) = Journal::load(self.note).await;
                self.take_in(journal, kept, offline::notes::may_edit(self.note).await);
            } else {
                self.keeping.journal.borrow_mut().get_or_insert(journal);
            }
        }
        let has_changes = offline::notes::has_changes(self.note).await;
        self.keeping.owes_changes.set(has_changes);
        has_changes
    }

    /// Shows the kept copy, if there is one and the server has given nothing yet.
    pub(super) async fn show_kept(self: &Rc<Self>) {
        let is_wanted = || {
            !self.keeping.has_document.get()
                && self.keeping.epoch.get().is_none()
                && !matches!(self.phase.get(), Phase::Ended(_))
        };
        if is_wanted() {
            let ((journal, kept), may_edit) =
                (Journal::load(self.note).await, offline::notes::may_edit(self.note).await);
            if (!kept.updates.is_empty() || offline::notes::is_new(self.note).await) && is_wanted()
            {
                self.take_in(journal, kept, may_edit);
            }
        }
    }

    pub(super) async fn show_kept_if_waiting(self: Rc<Self>) {
        if self.phase.get() == (Phase::Connecting { shown: Some(Status::Connecting) }) {
            self.show_kept().await;
        }
    }

    /// Sends the note's creation and title from this session, unless it has ended.
    pub(super) fn take_on_changes(self: &Rc<Self>) -> bool {
        self.keeping.owes_changes.set(true);
        if self.phase.get() == Phase::Open {
            self.retry(None);
        }
        !matches!(self.phase.get(), Phase::Ended(_))
    }

    fn take_in(self: &Rc<Self>, journal: Journal, kept: Kept, may_edit: bool) {
        kept.updates
            .iter()
            .map(Vec::as_slice)
            .chain([NOTHING])
            .for_each(|update| self.apply(update));
        if kept.has_unsent {
            // With no link, this only marks the document as unsaved.
            self.client.borrow_mut().edited(NOTHING);
        }
        self.keeping.journal.replace(Some(journal));
        self.keeping.epoch.set(kept.epoch);
        self.keeping.has_document.set(true);
        self.keeping.is_behind.set(false);
        self.may_edit.set(may_edit);
        show(self.signals.synced, true);
        self.flush();
    }
}
