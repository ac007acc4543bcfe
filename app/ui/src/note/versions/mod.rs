//! A note's versions, in the side panel.

pub mod changes;
mod dialog;

use icondata_lu::{LuHistory, LuSave};
use knotwork_model::endpoints::{ListVersions, SaveVersion};
use knotwork_model::id::NoteId;
use knotwork_model::versions::{NewVersion, Version, VersionKind, VersionQuery, Versions};
use leptos::prelude::*;

use self::dialog::VersionDialog;
use crate::api;
use crate::components::{Empty, Icon, Remote, When, editor_name};
use crate::live::LiveNote;
use crate::workspace::Workspace;

#[component]
pub fn VersionList(live: LiveNote) -> impl IntoView {
    let (workspace, id) = (Workspace::get(), live.id);
    let (pages, opened) = (RwSignal::new(1), RwSignal::new(None));
    let list = Remote::new(move || {
        workspace.changed.track();
        load(id, pages.get())
    });
    let save = move |_| {
        workspace.perform(list.change(api::send(SaveVersion { id }, NewVersion::default())))
    };
    let contents = move |Versions { versions, current, next_before }| {
        if versions.is_empty() {
            let text = if current.auto_enabled {
                tr!(manage.versions.none_yet)
            } else {
                tr!(manage.versions.none)
            };
            return view! { <Empty icon=LuHistory text /> }.into_any();
        }
        let row = |version: Version| {
            let is_current = !current.dirty && current.base_seq == Some(version.seq);
            let (name, is_kept) = (title(&version), version.kind == VersionKind::Manual);
            let byline = byline(&version);
            view! {
                <li>
                    <button class="version" class:kept=is_kept on:click=move |_| opened.set(Some(version.clone()))>
                        <span class="row">
                            <span class="grow" dir="auto">{name}</span>
                            {is_current.then(|| view! { <span class="badge">{tr!(manage.versions.current)}</span> })}
                        </span>
                        {byline}
                    </button>
                </li>
            }
        };
        view! {
            <ul>{versions.into_iter().map(row).collect_view()}</ul>
            {next_before.map(|_| view! { <button class="button small" on:click=move |_| *pages.write() += 1>{tr!(app.sidebar.more)}</button> })}
        }
        .into_any()
    };
    view! {
        <div class="stack">
            <button class="button" on:click=save>
                <Icon icon=LuSave />
                {tr!(manage.versions.save)}
            </button>
            {list.view(contents)}
        </div>
        {move || opened.get().map(|version| view! { <VersionDialog live version list on_close=move || opened.set(None) /> })}
    }
}

async fn load(id: NoteId, pages: usize) -> api::Result<Versions> {
    let page = |before| {
        api::query(ListVersions { id }, VersionQuery { before, ..VersionQuery::default() })
    };
    let mut list = page(None).await?;
    for _ in 1..pages {
        if list.next_before.is_some() {
            let older = page(list.next_before).await?;
            list.versions.extend(older.versions);
            list.next_before = older.next_before;
        }
    }
    Ok(list)
}

fn title(version: &Version) -> String {
    version.name.clone().unwrap_or_else(|| tr!(manage.versions.numbered, number = version.seq))
}

/// When it was saved, and who had edited since the version before.
fn byline(version: &Version) -> AnyView {
    let editors = version
        .editors
        .iter()
        .map(|editor| editor_name(&editor.handle, editor.agent_label.as_deref()));
    let editors = editors.collect::<Vec<_>>().join(", ");
    view! { <small><When at=version.created_at />{(!editors.is_empty()).then(|| format!(" · {editors}"))}</small> }
        .into_any()
}
