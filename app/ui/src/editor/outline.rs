//! The note's headings, in the side panel.

use icondata_lu::LuTableOfContents;
use knotwork_editor::{Heading, Selection};
use knotwork_surface::SizeWatch;
use leptos::prelude::*;

use super::session::Session;
use crate::components::Empty;

/// Nothing is read while the panel is closed, since a long note has thousands of headings.
#[component]
pub fn Outline(session: Session) -> impl IntoView {
    let read = move || session.read(|document, _| document.outline()).unwrap_or_default();
    let list = NodeRef::<leptos::html::Nav>::new();
    let is_visible = RwSignal::new(false);
    Effect::new(move |_| {
        list.get().map(|list| SizeWatch::new(&list, move |width| _ = is_visible.try_set(width > 0)))
    });
    // Line numbers change with every new line, so they are looked up on a click instead.
    let headings = Memo::new(move |_| {
        session.settled.track();
        let headings = if is_visible.get() { read() } else { Vec::new() };
        headings.into_iter().map(|Heading { level, title, .. }| (level, title)).collect::<Vec<_>>()
    });
    let go_to = move |index: usize| {
        let line = read().get(index)?.line;
        session
            .jump_to(Selection::caret(session.read(|document, _| document.text().line_end(line))?));
        session.focus();
        Some(())
    };
    let entries = move || {
        let headings = headings.get();
        let Some(top) = headings.iter().map(|(level, _)| *level).min() else {
            return view! { <Empty icon=LuTableOfContents text=tr!(editor.no_headings) /> }
                .into_any();
        };
        let entry = |(index, (level, title)): (usize, (u8, String))| {
            view! {
                <button type="button" class="nav-row" style=format!("--depth:{}", level - top) on:click=move |_| _ = go_to(index)>
                    <span class="grow" dir="auto">{title}</span>
                </button>
            }
        };
        headings.into_iter().enumerate().map(entry).collect_view().into_any()
    };
    view! { <nav class="editor-outline" node_ref=list aria-label=tr!(editor.outline)>{entries}</nav> }
}
