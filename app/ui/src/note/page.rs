//! A note with its title, its top bar and its side panel.

use knotwork_model::endpoints::GetNote;
use knotwork_model::notes::Note;
use knotwork_model::public::PageWidth;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::title::NoteTitle;
use crate::components::Title;
use crate::deferred::{self, Deferred};
use crate::editor::NoteEditor;
use crate::live::{LiveNote, Status};
use crate::organize::Actions;
use crate::workspace::Workspace;
use crate::{api, browser};

/// What the page shares with its top bar and its side panel.
#[derive(Clone, Copy)]
pub struct OpenNote {
    pub(super) note: Memo<Note>,
    pub(super) live: LiveNote,
    pub(super) reopen: Trigger,
    pub(super) has_panel: RwSignal<bool>,
    pub(super) tools: NodeRef<Div>,
    pub(super) outline: NodeRef<Div>,
}

#[component]
pub fn NotePage(note: Note, opening: String, reopen: Trigger) -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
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

    let deferred = Deferred::get();
    Effect::new(move |_| {
        (live.synced.get() || live.status.get() != Status::Connecting).then(|| deferred.fetch())
    });
    on_cleanup(move || deferred.fetch());

    let (width, tools, outline) =
        (RwSignal::new(PageWidth::Standard), NodeRef::new(), NodeRef::new());
    let open = OpenNote { note, live, reopen, has_panel: RwSignal::new(false), tools, outline };
    let width_name = move || <&str>::from(width.get());

    view! {
        <Title text=move || note.read().title.clone() />
        {deferred::note_head(open)}
        <div class="note-layout" hidden=is_gone>
            <div class="note-scroller">
                <article class="note" data-width=width_name>
                    <NoteTitle note />
                    <NoteEditor live opening width tools outline />
                </article>
            </div>
            {deferred::note_panel(open)}
        </div>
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
