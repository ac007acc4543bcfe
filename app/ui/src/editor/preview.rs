//! The whole note, rendered: for the first paint, for split and reading modes, and for printing.

use knotwork_editor::{Command, Selection};
use knotwork_surface::{Rect, Surface};
use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::session::{Mode, Session};
use crate::browser::on_window;

#[derive(Clone, Copy)]
pub struct Preview {
    session: Session,
    element: NodeRef<Div>,
    /// The revision that the element shows, which its offsets refer to.
    shown: StoredValue<Option<u64>>,
    wants_print: RwSignal<bool>,
}

impl Preview {
    pub fn new(session: Session) -> Self {
        Self {
            session,
            element: NodeRef::new(),
            shown: StoredValue::new(None),
            wants_print: RwSignal::new(false),
        }
    }

    /// Prints once every formula and diagram has been drawn.
    pub fn print(self) {
        self.render();
        self.wants_print.set(true);
    }

    fn render(self) -> Option<()> {
        let markdown = self.session.read(|document, _| document.text().to_string())?;
        self.element.get_untracked()?.set_inner_html(&self.session.resources.render(&markdown));
        self.shown.set_value(Some(self.session.revision()));
        Some(())
    }

    /// The last block that starts at or before `offset`.
    fn block_at(self, offset: usize) -> Option<Element> {
        let first = self.element.get_untracked()?.first_element_child();
        let blocks = std::iter::successors(first, Element::next_element_sibling);
        blocks
            .filter_map(|block| Some((offset_of(&block)?, block)))
            .take_while(|(start, _)| *start <= offset)
            .last()
            .map(|(_, block)| block)
    }

    fn follow_source(self) -> Option<()> {
        let pane = self.element.get_untracked()?;
        let top = self.session.with_surface(Surface::top_offset)??;
        let block = self.block_at(top)?;
        let source = self.session.with_surface(|surface| surface.rect_at(offset_of(&block)?))?;
        let target = source.map_or(Rect::of(&pane).top, |source| source.top);
        pane.scroll_by_with_x_and_y(
            0.0,
            if top == 0 { -f64::from(pane.scroll_top()) } else { Rect::of(&block).top - target },
        );
        Some(())
    }

    fn tick(self, event: &ev::MouseEvent) -> Option<()> {
        let task = event
            .target()?
            .dyn_into::<Element>()
            .ok()
            .filter(|target| target.class_list().contains("task"))?;
        event.prevent_default();
        // If a peer has edited since the last render, the offset could name another task.
        if self.shown.get_value() == Some(self.session.revision()) {
            let place = Selection::caret(offset_of(&task)?);
            self.session.with_surface(|surface| {
                surface.edit(|document, _| Command::ToggleTask.edit(document, place))
            });
        }
        self.render()
    }
}

#[component]
pub fn PreviewPane(preview: Preview, first_paint: String) -> impl IntoView {
    let Preview { session, element, wants_print, .. } = preview;
    let (resources, synced) = (session.resources, session.live.synced);
    Effect::new(move || {
        if !synced.get() {
            return;
        }
        if matches!(session.mode.get(), Mode::Split | Mode::Reading) {
            session.settled.track();
            resources.changed.track();
            preview.render();
        } else if let Some(element) = element.get() {
            element.set_inner_html("");
        }
    });
    Effect::new(move || {
        if session.mode.get() == Mode::Split {
            session.moved.track();
            preview.follow_source();
        }
    });
    Effect::new(move || {
        if let Some(block) =
            session.preview_target.get().and_then(|offset| preview.block_at(offset))
        {
            block.scroll_into_view();
        }
    });
    Effect::new(move || {
        if wants_print.get() && !resources.is_fetching.get() {
            wants_print.set(false);
            // Printing fires events, which must not arrive in the middle of an effect.
            request_animation_frame(|| _ = window().print());
        }
    });
    on_window("beforeprint", move |_: ev::Event| {
        _ = synced.get_untracked().then(|| preview.render())
    });
    view! { <div class="editor-preview prose" node_ref=element inner_html=first_paint on:click=move |event| _ = preview.tick(&event) /> }
}

fn offset_of(element: &Element) -> Option<usize> {
    element.get_attribute("data-offset")?.parse().ok()
}
