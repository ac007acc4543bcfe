//! The side panel: outline, backlinks, versions and edits.

use icondata_lu::{LuFileText, LuLink2, LuX};
use knotwork_model::endpoints::GetBacklinks;
use knotwork_model::id::NoteId;
use leptos::prelude::*;

use super::OpenNote;
use super::edits::EditList;
use super::versions::VersionList;
use crate::components::{Empty, Icon, IconButton, Remote};
use crate::workspace::Workspace;
use crate::{api, browser};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Outline,
    Backlinks,
    Versions,
    Edits,
}

const STORAGE_KEY: &str = "panel";

pub fn toggle(is_open: RwSignal<bool>) {
    is_open.set(!is_open.get_untracked());
    browser::remember(STORAGE_KEY, if is_open.get_untracked() { "open" } else { "closed" });
}

pub fn panel(OpenNote { live, outline, has_panel: is_open, .. }: OpenNote) -> impl IntoView {
    Effect::new(move || {
        is_open.set(browser::recall(STORAGE_KEY).is_some_and(|state| state == "open"))
    });
    let current = RwSignal::new(Tab::Outline);
    let tab = move |(tab, label)| {
        let is_selected = move || if current.get() == tab { "true" } else { "false" };
        view! { <button role="tab" aria-selected=is_selected on:click=move |_| current.set(tab)>{label}</button> }
    };
    let shows = move |tab| is_open.get() && current.get() == tab;
    view! {
        <aside class="panel" hidden=move || !is_open.get() aria-label=tr!(app.panel.name)>
            <div class="row">
                <div class="tabs grow" role="tablist">
                    {[(Tab::Outline, tr!(app.panel.outline)), (Tab::Backlinks, tr!(app.panel.backlinks))].map(tab)}
                    {move || live.editable.get().then(|| [(Tab::Versions, tr!(manage.versions.tab)), (Tab::Edits, tr!(assistants.edits.tab))].map(tab))}
                </div>
                <IconButton icon=LuX label=tr!(app.panel.close) on_click=move |_| toggle(is_open) />
            </div>
            <div class="panel-body" role="tabpanel">
                <div node_ref=outline hidden=move || !shows(Tab::Outline) />
                <Show when=move || shows(Tab::Backlinks)>
                    <Backlinks id=live.id />
                </Show>
                <Show when=move || shows(Tab::Versions) && live.editable.get()>
                    <VersionList live />
                </Show>
                <Show when=move || shows(Tab::Edits) && live.editable.get()>
                    <EditList id=live.id />
                </Show>
            </div>
        </aside>
    }
}

#[component]
fn Backlinks(id: NoteId) -> impl IntoView {
    let changed = Workspace::get().changed;
    let backlinks = Remote::new(move || {
        changed.track();
        api::call(GetBacklinks { id })
    });
    backlinks.view(|found| {
        if found.backlinks.is_empty() {
            return view! { <Empty icon=LuLink2 text=tr!(app.panel.no_backlinks) /> }.into_any();
        }
        let rows = found.backlinks.into_iter().map(|link| {
            view! {
                <li><a class="nav-row" href=link.id.path()><Icon icon=LuFileText /><span class="grow" dir="auto">{link.title}</span></a></li>
            }
        });
        view! { <ul>{rows.collect_view()}</ul> }.into_any()
    })
}
