//! The editor in its page: the surface, and the menus, toolbars and panes around it.

mod actions;
mod assist;
mod attachments;
mod controls;
mod find;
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
use leptos::portal::Portal;
use leptos::prelude::*;

use self::assist::Assist;
pub use self::assist::action_name;
use self::attachments::{Attachments, UploadList};
use self::controls::{Controls, WordCount};
use self::find::{Find, FindBar};
use self::links::Links;
use self::menu::Menu;
use self::outline::Outline;
use self::preview::{Preview, PreviewPane};
use self::session::Session;
use self::toolbars::{PhoneToolbar, SelectionToolbar, TableToolbar};
use crate::browser::on_window;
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
    let is_writable = move || live.editable.get() && live.synced.get();
    view! {
        <div class="editor" data-mode=mode>
            <Show when=move || find.is_open.get() && session.shows_text()>
                <FindBar find />
            </Show>
            <div class="editor-panes" on:click=move |event| links.on_click(&event)>
                <div class="editor-text" node_ref=text style=format!("--placeholder:{:?}", tr!(editor.placeholder)) />
                <Show when=is_writable>
                    <SelectionToolbar session assist />
                    <TableToolbar session />
                    <PhoneToolbar session assist />
                    <Menu session links text />
                </Show>
                <PreviewPane preview first_paint=render(&opening, &Unresolved) />
            </div>
            <Show when=is_writable>{assist.view()}</Show>
            <WordCount session />
            <UploadList attachments />
            {move || tools.get().map(|mount| view! { <Portal mount><Controls session assist find preview width /></Portal> })}
            {move || outline.get().map(|mount| view! { <Portal mount><Outline session /></Portal> })}
        </div>
    }
}
