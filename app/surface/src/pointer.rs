//! Clicks on tasks, links and widgets, and dragging an image to a new width.

use knotwork_editor::{Command, Edit, Selection, Step, TableCommand};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Event, MouseEvent, Node, PointerEvent};

use crate::dom::{self, Rect};
use crate::host::Notice;
use crate::patch::WIDGET;
use crate::positions::Point;
use crate::rows::Kind;
use crate::view::View;

#[derive(Default)]
pub(crate) struct Pointer {
    pub is_selecting: bool,
    /// Whether the text being dragged is this editor's selection.
    pub drags_selection: bool,
    resize: Option<Resize>,
}

struct Resize {
    image: Element,
    /// The image's width less the pointer's position, as the drag began.
    width_at_zero: f64,
    has_moved: bool,
}

impl View {
    pub fn on_mouse_down(&mut self, event: &MouseEvent) {
        self.keyboard.vertical_move = None;
        if event.button() != 0 {
            return;
        }
        let asks_to_follow = self.keyboard.holds_primary(event.ctrl_key(), event.meta_key());
        let link = if asks_to_follow { ".md-link" } else { ".md-follow" };
        if event.shift_key() {
            self.pointer.is_selecting = true;
        } else if let Some(task) = hit(event, ".md-line > .md-task") {
            event.prevent_default();
            self.tick(&task);
        } else if let Some(widget) = hit(event, WIDGET) {
            event.prevent_default();
            if hit(event, "a[href], summary, .wikilink, .md-resize").is_none() {
                self.open_widget(&widget);
            }
        } else if let Some(offset) = hit(event, link).and_then(|link| self.offset_before(&link)) {
            event.prevent_default();
            self.notices.extend(
                self.editor
                    .document()
                    .link_at(offset)
                    .map(|address| Notice::Follow(address.into())),
            );
        } else {
            self.pointer.is_selecting = true;
        }
    }

    pub fn on_mouse_up(&mut self, event: &MouseEvent) {
        let selection = self.editor.selection();
        if std::mem::take(&mut self.pointer.is_selecting)
            && selection.is_empty()
            && let Some(cell) = hit(event, ".md-cell").and_then(|cell| self.offset_before(&cell))
        {
            // Before its opening pipe, the caret would be in the previous cell.
            self.editor.select(Selection::caret(selection.head.max(cell + 1)));
            self.run(&Command::Table(TableCommand::Settle));
        }
    }

    pub fn on_pointer_down(&mut self, event: &PointerEvent) {
        let Some(handle) = hit(event, ".md-resize").filter(|_| self.is_editable) else { return };
        let Some(image) =
            handle.parent_element().and_then(|widget| widget.query_selector("img").ok()?)
        else {
            return;
        };
        event.prevent_default();
        handle.set_pointer_capture(event.pointer_id()).ok();
        let width_at_zero = Rect::of(&image).width() - f64::from(event.client_x());
        self.pointer.resize = Some(Resize { image, width_at_zero, has_moved: false });
    }

    pub fn on_pointer_move(&mut self, event: &PointerEvent) {
        self.set_typing(false);
        if let Some(resize) = &mut self.pointer.resize {
            let width = (resize.width_at_zero + f64::from(event.client_x())) as u32;
            dom::set_attribute(
                &resize.image,
                "width",
                &width.max(*knotwork_markdown::html::WIDTHS.start()).to_string(),
            );
            resize.has_moved = true;
        }
    }

    pub fn on_pointer_up(&mut self, _: &JsValue) {
        self.finish_resize();
    }

    fn finish_resize(&mut self) -> Option<()> {
        let image = self.pointer.resize.take().filter(|resize| resize.has_moved)?.image;
        self.end_composition();
        let element = dom::closest(&image, WIDGET)?;
        let widget = self
            .rows
            .drawn()
            .flat_map(|entry| &entry.widgets)
            .find(|widget| widget.element == element)?;
        let end = self.offset_before(&element)?;
        let source = end.checked_sub(widget.source_length)?..end;
        self.run(&Command::ResizeImage { source, width: Rect::of(&image).width().round() as u32 });
        self.scroll = None;
        Some(())
    }

    fn tick(&mut self, task: &Element) -> Option<()> {
        self.end_composition();
        let place = Selection::caret(self.offset_before(task)?);
        let change = Command::ToggleTask.edit(self.editor.document(), place)?.change;
        self.apply(Edit::keeping(self.editor.selection(), change), Step::Single);
        self.scroll = None;
        Some(())
    }

    /// Puts the caret in a widget's source: for a block, at the end of its last line of content.
    fn open_widget(&mut self, widget: &Element) -> Option<()> {
        self.end_composition();
        let entry = &self.rows.entries[self.rows.index_of(widget)?];
        let caret = match entry.kind {
            Kind::Fold if entry.lines.len() > 2 => {
                self.editor.document().text().line_end(entry.lines.end - 2)
            }
            _ => self.offset_before(widget)?,
        };
        self.editor.select(Selection::caret(caret));
        self.focus();
        Some(())
    }

    fn offset_before(&self, node: &Node) -> Option<usize> {
        self.offset_of(&Point { node: node.clone(), offset: 0 })
    }
}

fn hit(event: &Event, selector: &str) -> Option<Element> {
    dom::closest(event.target()?.dyn_ref()?, selector)
}
