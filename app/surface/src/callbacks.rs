//! Browser callbacks that end when they are dropped.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, EventTarget, ResizeObserver};

use crate::dom::window;

pub struct Listener {
    target: EventTarget,
    name: &'static str,
    captures: bool,
    closure: Closure<dyn Fn(Event)>,
}

impl Listener {
    pub fn new(target: &EventTarget, name: &'static str, handle: impl Fn(Event) + 'static) -> Self {
        Self::add(target, name, false, Closure::new(handle))
    }

    /// Hears the event before its target does, even if it does not bubble.
    pub fn capturing(
        target: &EventTarget,
        name: &'static str,
        handle: impl Fn(Event) + 'static,
    ) -> Self {
        Self::add(target, name, true, Closure::new(handle))
    }

    fn add(
        target: &EventTarget,
        name: &'static str,
        captures: bool,
        closure: Closure<dyn Fn(Event)>,
    ) -> Self {
        target
            .add_event_listener_with_callback_and_bool(
                name,
                closure.as_ref().unchecked_ref(),
                captures,
            )
            .ok();
        Self { target: target.clone(), name, captures, closure }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let callback = self.closure.as_ref().unchecked_ref();
        self.target
            .remove_event_listener_with_callback_and_bool(self.name, callback, self.captures)
            .ok();
    }
}

/// Reports an element's width whenever its size changes, which includes showing and hiding.
pub struct SizeWatch {
    observer: Option<ResizeObserver>,
    _closure: Closure<dyn Fn()>,
}

impl SizeWatch {
    pub fn new(element: &Element, report: impl Fn(i32) + 'static) -> Self {
        let watched = element.clone();
        let closure = Closure::<dyn Fn()>::new(move || report(watched.client_width()));
        let observer = ResizeObserver::new(closure.as_ref().unchecked_ref()).ok();
        Self { observer: observer.inspect(|observer| observer.observe(element)), _closure: closure }
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.iter().for_each(ResizeObserver::disconnect);
    }
}

/// A callback that is pending at most once.
pub(crate) struct Timer {
    closure: Closure<dyn Fn()>,
    pending: Rc<Cell<Option<Pending>>>,
}

#[derive(Clone, Copy)]
enum Pending {
    Timeout(i32),
    Frame(i32),
}

impl Timer {
    pub fn new(run: impl Fn() + 'static) -> Self {
        let pending = Rc::new(Cell::new(None));
        let fired = Rc::clone(&pending);
        let closure = Closure::new(move || {
            fired.set(None);
            run();
        });
        Self { closure, pending }
    }

    /// Does nothing if the callback is already pending.
    pub fn start(&self, delay_ms: i32) {
        if self.pending.get().is_none() {
            let callback = self.closure.as_ref().unchecked_ref();
            let id =
                window().set_timeout_with_callback_and_timeout_and_arguments_0(callback, delay_ms);
            self.pending.set(id.ok().map(Pending::Timeout));
        }
    }

    pub fn restart(&self, delay_ms: i32) {
        self.cancel();
        self.start(delay_ms);
    }

    pub fn before_next_paint(&self) {
        if self.pending.get().is_none() {
            let id = window().request_animation_frame(self.closure.as_ref().unchecked_ref());
            self.pending.set(id.ok().map(Pending::Frame));
        }
    }

    pub fn cancel(&self) {
        match self.pending.take() {
            Some(Pending::Timeout(id)) => window().clear_timeout_with_handle(id),
            Some(Pending::Frame(id)) => drop(window().cancel_animation_frame(id)),
            None => {}
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.cancel();
    }
}
