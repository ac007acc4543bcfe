//! Threads: folders that show their notes as a timeline. The Inbox is one.

mod composer;
mod entry;
mod head;
pub mod list;
mod request;
mod statuses;
mod text;

use icondata_lu::{LuInbox, LuMessagesSquare};
use knotwork_model::endpoints::{GetTimeline, ListTrashedFolders, PostToThread};
use knotwork_model::folders::Folder;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::threads::{Entry, Post, Timeline, TimelineQuery};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::composer::Composer;
use self::entry::{EntryView, PinnedNotes};
use self::head::{Head, ThreadBar};
use super::TopBar;
use crate::api;
use crate::components::{Empty, Remote, Title};
use crate::organize::Actions;
use crate::workspace::{Workspace, folder_name};

/// The thread on show, as its parts see it.
#[derive(Clone, Copy)]
struct OpenThread {
    folder: Memo<Folder>,
    fetched: Remote<Timeline>,
    /// The last timeline that arrived. A failed refresh must not take away a note being edited.
    timeline: Memo<Option<Timeline>>,
    editing: RwSignal<Option<NoteId>>,
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let workspace = Workspace::get();
    Remote::new(move || workspace.open_inbox()).view(|id| view! { <ThreadById id /> })
}

#[component]
pub fn ThreadPage() -> impl IntoView {
    let parameters = use_params_map();
    let id = Memo::new(move |_| parameters.read().get("id").and_then(|id| id.parse().ok()));
    move || view! { <ThreadById id=id.get().unwrap_or_default() /> }
}

#[component]
fn ThreadById(id: FolderId) -> impl IntoView {
    let workspace = Workspace::get();
    let found = Memo::new(move |_| workspace.folder(id).filter(|folder| folder.thread.is_some()));
    let exists = Memo::new(move |_| found.read().is_some());
    move || match exists.get().then(|| found.get_untracked()).flatten() {
        Some(first) => {
            let folder = Memo::new(move |_| found.get().unwrap_or_else(|| first.clone()));
            view! { <Thread folder /> }.into_any()
        }
        None => view! { <Missing id /> }.into_any(),
    }
}

#[component]
fn Thread(folder: Memo<Folder>) -> impl IntoView {
    let (workspace, id, pages) = (Workspace::get(), folder.read_untracked().id, RwSignal::new(1));
    let fetched = Remote::new(move || {
        workspace.changed.track();
        load(id, pages.get())
    });
    let timeline = Memo::new(move |last| fetched.get().or_else(|| Option::clone(last?)));
    let thread = OpenThread { folder, fetched, timeline, editing: RwSignal::default() };
    let entries = move || timeline.get().map(|timeline| timeline.entries).unwrap_or_default();
    let entry = move |first: Entry| {
        let id = first.note.id;
        let entry = Memo::new(move |_| thread.entry(id).unwrap_or_else(|| first.clone()));
        view! { <EntryView thread entry /> }
    };
    let is_inbox = folder.read_untracked().is_inbox();
    let state = move || match timeline.read().as_ref().map(|timeline| timeline.entries.is_empty()) {
        None => fetched.view(|_| ()).into_any(),
        Some(false) => ().into_any(),
        Some(true) if is_inbox => {
            view! { <Empty icon=LuInbox text=tr!(threads.inbox_empty) /> }.into_any()
        }
        Some(true) => view! { <Empty icon=LuMessagesSquare text=tr!(threads.empty) /> }.into_any(),
    };
    let has_older =
        move || timeline.read().as_ref().is_some_and(|timeline| timeline.next_cursor.is_some());
    let scroller = NodeRef::<leptos::html::Div>::new();
    let post = move |content| async move {
        fetched.change(api::send(PostToThread { id }, Post { content })).await?;
        // The column is reversed, so its end is at 0 and it stays there as notes arrive.
        scroller.try_get_untracked().flatten().inspect(|scroller| scroller.set_scroll_top(0));
        Ok(())
    };
    let may_post =
        Memo::new(move |_| folder.read().permissions.create_note && !folder.read().is_archived());
    let prompt = if is_inbox { tr!(threads.capture) } else { tr!(threads.add_note) };
    view! {
        <Title text=move || folder_name(&folder.read()) />
        <ThreadBar folder />
        <div class="thread">
            <Head folder />
            <PinnedNotes thread />
            <div class="timeline" node_ref=scroller>
                <div>
                    <Show when=has_older>
                        <button class="button small" on:click=move |_| *pages.write() += 1>{tr!(threads.older)}</button>
                    </Show>
                    <ol aria-label=tr!(threads.timeline)>
                        <For each=entries key=|entry| entry.note.id children=entry />
                    </ol>
                    {state}
                </div>
            </div>
            <Show when=move || may_post.get()>
                <Composer prompt action=tr!(threads.add) send=post takes_requests=true />
            </Show>
        </div>
    }
}

#[component]
fn Missing(id: FolderId) -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let is_trashed = Remote::new(move || async move {
        Ok(api::call(ListTrashedFolders).await?.folders.iter().any(|folder| folder.id == id))
    });
    let explain = move |is_trashed| {
        match is_trashed {
        true => view! {
            <Empty icon=LuMessagesSquare text=tr!(threads.in_trash)>
                <button class="button" on:click=move |_| workspace.perform(actions.restore_folder(id))>{tr!(app.note.restore)}</button>
            </Empty>
        }
        .into_any(),
        false => view! { <Empty icon=LuMessagesSquare text=tr!(threads.missing) /> }.into_any(),
    }
    };
    view! {
        <Title text=tr!(app.not_found) />
        <TopBar />
        {is_trashed.view(explain)}
    }
}

impl OpenThread {
    fn entry(self, id: NoteId) -> Option<Entry> {
        self.timeline.read().as_ref()?.entries.iter().find(|entry| entry.note.id == id).cloned()
    }
}

async fn load(id: FolderId, pages: usize) -> api::Result<Timeline> {
    let page = |cursor| api::query(GetTimeline { id }, TimelineQuery { cursor, limit: None });
    let mut timeline = page(None).await?;
    for _ in 1..pages {
        let Some(cursor) = timeline.next_cursor else { break };
        let older = page(Some(cursor)).await?;
        timeline.entries.splice(..0, older.entries);
        timeline.next_cursor = older.next_cursor;
    }
    Ok(timeline)
}
