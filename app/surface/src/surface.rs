//! The handle that the page holds, and the wiring from browser events to the view.

use std::cell::{Cell, RefCell, RefMut};
use std::ops::Range;
use std::rc::{Rc, Weak};

use js_sys::Array;
use knotwork_editor::{Command, Document, Edit, Editor, Selection, Step};
use knotwork_sync::{Cursor, Peer};
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{Element, Event, EventTarget, MutationObserver};

use crate::callbacks::{Listener, SizeWatch, Timer};
use crate::dom::{self, Rect};
use crate::host::Host;
use crate::view::{Timers, View};
use crate::viewport::Align;

/// An editor in the page. Dropping the last clone removes it.
#[derive(Clone)]
pub struct Surface(Rc<Shared>);

struct Shared {
    view: RefCell<View>,
    host: Rc<dyn Host>,
    /// Whether the last thing to happen was a keystroke, whose change of selection is no news.
    knows_selection: Cell<bool>,
    _size: SizeWatch,
    _listeners: Vec<Listener>,
    _on_mutation: Closure<dyn Fn(Array)>,
}

impl Surface {
    /// Fills `parent`, which must be positioned, with an editor for `doc`. It starts read-only.
    pub fn new(parent: &Element, doc: yrs::Doc, label: &str, host: Rc<dyn Host>) -> Self {
        let surface = Self(Rc::new_cyclic(|shared: &Weak<Shared>| {
            let on_mutation = mutation_callback(shared);
            let mutations =
                MutationObserver::new(on_mutation.as_ref().unchecked_ref()).unwrap_throw();
            let timers = Timers {
                measure: Timer::new(updater(shared, View::measure)),
                cursor: Timer::new(updater(shared, View::send_cursor)),
                composition: Timer::new(updater(shared, View::on_composition_timeout)),
            };
            let view =
                View::new(parent, Editor::new(doc), label, Rc::clone(&host), mutations, timers);
            let on_resize = updater(shared, |view| view.timers.measure.before_next_paint());
            Shared {
                _listeners: listeners(shared, &view.content),
                _size: SizeWatch::new(&view.content, move |_| on_resize()),
                view: RefCell::new(view),
                host,
                knows_selection: Cell::new(false),
                _on_mutation: on_mutation,
            }
        }));
        surface.0.update(View::measure);
        surface
    }

    pub fn set_editable(&self, is_editable: bool) {
        self.0.update(|view| view.set_editable(is_editable));
    }

    /// Switches between live preview and highlighted source.
    pub fn set_live(&self, is_live: bool) {
        self.0.update(|view| view.set_live(is_live));
    }

    pub fn set_max_bytes(&self, max_bytes: usize) {
        self.0.update(|view| view.editor.set_max_bytes(max_bytes));
    }

    /// Applies a peer's update, or holds it until the composition in progress ends.
    pub fn receive(&self, update: Vec<u8>) {
        self.0.update(|view| view.receive(update));
    }

    pub fn set_peers(&self, peers: Vec<Peer>) {
        self.0.update(|view| view.set_peers(peers));
    }

    /// Highlights sorted ranges, and one of them more strongly.
    pub fn set_matches(&self, matches: Vec<Range<usize>>, current: Option<usize>) {
        self.0.update(|view| view.set_matches(matches, current));
    }

    pub fn refresh_widgets(&self) {
        self.0.update(|view| view.rows.refresh_widgets(&*view.host));
    }

    pub fn focus(&self) {
        self.0.update(View::focus);
    }

    pub fn run(&self, command: &Command) {
        self.0.update(|view| view.run(command));
    }

    /// Applies an edit made from the current document and selection, as one undo step.
    pub fn edit(&self, make: impl FnOnce(&Document, Selection) -> Option<Edit>) {
        self.0.update(|view| {
            view.end_composition();
            if let Some(edit) = make(view.editor.document(), view.editor.selection()) {
                view.apply(edit, Step::Single);
            }
        });
    }

    /// Applies an edit that completes the last one: it joins its undo step, and does not scroll.
    pub fn amend(&self, make: impl FnOnce(&Document, Selection) -> Edit) {
        self.0.update(|view| {
            view.end_composition();
            view.apply(make(view.editor.document(), view.editor.selection()), Step::Amendment);
            view.scroll = None;
        });
    }

    /// Replaces `range`, such as a menu's trigger, with what `command` inserts.
    pub fn run_over(&self, range: Range<usize>, command: &Command) {
        self.0.update(|view| view.run_over(range, command));
    }

    /// The selection, in a form that outlasts edits made while something slow happens.
    pub fn bookmark(&self) -> Option<Cursor> {
        self.0.view.try_borrow().ok()?.editor.cursor()
    }

    pub fn resolve(&self, bookmark: &Cursor) -> Option<Selection> {
        self.0.view.try_borrow().ok()?.editor.resolve(bookmark)
    }

    /// Runs `command` at a bookmark. The caret follows only if it is still there.
    pub fn run_at(&self, bookmark: &Cursor, command: &Command) {
        self.0.update(|view| view.run_at(bookmark, command));
    }

    pub fn undo(&self) {
        self.0.update(|view| view.travel(Editor::undo));
    }

    pub fn redo(&self) {
        self.0.update(|view| view.travel(Editor::redo));
    }

    /// Selects a range and brings it to the upper part of the screen.
    pub fn jump_to(&self, selection: Selection) {
        self.0.update(|view| {
            view.end_composition();
            view.editor.select(selection);
            view.scroll = Some(Align::Upper);
        });
    }

    pub fn read<T>(&self, read: impl FnOnce(&Document, Selection) -> T) -> Option<T> {
        let view = self.0.view.try_borrow().ok()?;
        Some(read(view.editor.document(), view.editor.selection()))
    }

    /// Where an offset is on the screen, if its line is drawn. This forces a layout.
    pub fn rect_at(&self, offset: usize) -> Option<Rect> {
        self.0.view.try_borrow().ok()?.rect_at(offset)
    }

    /// The offset of the first line that is on the screen.
    pub fn top_offset(&self) -> Option<usize> {
        self.0.view.try_borrow().ok()?.top_offset()
    }
}

impl Shared {
    /// Reads what the browser changed, runs `action`, redraws, and then tells the host.
    ///
    /// Events that our own DOM calls fire find the view busy and are dropped: they only report
    /// focus and selection, which every update reads afresh.
    fn update<T>(&self, action: impl FnOnce(&mut View) -> T) {
        let Ok(mut view) = self.view.try_borrow_mut() else { return };
        self.knows_selection.set(false);
        view.read_dom();
        action(&mut view);
        self.settle(view);
    }

    fn settle(&self, mut view: RefMut<View>) {
        let notices = view.settle();
        drop(view);
        notices.into_iter().for_each(|notice| self.host.notify(notice));
    }
}

fn updater(shared: &Weak<Shared>, action: fn(&mut View)) -> impl Fn() + use<> {
    let shared = shared.clone();
    move || shared.upgrade().iter().for_each(|shared| shared.update(action))
}

/// The records are read before the update, since reading the selection needs the current text.
fn mutation_callback(shared: &Weak<Shared>) -> Closure<dyn Fn(Array)> {
    let shared = shared.clone();
    Closure::new(move |records| {
        let Some(shared) = shared.upgrade() else { return };
        let Ok(mut view) = shared.view.try_borrow_mut() else { return };
        if view.take_keystroke(&records).is_some() {
            shared.knows_selection.set(true);
        } else {
            view.read_back(&records);
            view.read_dom();
        }
        shared.settle(view);
    })
}

fn selection_handler(shared: &Weak<Shared>) -> impl Fn(Event) + use<> {
    let shared = shared.clone();
    move |_| {
        if let Some(shared) = shared.upgrade().filter(|shared| !shared.knows_selection.take()) {
            shared.update(|_| ());
        }
    }
}

fn handler<E: JsCast + 'static>(
    shared: &Weak<Shared>,
    action: fn(&mut View, &E),
) -> impl Fn(Event) + use<E> {
    let shared = shared.clone();
    move |event| {
        shared
            .upgrade()
            .iter()
            .for_each(|shared| shared.update(|view| action(view, event.unchecked_ref())))
    }
}

fn key_handler(shared: &Weak<Shared>) -> impl Fn(Event) + use<> {
    let (update, shared) = (handler(shared, View::on_key_down), shared.clone());
    move |event| {
        let Some(shared) = shared.upgrade() else { return };
        let only_types = shared
            .view
            .try_borrow_mut()
            .is_ok_and(|mut view| view.note_typing_key(event.unchecked_ref()));
        if !only_types {
            update(event);
        }
    }
}

fn listeners(shared: &Weak<Shared>, content: &EventTarget) -> Vec<Listener> {
    let (window, document) = (dom::window(), dom::document());
    let measure = |view: &mut View, _: &JsValue| view.timers.measure.before_next_paint();
    let stop_typing = |view: &mut View, _: &JsValue| view.set_typing(false);
    let mut listeners = vec![
        Listener::new(content, "keydown", key_handler(shared)),
        Listener::new(content, "beforeinput", handler(shared, View::on_before_input)),
        Listener::new(content, "compositionstart", handler(shared, View::on_composition_start)),
        Listener::new(content, "compositionend", handler(shared, View::on_composition_end)),
        Listener::new(content, "copy", handler(shared, View::on_copy)),
        Listener::new(content, "cut", handler(shared, View::on_copy)),
        Listener::new(content, "paste", handler(shared, View::on_paste)),
        Listener::new(content, "dragstart", handler(shared, View::on_drag_start)),
        Listener::new(content, "dragend", handler(shared, View::on_drag_end)),
        Listener::new(content, "drop", handler(shared, View::on_drop)),
        Listener::new(content, "mousedown", handler(shared, View::on_mouse_down)),
        Listener::new(content, "pointerdown", handler(shared, View::on_pointer_down)),
        Listener::new(content, "pointermove", handler(shared, View::on_pointer_move)),
        Listener::new(content, "pointerup", handler(shared, View::on_pointer_up)),
        Listener::new(content, "pointercancel", handler(shared, View::on_pointer_up)),
        Listener::new(content, "focus", handler(shared, View::on_focus)),
        Listener::new(content, "blur", handler(shared, View::on_blur)),
        Listener::new(&document, "mouseup", handler(shared, View::on_mouse_up)),
        Listener::new(&document, "selectionchange", selection_handler(shared)),
        Listener::capturing(&window, "scroll", handler(shared, measure)),
        Listener::capturing(&window, "wheel", handler(shared, stop_typing)),
        Listener::new(&window, "resize", handler(shared, measure)),
    ];
    let keyboard = window.visual_viewport();
    listeners.extend(
        keyboard.map(|viewport| Listener::new(&viewport, "resize", handler(shared, measure))),
    );
    listeners
}
