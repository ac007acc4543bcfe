//! A note with its title, its top bar and its side panel.

use icondata_lu::{LuDownload, LuEllipsis, LuPanelRight};
use knotwork_model::endpoints::GetNote;
use knotwork_model::notes::Note;
use knotwork_model::public::PageWidth;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::panel::Panel;
use super::share::ShareDialog;
use super::status::{Presence, SaveState, Trouble};
use super::title::NoteTitle;
use crate::components::{IconButton, MenuItem, Menus, Title};
use crate::editor::NoteEditor;
use crate::live::{LiveNote, Status};
use crate::organize::Actions;
use crate::pages::TopBar;
use crate::reminders::ReminderChip;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn NotePage(note: Note, opening: String, reopen: Trigger) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let (id, live) = (note.id, LiveNote::new(note.id));
    let note = follow(workspace, note, live);
    Effect::new(move || actions.current.set(Some(id)));
    on_cleanup(move || {
        _ = actions.current.try_update(|current| current.take_if(|current| *current == id))
    });
    let path = Memo::new(move |_| note.read().path());
    // The router sets the address bar after this effect's first run.
    Effect::new(move || {
        path.track();
        request_animation_frame(move || {
            _ = path.try_get_untracked().map(|path| browser::show_path(&path))
        });
    });
    Effect::new(move |_| (live.status.get() == Status::Diverged).then(|| reopen.notify()));
    let is_gone = Memo::new(move |_| matches!(live.status.get(), Status::Gone { .. }));

    let (is_sharing, has_panel) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || {
        has_panel.set(browser::recall("panel").is_some_and(|state| state == "open"))
    });
    let toggle_panel = move || {
        has_panel.set(!has_panel.get_untracked());
        browser::remember("panel", if has_panel.get_untracked() { "open" } else { "closed" });
    };
    let download =
        move || browser::download(&format!("{}.md", note.read_untracked().title), &live.text());
    let open_menu = move |event| {
        let mut items = actions.menu(&note.read());
        if live.synced.get() {
            items.insert(1, MenuItem::new(LuDownload, tr!(app.note.download), download));
        }
        menus.open(&event, items);
    };
    let (width, tools, outline) =
        (RwSignal::new(PageWidth::Standard), NodeRef::new(), NodeRef::new());
    let crumbs = move || {
        let trail = workspace.trail(note.read().space(), note.read().folder_id);
        match note.read().folder_id.and_then(|id| workspace.folder(id)) {
            Some(folder) if folder.thread.is_some() => {
                view! { <a href=folder.id.path()>{trail}</a> }.into_any()
            }
            _ => trail.into_any(),
        }
    };
    let may_share = move || note.read().permissions.manage_public_link;
    let width_name = move || <&str>::from(width.get());

    view! {
        <Title text=move || note.read().title.clone() />
        <TopBar>
            <span class="crumbs grow">{crumbs}</span>
            <ReminderChip id=id.into() />
            <Presence live />
            <SaveState live />
            <div class="editor-tools" node_ref=tools />
            <Show when=may_share>
                <button class="button small" on:click=move |_| is_sharing.set(true)>{tr!(app.share.open)}</button>
            </Show>
            <IconButton icon=LuPanelRight label=tr!(app.panel.toggle) on_click=move |_| toggle_panel() />
            <IconButton icon=LuEllipsis label=tr!(app.note.more) on_click=open_menu />
        </TopBar>
        <Trouble live download reopen />
        <div class="note-layout" hidden=is_gone>
            <div class="note-scroller">
                <article class="note" data-width=width_name>
                    <NoteTitle note />
                    <NoteEditor live opening width tools outline />
                </article>
            </div>
            <Panel live outline is_open=has_panel close=toggle_panel />
        </div>
        <Show when=move || is_sharing.get()>
            <ShareDialog note on_close=move || is_sharing.set(false) />
        </Show>
    }
}

/// The note as the workspace knows it, or as it last did.
fn follow(workspace: Workspace, first: Note, live: LiveNote) -> Memo<Note> {
    let id = first.id;
    let note =
        Memo::new(move |last| workspace.note(id).unwrap_or_else(|| last.unwrap_or(&first).clone()));
    Effect::new(move |previous: Option<()>| {
        workspace.changed.track();
        if previous.is_none() {
            workspace.put(note.get_untracked());
        } else if untrack(|| {
            workspace.note(id).is_none() && !matches!(live.status.get(), Status::Gone { .. })
        }) {
            spawn_local(async move {
                _ = api::call(GetNote { id: id.to_string() }).await.map(|note| workspace.put(note))
            });
        }
    });
    note
}
