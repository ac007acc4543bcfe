//! The title, edited in place.

use knotwork_model::notes::Note;
use knotwork_model::text::{MAX_TITLE_CHARS, UNTITLED};
use knotwork_model::time::SECOND;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::workspace::Workspace;
use crate::{browser, deferred};

#[component]
pub fn NoteTitle(note: Memo<Note>) -> impl IntoView {
    let (workspace, field, id) =
        (Workspace::get(), NodeRef::<Textarea>::new(), note.read_untracked().id);
    let shown = Memo::new(move |_| {
        Some(note.read().title.clone())
            .filter(|title| title != UNTITLED && !note.read().untitled)
            .unwrap_or_default()
    });
    let text = RwSignal::new(shown.get_untracked());
    // Typing that is not yet sent. It lives outside the page, so that leaving still sends it.
    let unsent = ArcStoredValue::new(None::<String>);
    let (sending, first) = (unsent.clone(), note.get_untracked());
    let send = move || {
        let Some(typed) = sending.try_update_value(Option::take).flatten() else { return };
        let title = if typed.trim().is_empty() { UNTITLED.to_owned() } else { typed };
        let note = workspace.notes.read_untracked().get(&id).unwrap_or(&first).clone();
        workspace.perform(deferred::rename(workspace, note, title));
    };
    on_cleanup(send.clone());

    Effect::new(move || {
        let title = shown.get();
        if let Some(field) = field.get().filter(|field| !browser::has_focus(field)) {
            field.set_value(&title);
            text.set(title);
        }
    });
    field.on_load(move |field| {
        let note = note.read_untracked();
        if note.title == UNTITLED && note.last_edited.is_none() && note.permissions.edit {
            _ = field.focus();
        }
    });
    let (timer, send_later) = (StoredValue::new(None::<TimeoutHandle>), send.clone());
    let on_input = move |event| {
        let typed = event_target_value(&event).replace('\n', " ");
        text.set(typed.clone());
        unsent.set_value(Some(typed));
        timer.get_value().inspect(TimeoutHandle::clear);
        timer.set_value(set_timeout_with_handle(send_later.clone(), SECOND / 2).ok());
    };
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !browser::is_composing(&event) {
            event.prevent_default();
            let article = field.get_untracked().and_then(|field| field.closest("article").ok()?);
            article
                .and_then(|article| browser::select_all(&article, "[role=textbox]").pop())
                .map(|editor| editor.focus());
        }
    };
    view! {
        // The wrapper repeats the text invisibly, which makes the field as tall as its lines.
        <div class="note-title" data-text=text>
            <textarea
                node_ref=field
                rows="1"
                dir="auto"
                maxlength=MAX_TITLE_CHARS
                aria-label=tr!(app.note.title)
                placeholder=tr!(app.note.untitled)
                readonly=move || !note.read().permissions.edit
                on:input=on_input
                on:keydown=on_keydown
                on:blur=move |_| send()
            >
                {text.get_untracked()}
            </textarea>
        </div>
    }
}
