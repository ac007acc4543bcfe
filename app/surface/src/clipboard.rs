//! Copy, paste and drag-and-drop. What leaves is always the Markdown source.

use std::borrow::Cow;

use knotwork_editor::{Bias, Change, Command, Edit, Selection, Step};
use knotwork_markdown::{from_tsv, normalize};
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, File};

use crate::dom;
use crate::host::Notice;
use crate::positions::Point;
use crate::view::View;

#[wasm_bindgen]
extern "C" {
    /// A `DataTransfer` whose text stays in the browser. A `String` is brought over one ASCII
    /// character at a time, which slows a long paste.
    type Offer;
    #[wasm_bindgen(method, js_name = getData)]
    fn get_data(this: &Offer, format: &str) -> JsValue;

    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: JsValue) -> Vec<u8>;
}

impl View {
    pub fn on_copy(&mut self, event: &ClipboardEvent) {
        if event.clipboard_data().is_some_and(|data| self.offer_selection(&data)) {
            event.prevent_default();
            if event.type_() == "cut" {
                self.run(&Command::Paste(String::new()));
            }
        }
    }

    pub fn on_paste(&mut self, event: &ClipboardEvent) {
        event.prevent_default();
        if let Some(data) = event.clipboard_data() {
            let wants_plain = std::mem::take(&mut self.keyboard.holds_shift);
            self.set_typing(!self.keyboard.is_on_screen);
            self.insert_data(&data, wants_plain);
        }
    }

    pub fn on_drag_start(&mut self, event: &DragEvent) {
        self.pointer.is_selecting = false;
        self.pointer.drags_selection =
            event.data_transfer().is_some_and(|data| self.offer_selection(&data));
    }

    pub fn on_drag_end(&mut self, _: &JsValue) {
        self.pointer.drags_selection = false;
    }

    pub fn on_drop(&mut self, event: &DragEvent) {
        event.prevent_default();
        self.end_composition();
        let selection = self.editor.selection();
        let place =
            point_under(event).and_then(|point| self.offset_of(&point)).unwrap_or(selection.head);
        if std::mem::take(&mut self.pointer.drags_selection) {
            self.move_selection(place);
        } else if let Some(data) = event.data_transfer() {
            self.editor.select(Selection::caret(place));
            self.insert_data(&data, false);
        }
        self.focus();
    }

    /// Returns whether anything is selected.
    fn offer_selection(&self, data: &DataTransfer) -> bool {
        let selected = self.editor.document().text().slice(self.editor.selection().range());
        !selected.is_empty()
            && data.clear_data().and_then(|()| data.set_data("text/plain", &selected)).is_ok()
    }

    fn insert_data(&mut self, data: &DataTransfer, wants_plain: bool) {
        if !self.is_editable {
            return;
        }
        let get = |format| text_in(data, format);
        let mut plain = get("text/plain").or_else(|| get("text/uri-list")).unwrap_or_default();
        match normalize(&plain) {
            Cow::Borrowed(same) if same.len() == plain.len() => {}
            normal => plain = normal.into_owned(),
        }
        // A code editor's HTML is only its colouring.
        let converts = !wants_plain
            && !self.editor.document().is_literal(self.editor.selection().start())
            && get("vscode-editor-data").is_none();
        let html = get("text/html");
        let files = files_in(data);
        // Word and spreadsheets add a picture of the copied text; a copied image comes with no text.
        if !files.is_empty() && (html.is_none() || plain.trim().is_empty()) {
            self.notices.push(Notice::Files(files));
        } else if let Some(html) = html.filter(|_| converts && !is_lone_address(&plain)) {
            self.notices.push(Notice::Html { html, plain });
        } else if let Some(table) = converts.then(|| from_tsv(&plain)).flatten() {
            self.run(&Command::PasteMarkdown(table));
        } else if !plain.is_empty() {
            let paste = Command::Paste(plain);
            if self.run(&paste)
                && let Command::Paste(text) = paste
            {
                self.notices.push(Notice::Pasted(text));
            }
        }
    }

    fn move_selection(&mut self, place: usize) {
        let range = self.editor.selection().range();
        if (range.start..=range.end).contains(&place) {
            return;
        }
        let moved = self.editor.document().text().slice(range.clone());
        let mut parts = [(range, ""), (place..place, &*moved)];
        parts.sort_by_key(|(range, _)| range.start);
        let mut change = Change::default();
        parts.into_iter().for_each(|(range, text)| change.push(range, text));
        let start = change.map(place, Bias::Before);
        self.apply(Edit { change, selection: (start..start + moved.len()).into() }, Step::Single);
    }
}

fn is_lone_address(text: &str) -> bool {
    text.starts_with("http") && !text.trim_end().contains(char::is_whitespace)
}

fn text_in(data: &DataTransfer, format: &str) -> Option<String> {
    let bytes = TextEncoder::new().encode(data.unchecked_ref::<Offer>().get_data(format));
    simdutf8::basic::from_utf8(&bytes).ok().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn files_in(data: &DataTransfer) -> Vec<File> {
    data.files().map_or_else(Vec::new, |files| {
        (0..files.length()).filter_map(|index| files.get(index)).collect()
    })
}

fn point_under(event: &DragEvent) -> Option<Point> {
    let document = dom::document();
    js_sys::Reflect::has(&document, &"caretPositionFromPoint".into())
        .ok()
        .filter(|&is_supported| is_supported)?;
    let position =
        document.caret_position_from_point(event.client_x() as f32, event.client_y() as f32)?;
    Some(Point { node: position.offset_node()?, offset: position.offset() })
}
