//! A note's text in the timeline: rendered, or in the editor.

use knotwork_markdown::{Resolver, WikilinkTarget, link_key, render};
use knotwork_model::content::Link;
use knotwork_model::endpoints::GetLinks;
use knotwork_model::id::NoteId;
use knotwork_model::public::PageWidth;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::Remote;
use crate::editor::NoteEditor;
use crate::live::{LiveNote, Status};
use crate::note::{Presence, SaveState, Trouble};
use crate::{api, browser, lazy};

#[component]
pub fn Rendered(id: NoteId, #[prop(into)] markdown: Signal<String>) -> impl IntoView {
    let links = Remote::new(move || {
        let has_wikilinks = markdown.read().contains("[[");
        async move {
            Ok(if has_wikilinks { api::call(GetLinks { id }).await?.links } else { Vec::new() })
        }
    });
    let element = NodeRef::<Div>::new();
    let html =
        Memo::new(move |_| render(&markdown.read(), &Bound(links.get().unwrap_or_default())));
    Effect::new(move || {
        if let Some(element) = element.get() {
            element.set_inner_html(&html.read());
            spawn_local(lazy::typeset(element.into()));
        }
    });
    view! { <div class="prose" node_ref=element /> }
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

struct Bound(Vec<Link>);

impl Resolver for Bound {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        let key = link_key(title);
        let link = self.0.iter().find(|link| link.key == key)?;
        Some(WikilinkTarget { href: link.id.path(), title: link.title.clone() })
    }
}
