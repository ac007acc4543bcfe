//! One note in a timeline.

use icondata_lu::*;
use knotwork_model::endpoints::MarkNote;
use knotwork_model::notes::Note;
use knotwork_model::threads::{Entry, Marks};
use knotwork_model::time::Timestamp;
use leptos::prelude::*;

use super::OpenThread;
use super::request::{RequestFoot, part_name};
use super::text::{InPlaceEditor, Rendered};
use crate::components::{Icon, IconButton, MenuItem, Menus, When, editor_name};
use crate::organize::{Actions, Ask, Item};
use crate::reminders::ReminderChip;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn EntryView(thread: OpenThread, entry: Memo<Entry>) -> impl IntoView {
    let note = Memo::new(move |_| entry.get().note);
    let Entry { note: Note { id, created_at: at, .. }, by_handle, agent_label, part, .. } =
        entry.get_untracked();
    let stored = Memo::new(move |_| entry.read().markdown.clone());
    // What was just typed shows until the timeline has it too.
    let markdown = RwSignal::new(stored.get_untracked());
    Effect::watch(move || stored.get(), move |text, _, _| markdown.set(text.clone()), false);
    let finish = Callback::new(move |typed: Option<String>| {
        typed.into_iter().for_each(|text| markdown.set(text));
        thread.editing.set(None);
    });
    let is_editing = Memo::new(move |_| thread.editing.get() == Some(id));
    let text = move || match is_editing.get() {
        true => view! { <InPlaceEditor id opening=markdown.get_untracked() finish /> }.into_any(),
        false => view! {
            <Rendered id markdown may_tick=Signal::derive(move || note.read().permissions.edit) />
            <Show when=move || entry.read().truncated>
                <a href=id.path()>{tr!(threads.read_on)}</a>
            </Show>
        }
        .into_any(),
    };
    view! {
        <li class="post" id=format!("note-{id}") class:done=move || note.read().done_at.is_some()>
            <div class="row byline">
                {agent_label.is_some().then(|| view! { <Icon icon=LuBot /> })}
                <b>{editor_name(&by_handle, agent_label.as_deref())}</b>
                <a href=id.path()><When at /></a>
                {part.map(|part| view! { <span class="badge">{part_name(part)}</span> })}
                <ReminderChip id=id.into() />
                <Controls thread note />
            </div>
            {move || (!note.read().untitled).then(|| view! { <h2 dir="auto">{note.get().title}</h2> })}
            {text}
            <RequestFoot thread entry />
        </li>
    }
}

#[component]
fn Controls(thread: OpenThread, note: Memo<Note>) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let id = note.read_untracked().id;
    let may_mark =
        move || thread.folder.read().permissions.create_note && !thread.folder.read().is_archived();
    let toggle = move |icon,
                       label: &'static str,
                       read: fn(&Note) -> bool,
                       marks: fn(Option<Timestamp>) -> Marks| {
        let is_on = move || read(&note.read());
        let flip = move |_| {
            let marks = marks((!is_on()).then(browser::now));
            workspace.perform(thread.fetched.change(api::send(MarkNote { id }, marks)));
        };
        view! {
            <button
                class="icon-button"
                aria-label=label
                title=label
                aria-pressed=move || is_on().to_string()
                disabled=move || !may_mark()
                hidden=move || !may_mark() && !is_on()
                on:click=flip
            >
                <Icon icon />
            </button>
        }
    };
    // Actions find a note in the workspace, which holds only those that some list has loaded.
    let share_note = move || workspace.put(note.get_untracked());
    let file = move |_| {
        share_note();
        actions.ask(Ask::WhereToMove(vec![Item::Note(id)]));
    };
    let open_menu = move |event| {
        share_note();
        let open = MenuItem::new(LuFileText, tr!(threads.open_note), move || actions.go(id.path()));
        menus.open(&event, [vec![open], actions.menu(&note.read())].concat());
    };
    let is_inbox = thread.folder.read_untracked().is_inbox();
    view! {
        <div class="post-tools">
            {is_inbox.then(|| view! { <IconButton icon=LuFolderInput label=tr!(threads.file) on_click=file /> })}
            <Show when=move || note.read().permissions.edit>
                <IconButton icon=LuPencil label=tr!(threads.edit) on_click=move |_| thread.editing.set(Some(id)) />
            </Show>
            {toggle(LuPin, tr!(threads.pin), |note| note.pinned_at.is_some(), |at| Marks { pinned_at: Some(at), done_at: None })}
            {toggle(LuCircleCheck, tr!(threads.mark_done), |note| note.done_at.is_some(), |at| Marks { pinned_at: None, done_at: Some(at) })}
            <IconButton icon=LuEllipsis label=tr!(app.note.more) on_click=open_menu />
        </div>
    }
}

#[component]
pub fn PinnedNotes(thread: OpenThread) -> impl IntoView {
    let actions = Actions::get();
    let link = move |Entry { note: Note { id, title, .. }, .. }| {
        // An old note may not be in the part of the timeline that is loaded.
        let show = move |_| match document().get_element_by_id(&format!("note-{id}")) {
            Some(post) => post.scroll_into_view(),
            None => actions.go(id.path()),
        };
        view! { <button class="chip" on:click=show><Icon icon=LuPin /> <span class="grow" dir="auto">{title}</span></button> }
    };
    move || {
        let pinned = thread.timeline.get()?.pinned;
        (!pinned.is_empty()).then(|| {
            view! { <div class="chips pinned" role="group" aria-label=tr!(threads.pinned)>{pinned.into_iter().map(link).collect_view()}</div> }
        })
    }
}
