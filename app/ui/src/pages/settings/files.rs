//! Bringing notes in from files, and taking them all out.

use icondata_lu::{LuDownload, LuFileUp, LuFolderUp};
use knotwork_model::archive::{Import, SkipReason, Skipped};
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::{Export, GetImport, StartImport};
use knotwork_model::time::SECOND;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{File, HtmlInputElement};

use crate::components::{Choice, Icon, Remote};
use crate::organize::{Actions, Place};
use crate::pages::Section;

use crate::workspace::Workspace;
use crate::{api, language};

/// A vault's settings alone can be thousands of files.
const MAX_LISTED: usize = 500;

#[component]
pub fn Files() -> impl IntoView {
    let (toasts, latest) = (Workspace::get().toasts, Remote::new(|| api::call(GetImport)));
    let (place, sent) = (RwSignal::new("personal".to_owned()), RwSignal::new(None));
    let is_running = move || latest.get().flatten().is_some_and(|import| !import.finished);
    Effect::new(move || {
        let poll = set_interval_with_handle(
            move || _ = untrack(is_running).then(|| latest.reload()),
            SECOND / 2,
        );
        on_cleanup(move || _ = poll.map(|poll| poll.clear()));
    });
    let send = move |files: Vec<(String, File)>| {
        sent.set(Some(0.0));
        spawn_local(async move {
            let endpoint = StartImport { place: place.get_untracked() };
            match api::upload_all(endpoint, files, move |share| _ = sent.try_set(Some(share))).await
            {
                Ok(import) => latest.set(Some(import)),
                Err(refusal) => toasts.error(refusal.to_string()),
            }
            sent.try_set(None);
        });
    };
    let is_busy = Signal::derive(move || sent.get().is_some() || is_running());
    let state = move || match (sent.get(), latest.get().flatten()) {
        (Some(share), _) => progress(tr!(data.import.sending).to_owned(), Some(share)),
        (_, Some(import)) if import.finished => report(import),
        (_, Some(Import { total: 0, .. })) => progress(tr!(data.import.unpacking).to_owned(), None),
        (_, Some(Import { done, total, .. })) => {
            progress(tr!(data.import.progress, done, total), Some(done as f64 / total as f64))
        }
        _ => ().into_any(),
    };
    view! {
        <Section title=tr!(data.import.title) hint=tr!(data.import.hint)>
            <div class="form">
                <Choice label=tr!(data.import.place) options=untrack(destinations) value=place />
            </div>
            <div class="row">
                {picker(false, is_busy, send)}
                {picker(true, is_busy, send)}
            </div>
            {state}
        </Section>
        <Section title=tr!(data.export.title) hint=tr!(data.export.hint)>
            <div>
                <a class="button" href=Export::PATH download>
                    <Icon icon=LuDownload />
                    {tr!(data.export.everything)}
                </a>
            </div>
        </Section>
    }
}

/// Each as the API names it, and as its path.
fn destinations() -> Vec<(String, String)> {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let mut found = Vec::new();
    for space in workspace.spaces() {
        let (top, start) = (workspace.space_name(space), found.len());
        let folders = workspace.folders.get().into_iter();
        let folders = folders.filter(|folder| folder.space == space && folder.thread.is_none());
        for folder in folders.map(|folder| Some(folder.id)).chain([None]) {
            if actions.may_create_note(Place { space, folder }) {
                let above = workspace.ancestry(folder).into_iter().rev();
                let path =
                    above.fold(top.clone(), |path, folder| format!("{path} / {}", folder.name));
                found.push((folder.map_or_else(|| space.to_string(), |id| id.to_string()), path));
            }
        }
        found[start..].sort_by_key(|(_, path)| path.to_lowercase());
    }
    found
}

fn picker(
    takes_folder: bool,
    is_busy: Signal<bool>,
    send: impl Fn(Vec<(String, File)>) + 'static,
) -> AnyView {
    let input = NodeRef::<Input>::new();
    input.on_load(move |input| {
        _ = input.toggle_attribute_with_force("webkitdirectory", takes_folder)
    });
    let on_pick = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let files = input
            .files()
            .into_iter()
            .flat_map(|files| (0..files.length()).filter_map(move |index| files.get(index)));
        let files: Vec<_> = files.map(|file| (path_of(&file), file)).collect();
        input.set_value("");
        if !files.is_empty() {
            send(files);
        }
    };
    let (icon, label) = if takes_folder {
        (LuFolderUp, tr!(data.import.folder))
    } else {
        (LuFileUp, tr!(data.import.files))
    };
    view! {
        <input type="file" multiple hidden node_ref=input on:change=on_pick />
        <button class="button" disabled=is_busy on:click=move |_| _ = input.get_untracked().inspect(|input| input.click())>
            <Icon icon />
            {label}
        </button>
    }
    .into_any()
}

fn path_of(file: &File) -> String {
    let path = js_sys::Reflect::get(file, &"webkitRelativePath".into())
        .ok()
        .and_then(|path| path.as_string());
    path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name())
}

fn progress(text: String, share: Option<f64>) -> AnyView {
    view! { <label class="stack import-progress">{text} <progress max="100" value=share.map(|share| (share * 100.0) as u8) /></label> }.into_any()
}

fn report(Import { notes, attachments, mut skipped, failure, .. }: Import) -> AnyView {
    let number = skipped.len();
    skipped.sort_by_key(|file| {
        matches!(file.reason, SkipReason::Hidden | SkipReason::AlreadyImported)
    });
    let row = |Skipped { path, reason }| view! { <li class="list-row"><span class="grow wraps">{path}<small>{explain(reason)}</small></span></li> };
    view! {
        <p class="notice" role="status">{tr!(data.import.done, notes, attachments, skipped = number)}</p>
        {failure.map(|refusal| view! { <p class="form-error" role="alert">{tr!(data.import.failed, reason = language::translate(refusal))}</p> })}
        {(number > 0).then(|| view! { <ul class="list">{skipped.into_iter().take(MAX_LISTED).map(row).collect_view()}</ul> })}
        {(number > MAX_LISTED).then(|| view! { <a href=GetImport::PATH download="import.json">{tr!(data.import.whole_report)}</a> })}
    }
    .into_any()
}

fn explain(reason: SkipReason) -> &'static str {
    match reason {
        SkipReason::AlreadyImported => tr!(data.skipped.already_imported),
        SkipReason::Duplicate => tr!(data.skipped.duplicate),
        SkipReason::Hidden => tr!(data.skipped.hidden),
        SkipReason::NoRoom => tr!(data.skipped.no_room),
        SkipReason::NotUtf8 => tr!(data.skipped.not_utf8),
        SkipReason::TooLarge => tr!(data.skipped.too_large),
        SkipReason::Unreadable => tr!(data.skipped.unreadable),
        SkipReason::UnsafePath => tr!(data.skipped.unsafe_path),
        SkipReason::Unused => tr!(data.skipped.unused),
    }
}
