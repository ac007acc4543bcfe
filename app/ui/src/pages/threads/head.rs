//! A thread's title, status and description.

use icondata_lu::LuEllipsis;
use knotwork_model::folders::Folder;
use knotwork_model::threads::{MAX_DESCRIPTION_CHARS, ThreadChange};
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::statuses::StatusPicker;
use crate::browser;
use crate::components::{IconButton, Menus};
use crate::organize::{Actions, Item};
use crate::pages::TopBar;
use crate::reminders::ReminderChip;
use crate::workspace::{Workspace, folder_name};

#[component]
pub fn ThreadBar(folder: Memo<Folder>) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let id = folder.read_untracked().id;
    let open_menu = move |event| menus.open(&event, actions.items_menu(vec![Item::Folder(id)]));
    view! {
        <TopBar>
            <span class="crumbs grow">{move || workspace.trail(folder.read().space, folder.read().parent_id)}</span>
            <ReminderChip id=id.into() />
            <IconButton icon=LuEllipsis label=tr!(threads.actions) on_click=open_menu />
        </TopBar>
    }
}

#[component]
pub fn Head(folder: Memo<Folder>) -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let (id, is_inbox) = (folder.read_untracked().id, folder.read_untracked().is_inbox());
    let unarchive = move |_| workspace.perform(actions.set_archived(id, false));
    view! {
        <div class="thread-head">
            <div class="row spread">
                <h1 dir="auto">{move || folder_name(&folder.read())}</h1>
                {(!is_inbox).then(|| view! { <StatusPicker folder /> })}
            </div>
            {(!is_inbox).then(|| view! { <Description folder /> })}
            <Show when=move || folder.read().is_archived()>
                <div class="notice row spread">
                    <span>{tr!(threads.is_archived)}</span>
                    {folder.read_untracked().permissions.manage.then(|| view! { <button class="button small" on:click=unarchive>{tr!(threads.unarchive)}</button> })}
                </div>
            </Show>
        </div>
    }
}

#[component]
fn Description(folder: Memo<Folder>) -> impl IntoView {
    let (workspace, actions, field) =
        (Workspace::get(), Actions::get(), NodeRef::<Textarea>::new());
    let id = folder.read_untracked().id;
    let stored = Memo::new(move |_| {
        folder.get().thread.map(|thread| thread.description).unwrap_or_default()
    });
    let is_locked = move || !folder.read().permissions.manage || folder.read().is_archived();
    Effect::new(move || {
        let text = stored.get();
        field
            .get()
            .filter(|field| !browser::has_focus(field))
            .inspect(|field| field.set_value(&text));
    });
    let save = move |event| {
        let change = ThreadChange {
            description: Some(event_target_value(&event)),
            ..ThreadChange::default()
        };
        workspace.perform(actions.change_thread(id, change));
    };
    let finish = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !browser::is_composing(&event) {
            event.prevent_default();
            field.get_untracked().map(|field| field.blur());
        }
    };
    view! {
        <textarea
            class="description"
            node_ref=field
            rows="1"
            dir="auto"
            maxlength=MAX_DESCRIPTION_CHARS
            aria-label=tr!(threads.description)
            placeholder=tr!(threads.describe)
            readonly=is_locked
            hidden=move || is_locked() && stored.read().is_empty()
            on:change=save
            on:keydown=finish
        />
    }
}
