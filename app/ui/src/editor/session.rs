//! What the editor's controls share: the surface, and signals that mirror it.

use std::time::Duration;

use knotwork_editor::{Command, Document, Selection, Trigger};
use knotwork_surface::{Status, Surface};
use leptos::prelude::*;
use send_wrapper::SendWrapper;

use super::resources::Resources;
use crate::components::Toasts;
use crate::live::LiveNote;

/// Work that reads the whole note waits this long after a change, and longer in a long note.
const SETTLE_MS: usize = 400;
const BYTES_PER_SETTLE_MS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Live,
    Source,
    Split,
    Reading,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Live, Self::Source, Self::Split, Self::Reading];

    /// The name in storage and in the style sheet.
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Source => "source",
            Self::Split => "split",
            Self::Reading => "reading",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Session {
    pub live: LiveNote,
    pub toasts: Toasts,
    /// Empty on the server.
    surface: StoredValue<Option<SendWrapper<Surface>>>,
    pub resources: Resources,
    pub mode: RwSignal<Mode>,
    /// A finished selection that is not empty.
    pub selected: RwSignal<Option<Selection>>,
    pub caret_in_table: RwSignal<Option<usize>>,
    pub trigger: RwSignal<Option<Trigger>>,
    /// Fires when the text moves on the screen.
    pub moved: leptos::prelude::Trigger,
    /// Fires a moment after the text changes, at most once in that time.
    pub settled: leptos::prelude::Trigger,
    /// An offset that the preview should scroll to.
    pub preview_target: RwSignal<Option<usize>>,
    revision: StoredValue<u64>,
    is_settling: StoredValue<bool>,
}

impl Session {
    pub fn new(live: LiveNote) -> Self {
        Self {
            live,
            toasts: Toasts::get(),
            surface: StoredValue::new(None),
            resources: Resources::new(live),
            mode: RwSignal::new(Mode::Live),
            selected: RwSignal::new(None),
            caret_in_table: RwSignal::new(None),
            trigger: RwSignal::new(None),
            moved: Default::default(),
            settled: Default::default(),
            preview_target: RwSignal::new(None),
            revision: StoredValue::new(0),
            is_settling: StoredValue::new(false),
        }
    }

    pub fn attach(self, surface: Surface) {
        self.surface.set_value(Some(SendWrapper::new(surface)));
    }

    /// Does nothing before the editor is mounted, or after it has gone.
    pub fn with_surface<T>(self, act: impl FnOnce(&Surface) -> T) -> Option<T> {
        let surface = self.surface.try_get_value()??;
        Some(act(&surface))
    }

    pub fn read<T>(self, read: impl FnOnce(&Document, Selection) -> T) -> Option<T> {
        self.with_surface(|surface| surface.read(read))?
    }

    pub fn is_writable(self) -> bool {
        self.live.editable.get() && self.live.synced.get()
    }

    pub fn shows_text(self) -> bool {
        self.live.synced.get() && self.mode.get() != Mode::Reading
    }

    pub fn revision(self) -> u64 {
        self.revision.get_value()
    }

    pub fn focus(self) {
        self.with_surface(Surface::focus);
    }

    pub fn run(self, command: &Command) {
        self.focus();
        self.with_surface(|surface| surface.run(command));
    }

    pub fn jump_to(self, selection: Selection) {
        self.with_surface(|surface| surface.jump_to(selection));
        if self.mode.get_untracked() == Mode::Reading {
            self.preview_target.set(Some(selection.start()));
        }
    }

    /// Runs on every keystroke, so it wakes only the signals whose values differ.
    pub fn mirror(self, status: Status) {
        let Status { selection, is_selecting, in_table, has_focus, trigger, revision } = status;
        let was_edited =
            self.revision.try_update_value(|known| std::mem::replace(known, revision) != revision);
        let Some(was_edited) = was_edited else { return };
        // Typing opens a menu; merely moving the caret past a slash does not.
        let may_offer = has_focus && (was_edited || self.trigger.with_untracked(Option::is_some));
        set_if_changed(self.trigger, trigger.filter(|_| may_offer));
        set_if_changed(
            self.selected,
            Some(selection).filter(|selection| !selection.is_empty() && !is_selecting),
        );
        set_if_changed(self.caret_in_table, in_table.then_some(selection.head));
        if was_edited && !self.is_settling.get_value() {
            self.is_settling.set_value(true);
            let bytes = self.read(|document, _| document.text().len()).unwrap_or_default();
            let settle = move || {
                if self.is_settling.try_set_value(false).is_none() {
                    self.settled.notify();
                }
            };
            set_timeout(
                settle,
                Duration::from_millis((SETTLE_MS + bytes / BYTES_PER_SETTLE_MS) as u64),
            );
        }
    }
}

fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|current| *current != value) {
        signal.set(value);
    }
}
