//! The editor in its page: the surface, and the menus, toolbars and panes around it.

mod actions;
mod assist;
mod attachments;
mod controls;
mod find;
pub mod fittings;
mod host;
mod links;
mod menu;
mod outline;
mod preview;
mod resources;
mod session;
mod toolbars;

use knotwork_markdown::{Unresolved, render};
use knotwork_model::public::PageWidth;
use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;

use self::assist::Assist;
pub use self::assist::action_name;
pub use self::attachments::Attachments;
use self::find::Find;
pub use self::links::Links;
use self::preview::{Preview, PreviewPane};
use self::session::Session;
use crate::browser::on_window;
use crate::deferred;
use crate::live::LiveNote;

/// What the editor shares with its fittings.
#[derive(Clone, Copy)]
pub struct Editing {
    session: Session,
    attachments: Attachments,
    links: Links,
    find: Find,
    preview: Preview,
    assist: Assist,
    width: RwSignal<PageWidth>,
    text: NodeRef<Div>,
    tools: NodeRef<Div>,
    outline: NodeRef<Div>,
}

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
    let session = Session::new(live);
    let (attachments, links) = (Attachments::provide(session), Links::new(session));
    let (find, preview) = (Find::new(session), Preview::new(session));
    let assist = Assist::new(session);
    let text = NodeRef::<Div>::new();
    host::mount(text, session, attachments, links);
    controls::remember(session.mode, width);

    // The browser's own find and print would see only the lines that are drawn.
    on_window("keydown", move |event: KeyboardEvent| {
        let is_primary =
            || if knotwork_surface::is_apple() { event.meta_key() } else { event.ctrl_key() };
        if !(event.ctrl_key() || event.meta_key())
            || !is_primary()
            || event.shift_key()
            || event.alt_key()
        {
            return;
        }
        match &*event.key() {
            "f" if session.shows_text() => find.open(),
            "p" if live.synced.get_untracked() => preview.print(),
            _ => return,
        }
        event.prevent_default();
    });

    let mode = move || if live.synced.get() { session.mode.get().name() } else { "loading" };
    let editing =
        Editing { session, attachments, links, find, preview, assist, width, text, tools, outline };
    view! {
        <div class="editor" data-mode=mode>
            {deferred::editor_find_bar(editing)}
            <div class="editor-panes" on:click=move |event| links.on_click(&event)>
                <div class="editor-text" node_ref=text style=format!("--placeholder:{:?}", tr!(editor.placeholder)) />
                {deferred::editor_toolbars(editing)}
                <PreviewPane preview first_paint=render(&opening, &Unresolved) />
            </div>
            {deferred::editor_surroundings(editing)}
        </div>
    }
}
