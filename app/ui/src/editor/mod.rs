//! The editor in its page.

use knotwork_markdown::{Unresolved, render};
use knotwork_model::public::PageWidth;
use leptos::html::Div;
use leptos::prelude::*;

use crate::live::LiveNote;

#[component]
pub fn NoteEditor(
    live: LiveNote,
    /// The start of the text, to show until `live` is synced.
    opening: String,
    /// The page sizes its column by this.
    width: RwSignal<PageWidth>,
    /// Where the top bar has room for the editor's controls.
    tools: NodeRef<Div>,
    /// Where the side panel has room for the outline.
    outline: NodeRef<Div>,
) -> impl IntoView {
    _ = (width, tools, outline);
    Effect::new(move || live.on_remote_update(drop));
    view! { <div class="prose" aria-label=tr!(editor.content) inner_html=render(&opening, &Unresolved) /> }
}
