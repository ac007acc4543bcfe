//! A note's text at one moment, and what is worked out from it once for all who ask.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use knotwork_markdown::{self as markdown, Section};
use knotwork_model::content::TOP_SECTION;
use knotwork_model::time::Timestamp;
use knotwork_sync::Reading;

use super::state::State;

/// An assistant's next call comes soon or not at all.
const KEPT_FOR: Duration = Duration::from_secs(20);

pub(crate) struct View {
    reading: Reading,
    sections: OnceLock<Vec<(String, Section)>>,
    fingerprint: OnceLock<String>,
}

/// What the last read or write of the API left for the next, which holds until someone types.
pub(super) struct Recent {
    pub revision: u64,
    pub used_at: Timestamp,
    pub view: Arc<View>,
    /// Updates that make up the whole document, if a write has needed them.
    pub backup: Vec<Vec<u8>>,
}

impl View {
    pub(super) fn new(reading: Reading) -> Arc<Self> {
        Arc::new(Self { reading, sections: OnceLock::new(), fingerprint: OnceLock::new() })
    }

    /// Each section with its id. The first call parses the note.
    pub fn sections(&self) -> &[(String, Section)] {
        self.sections.get_or_init(|| {
            let outline = markdown::outline(&self.text);
            let ids = self.ids_at(outline.iter().skip(1).map(|section| section.range.start));
            let ids = ids.iter().map(ToString::to_string);
            std::iter::once(TOP_SECTION.to_owned()).chain(ids).zip(outline).collect()
        })
    }

    pub fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| markdown::fingerprint(&self.text))
    }

    /// How much text `sections` has yet to parse.
    pub fn unparsed_bytes(&self) -> usize {
        self.sections.get().map_or(self.text.len(), |_| 0)
    }
}

impl Deref for View {
    type Target = Reading;

    fn deref(&self) -> &Reading {
        &self.reading
    }
}

impl State {
    pub(super) fn view(&mut self) -> Arc<View> {
        self.kept_view().cloned().unwrap_or_else(|| View::new(self.doc.read()))
    }

    pub(super) fn text(&mut self) -> String {
        self.kept_view().map(|view| view.text.clone()).unwrap_or_else(|| self.doc.text())
    }

    fn kept_view(&self) -> Option<&Arc<View>> {
        let recent = self.recent.as_ref()?;
        (recent.revision == self.doc.revision()).then_some(&recent.view)
    }

    /// As `view`, for a caller who may well ask again.
    pub(super) fn keep_view(&mut self, now: Timestamp) -> &mut Recent {
        let (revision, view) = (self.doc.revision(), self.view());
        let current = self.recent.take().filter(|recent| recent.revision == revision);
        let backup = current.map(|recent| recent.backup).unwrap_or_default();
        self.recent.insert(Recent { revision, used_at: now, view, backup })
    }

    pub(super) fn forget_old_view(&mut self, now: Timestamp) {
        let revision = self.doc.revision();
        self.recent
            .take_if(|recent| recent.revision != revision || now.since(recent.used_at) >= KEPT_FOR);
    }
}
