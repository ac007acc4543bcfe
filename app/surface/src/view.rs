//! The view's state, and the cycle that every event goes through: read, act, draw.

use std::ops::Range;
use std::rc::Rc;

use knotwork_editor::{Bias, Editor, LineKind, Presentation, Selection, Trigger};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, FocusOptions, HtmlElement, MutationObserver, MutationObserverInit};

use crate::callbacks::Timer;
use crate::composition::Composition;
use crate::dom;
use crate::heights::Heights;
use crate::host::{Host, Notice, Status};
use crate::keyboard::Keyboard;
use crate::overlay::Overlay;
use crate::pointer::Pointer;
use crate::positions::Point;
use crate::rows::Rows;
use crate::viewport::Align;

const CURSOR_INTERVAL_MS: i32 = 80;

pub(crate) struct View {
    pub editor: Editor,
    pub host: Rc<dyn Host>,
    pub content: HtmlElement,
    pub rows: Rows,
    pub heights: Heights,
    pub overlay: Overlay,
    pub timers: Timers,
    pub mutations: MutationObserver,
    pub composition: Composition,
    pub keyboard: Keyboard,
    pub pointer: Pointer,
    pub is_editable: bool,
    pub is_live: bool,
    pub has_focus: bool,
    /// The lines on or near the screen.
    pub window: Range<usize>,
    pub is_typing: bool,
    /// Whether to bring the caret into view at the end of this update.
    pub scroll: Option<Align>,
    /// The browser's selection as last read or written.
    pub dom_selection: Option<Selection>,
    /// Where it was in the DOM then. While it stays there, its row need not be read again.
    pub dom_points: Option<[Point; 2]>,
    /// The selection that markup was last revealed for.
    pub revealed: Option<Selection>,
    /// Where peers see our cursor, as far as we can tell without asking the replica.
    shared_selection: Option<Selection>,
    revision: u64,
    status: Status,
    pub notices: Vec<Notice>,
}

pub(crate) struct Timers {
    pub measure: Timer,
    pub cursor: Timer,
    pub composition: Timer,
}

impl View {
    pub fn new(
        parent: &Element,
        editor: Editor,
        label: &str,
        host: Rc<dyn Host>,
        mutations: MutationObserver,
        timers: Timers,
    ) -> Self {
        let content: HtmlElement = dom::create("div", "md-content md-live").unchecked_into();
        let attributes = [
            ("role", "textbox"),
            ("aria-multiline", "true"),
            ("aria-readonly", "true"),
            ("aria-label", label),
            ("tabindex", "0"),
            ("spellcheck", "true"),
            ("translate", "no"),
        ];
        attributes.iter().for_each(|(name, value)| dom::set_attribute(&content, name, value));
        parent.append_child(&content).ok();
        let changes = MutationObserverInit::new();
        changes.set_child_list(true);
        changes.set_character_data(true);
        changes.set_subtree(true);
        mutations.observe_with_options(&content, &changes).ok();
        Self {
            heights: Heights::new(editor.document().text(), content.client_width().into()),
            rows: Rows::new(&content),
            overlay: Overlay::new(parent),
            editor,
            host,
            content,
            timers,
            mutations,
            composition: Composition::default(),
            keyboard: Keyboard::new(),
            pointer: Pointer::default(),
            is_editable: false,
            is_live: true,
            has_focus: false,
            window: 0..0,
            is_typing: false,
            scroll: None,
            dom_selection: None,
            dom_points: None,
            revealed: None,
            shared_selection: None,
            revision: 0,
            status: Status::default(),
            notices: Vec::new(),
        }
    }

    pub fn set_editable(&mut self, is_editable: bool) {
        self.end_composition();
        self.is_editable = is_editable;
        dom::set_attribute(&self.content, "contenteditable", if is_editable { "true" } else { "" });
        dom::set_attribute(&self.content, "aria-readonly", if is_editable { "" } else { "true" });
    }

    pub fn set_live(&mut self, is_live: bool) {
        self.end_composition();
        self.holding_still(|view| {
            view.is_live = is_live;
            view.content.set_class_name(if is_live {
                "md-content md-live"
            } else {
                "md-content md-source"
            });
            view.rows.invalidate(&(0..usize::MAX));
        });
    }

    pub fn focus(&mut self) {
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        self.content.focus_with_options(&options).ok();
        self.has_focus = self.holds_focus();
        self.dom_selection = None;
    }

    /// Focus by keyboard puts the browser's caret at the start, so ours goes back where it was.
    pub fn on_focus(&mut self, _: &JsValue) {
        if !self.pointer.is_selecting {
            self.editor.select(self.status.selection);
            self.dom_selection = None;
        }
    }

    pub fn on_blur(&mut self, _: &JsValue) {
        self.end_composition();
    }

    pub fn send_cursor(&mut self) {
        self.shared_selection = Some(self.editor.selection());
        self.notices.push(Notice::Cursor(self.editor.cursor()));
    }

    /// Takes in whatever the browser has done since the last update.
    pub fn read_dom(&mut self) {
        self.keyboard.keystroke = None;
        self.has_focus = self.holds_focus();
        self.read_back(&self.mutations.take_records());
        self.read_selection();
    }

    /// Brings the DOM up to date, and returns what the host should hear of.
    pub fn settle(&mut self) -> Vec<Notice> {
        self.draw();
        if let Some(align) = self.scroll.take() {
            self.scroll_to_caret(align);
        }
        let selection = self.editor.selection();
        if self.has_focus && self.shared_selection != Some(selection) {
            self.timers.cursor.start(CURSOR_INTERVAL_MS);
        }
        self.report_status();
        let updates = self.editor.take_outgoing().into_iter().map(Notice::Update);
        updates.chain(self.notices.drain(..)).collect()
    }

    pub fn draw(&mut self) {
        self.absorb_changes();
        let selection = self.editor.selection();
        // Markup that appears under a dragging pointer would move the text being selected, and
        // an input method finds its place by counting the visible characters before it.
        if !self.pointer.is_selecting && !self.composition.is_active() {
            let reveals = (self.has_focus && self.is_editable) || self.overlay.has_current_match();
            self.reveal(reveals.then_some(selection));
        }
        let text = self.editor.document().text();
        let ends = [selection.anchor, selection.head].map(|end| text.line_index(end));
        let presentation = Presentation {
            document: self.editor.document(),
            is_live: self.is_live,
            selection: self.revealed,
        };
        let frozen = self.composition.is_active().then_some(ends[1]);
        let drew =
            self.rows.draw(presentation, &self.window, ends, frozen, &self.heights, &*self.host);
        let wrote = drew && self.mutations.take_records().length() > 0;
        if drew && !self.overlay.is_empty() {
            self.timers.measure.before_next_paint();
        }
        if self.has_focus && !self.composition.is_active() {
            self.write_selection(wrote);
        }
    }

    /// Moves everything that is kept by line or by offset past the editor's latest changes.
    pub fn absorb_changes(&mut self) {
        for applied in self.editor.take_applied() {
            let (change, damage) = (&applied.change, &applied.damage);
            self.revision += 1;
            self.heights.splice(damage, self.editor.document().text());
            self.rows.splice(damage);
            self.shift_window(damage);
            self.overlay.map(change);
            self.revealed = self.revealed.map(|revealed| revealed.map(change, Bias::After));
            self.dom_selection = None;
            // A shared cursor is tied to the next character, which only a deletion can take away.
            let deletes = change.replacements().iter().any(|part| !part.range.is_empty());
            self.shared_selection = self
                .shared_selection
                .filter(|_| !deletes)
                .map(|shared| shared.map(change, Bias::After));
        }
    }

    fn reveal(&mut self, selection: Option<Selection>) {
        if selection == self.revealed {
            return;
        }
        let text = self.editor.document().text();
        for selection in [self.revealed, selection].into_iter().flatten() {
            self.rows.invalidate(
                &(text.line_index(selection.start())..text.line_index(selection.end()) + 1),
            );
        }
        self.revealed = selection;
    }

    fn report_status(&mut self) {
        let (document, selection) = (self.editor.document(), self.editor.selection());
        let (revision, has_focus, is_selecting) =
            (self.revision, self.has_focus, self.pointer.is_selecting);
        let known = &self.status;
        if (known.revision, known.selection, known.has_focus, known.is_selecting)
            == (revision, selection, has_focus, is_selecting)
        {
            return;
        }
        let in_table = matches!(document.kind_at(selection.head), LineKind::Table(_));
        let trigger = Trigger::at(document, selection);
        self.status = Status { revision, selection, has_focus, is_selecting, in_table, trigger };
        self.notices.push(Notice::Status(self.status.clone()));
    }

    fn holds_focus(&self) -> bool {
        dom::document().active_element().is_some_and(|active| active == *self.content)
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.mutations.disconnect();
        self.content.remove();
    }
}
