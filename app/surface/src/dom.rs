//! Small conveniences over web-sys.

use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Document, DomRect, Element, Node, Window};

/// A box in the coordinates of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn of(element: &Element) -> Self {
        element.get_bounding_client_rect().into()
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }
}

impl From<DomRect> for Rect {
    fn from(rect: DomRect) -> Self {
        Self { left: rect.left(), top: rect.top(), right: rect.right(), bottom: rect.bottom() }
    }
}

thread_local! {
    // Finding these takes several calls into the browser, and every event needs them.
    static WINDOW: Window = web_sys::window().expect_throw("the editor runs in a window");
    static DOCUMENT: Document = window().document().expect_throw("a window has a document");
}

pub fn window() -> Window {
    WINDOW.with(Window::clone)
}

pub fn document() -> Document {
    DOCUMENT.with(Document::clone)
}

pub fn create(tag: &str, class: &str) -> Element {
    let element = document().create_element(tag).expect_throw("tag names are fixed");
    if !class.is_empty() {
        element.set_class_name(class);
    }
    element
}

/// An empty value removes the attribute. An unchanged one is not written, which spares a restyle.
pub fn set_attribute(element: &Element, name: &str, value: &str) {
    if element.get_attribute(name).unwrap_or_default() == value {
        return;
    }
    match value {
        "" => element.remove_attribute(name).ok(),
        _ => element.set_attribute(name, value).ok(),
    };
}

pub fn children(node: &Node) -> impl Iterator<Item = Node> + use<> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

/// The nearest element at or around `node` that matches `selector`.
pub fn closest(node: &Node, selector: &str) -> Option<Element> {
    let element = node.dyn_ref::<Element>().cloned().or_else(|| node.parent_element())?;
    element.closest(selector).ok()?
}

/// The part of the window that an on-screen keyboard leaves free.
pub fn visible_area() -> Rect {
    let Some(viewport) = window().visual_viewport() else { return Rect::default() };
    let (left, top) = (viewport.offset_left(), viewport.offset_top());
    Rect { left, top, right: left + viewport.width(), bottom: top + viewport.height() }
}

/// The element that scrolls `element`, unless it is the page.
pub fn scroll_parent(element: &Element) -> Option<Element> {
    std::iter::successors(element.parent_element(), |element| element.parent_element()).find(
        |parent| {
            let style = window().get_computed_style(parent).ok().flatten();
            let overflow = style.and_then(|style| style.get_property_value("overflow-y").ok());
            matches!(overflow.as_deref(), Some("auto" | "scroll"))
                && parent.scroll_height() > parent.client_height()
        },
    )
}

pub fn now_ms() -> f64 {
    js_sys::Date::now()
}

/// Whether shortcuts use Command in place of Control.
pub fn is_apple() -> bool {
    user_agent().contains("Mac OS")
}

/// Whether typing comes from an on-screen keyboard, which goes wrong if its edits are cancelled.
pub fn has_screen_keyboard() -> bool {
    user_agent().contains("Android") || (is_apple() && window().navigator().max_touch_points() > 1)
}

pub fn is_safari() -> bool {
    is_apple() && user_agent().contains("AppleWebKit") && !user_agent().contains("Chrome/")
}

fn user_agent() -> String {
    window().navigator().user_agent().unwrap_or_default()
}
