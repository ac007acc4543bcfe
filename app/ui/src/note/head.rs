//! What stands above a note: its top bar, and word of any trouble.

use icondata_lu::{LuDownload, LuEllipsis, LuPanelRight};
use leptos::prelude::*;

use super::share::ShareDialog;
use super::status::{Presence, SaveState, Trouble};
use super::{OpenNote, panel};
use crate::browser;
use crate::components::{IconButton, MenuItem, Menus};
use crate::organize::Actions;
use crate::pages::TopBar;
use crate::reminders::ReminderChip;
use crate::workspace::Workspace;

pub fn head(OpenNote { note, live, reopen, has_panel, tools, .. }: OpenNote) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let is_sharing = RwSignal::new(false);
    let download =
        move || browser::download(&format!("{}.md", note.read_untracked().title), &live.text());
    let open_menu = move |event| {
        let mut items = actions.menu(&note.read());
        if live.synced.get() {
            items.insert(1, MenuItem::new(LuDownload, tr!(app.note.download), download));
        }
        menus.open(&event, items);
    };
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
    view! {
        <TopBar>
            <span class="crumbs grow">{crumbs}</span>
            <ReminderChip id=live.id.into() />
            <Presence live />
            <SaveState live />
            <div class="editor-tools" node_ref=tools />
            <Show when=may_share>
                <button class="button small" on:click=move |_| is_sharing.set(true)>{tr!(app.share.open)}</button>
            </Show>
            <IconButton icon=LuPanelRight label=tr!(app.panel.toggle) on_click=move |_| panel::toggle(has_panel) />
            <IconButton icon=LuEllipsis label=tr!(app.note.more) on_click=open_menu />
        </TopBar>
        <Trouble live download reopen />
        <Show when=move || is_sharing.get()>
            <ShareDialog note on_close=move || is_sharing.set(false) />
        </Show>
    }
}
