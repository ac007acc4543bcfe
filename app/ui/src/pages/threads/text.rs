//! A note's text in the timeline: rendered, or in the editor.

use knotwork_markdown::{Resolver, WikilinkTarget, render};
use knotwork_model::content::Link;
use knotwork_model::edits::{EditOp, NewEdit};
use knotwork_model::endpoints::{CreateEdit, GetLinks};
use knotwork_model::id::NoteId;
use knotwork_model::public::PageWidth;
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::Remote;
use crate::editor::NoteEditor;
use crate::live::{LiveNote, Status};
use crate::note::{Presence, SaveState, Trouble};
use crate::workspace::Workspace;
use crate::{api, browser, lazy};

#[component]
pub fn Rendered(id: NoteId, markdown: RwSignal<String>, may_tick: Signal<bool>) -> impl IntoView {
    let workspace = Workspace::get();
    let links = Remote::new(move || {
        let has_wikilinks = markdown.read().contains("[[");
        async move {
            Ok(if has_wikilinks { api::call(GetLinks { id }).await?.links } else { Vec::new() })
        }
    });
    let element = NodeRef::<Div>::new();
    let html = Memo::new(move |_| {
        render(
            &markdown.read(),
            &Bound { links: links.get().unwrap_or_default(), may_tick: may_tick.get() },
        )
    });
    Effect::new(move || {
        if let Some(element) = element.get() {
            element.set_inner_html(&html.read());
            spawn_local(lazy::typeset(element.into()));
        }
    });
    let tick = move |event: MouseEvent| {
        let task = Some(event_target::<web_sys::Element>(&event))
            .filter(|task| task.class_list().contains("task"))?;
        event.prevent_default();
        let (old, mark) =
            (markdown.get(), task.get_attribute("data-offset")?.parse::<usize>().ok()? + 1);
        let mut new = old.clone();
        new.replace_range(mark..=mark, if old.get(mark..=mark)? == " " { "x" } else { " " });
        markdown.set(new.clone());
        // Naming the whole text means that nothing changes if someone else got there first.
        let edit = NewEdit {
            op: EditOp::ReplaceText,
            section_id: None,
            markdown: None,
            if_match: None,
            old: Some(old.clone()),
            new: Some(new),
        };
        workspace.perform(async move {
            api::send(CreateEdit { id }, edit)
                .await
                .map(drop)
                .inspect_err(|_| _ = markdown.try_set(old))
        });
        Some(())
    };
    view! { <div class="prose" node_ref=element on:click=move |event| _ = tick(event) /> }
}

/// `finish` gets the text as the editor leaves it, if it was loaded.
#[component]
pub fn InPlaceEditor(
    id: NoteId,
    opening: String,
    finish: Callback<Option<String>>,
) -> impl IntoView {
    let (live, element, tools) = (LiveNote::new(id), NodeRef::<Div>::new(), NodeRef::new());
    let abandon = Trigger::new();
    Effect::watch(move || abandon.track(), move |(), _, _| finish.run(None), false);
    Effect::new(move |_| (live.status.get() == Status::Diverged).then(|| abandon.notify()));
    Effect::new(move || {
        if let Some(element) = element.get().filter(|_| live.editable.get()) {
            // The editor shows its text only after this effect.
            request_animation_frame(move || {
                browser::select_all(&element, "[role=textbox]").pop().map(|editor| editor.focus());
            });
        }
    });
    let download = move || browser::download("note.md", &live.text());
    view! {
        <div class="in-place" node_ref=element>
            <Trouble live download reopen=abandon />
            <NoteEditor live opening width=RwSignal::new(PageWidth::Standard) tools outline=NodeRef::new() />
            <div class="row">
                <div class="editor-tools grow" node_ref=tools />
                <Presence live />
                <SaveState live />
                <button class="button small primary" on:click=move |_| finish.run(live.synced.get().then(|| live.text()))>
                    {tr!(threads.finish)}
                </button>
            </div>
        </div>
    }
}

struct Bound {
    links: Vec<Link>,
    may_tick: bool,
}

impl Resolver for Bound {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        let key = crate::browser::link_key(title);
        let link = self.links.iter().find(|link| link.key == key)?;
        Some(WikilinkTarget { href: link.id.path(), title: link.title.clone() })
    }

    fn wants_offsets(&self) -> bool {
        self.may_tick
    }
}
