//! Who is here, whether the text is safe, and what to do when it is not.

use knotwork_model::time::SECOND;
use leptos::prelude::*;

use crate::components::Avatar;
use crate::live::{LiveNote, Status};

#[component]
pub fn SaveState(live: LiveNote) -> impl IntoView {
    // "Saved" waits for a pause, so that steady typing does not make the word flicker.
    let (shown, timer) =
        (RwSignal::new(Status::Connecting), StoredValue::new(None::<TimeoutHandle>));
    Effect::new(move || {
        let status = live.status.get();
        timer.get_value().inspect(TimeoutHandle::clear);
        if (shown.get_untracked(), status) == (Status::Saving, Status::Saved) {
            timer.set_value(
                set_timeout_with_handle(move || _ = shown.try_set(status), SECOND / 2).ok(),
            );
        } else if shown.get_untracked() != status {
            shown.set(status);
        }
    });
    let state = move || match shown.get() {
        Status::Connecting | Status::Diverged => ("busy", tr!(app.live.connecting)),
        Status::Saved => ("good", tr!(app.live.saved)),
        Status::Saving => ("busy", tr!(app.live.saving)),
        Status::ReadOnly => ("good", tr!(app.live.read_only)),
        Status::Offline { unsaved: false } => ("bad", tr!(app.live.offline)),
        Status::Offline { unsaved: true } => ("bad", tr!(app.live.offline_unsaved)),
        Status::SignedOut
        | Status::TooManyOpen
        | Status::ServerFull
        | Status::Outdated
        | Status::Restored
        | Status::Gone { .. } => ("bad", tr!(app.live.disconnected)),
        Status::StorageFailing | Status::Refused | Status::TooLarge => {
            ("bad", tr!(app.live.not_saved))
        }
    };
    view! { <span class="save-state" role="status" data-tone=move || state().0>{move || state().1}</span> }
}

#[component]
pub fn Trouble(
    live: LiveNote,
    download: impl Fn() + Copy + Send + Sync + 'static,
    reopen: Trigger,
) -> impl IntoView {
    let trouble = Memo::new(move |_| {
        Some(match live.status.get() {
            status @ Status::StorageFailing => (status, tr!(app.live.storage_failing)),
            status @ Status::SignedOut => (status, tr!(app.live.signed_out)),
            status @ Status::TooManyOpen => (status, tr!(app.live.too_many_open)),
            status @ Status::ServerFull => (status, tr!(app.live.server_full)),
            status @ Status::Refused => (status, tr!(app.live.refused)),
            status @ Status::TooLarge => (status, tr!(app.live.too_large)),
            status @ Status::Outdated => (status, tr!(app.live.outdated)),
            status @ Status::Restored => (status, tr!(offline.restored)),
            status @ Status::Gone { .. } => (status, tr!(app.live.gone)),
            _ => return None,
        })
    });
    let download = move || {
        download();
        if !matches!(
            live.status.get_untracked(),
            Status::StorageFailing
                | Status::SignedOut
                | Status::TooManyOpen
                | Status::ServerFull
                | Status::Outdated
        ) {
            live.mark_downloaded();
        }
    };
    let banner = move |(status, text)| {
        let remedy = match status {
            Status::SignedOut => view! { <a class="button small" href="/login" target="_blank">{tr!(app.entry.sign_in)}</a> }.into_any(),
            Status::Refused | Status::TooLarge | Status::Restored => {
                view! { <button class="button small" on:click=move |_| reopen.notify()>{tr!(app.live.reopen)}</button> }.into_any()
            }
            _ => ().into_any(),
        };
        view! {
            <div class="banner" role="alert">
                <span class="grow">{text}</span>
                {(status != Status::Gone { unsaved: false })
                    .then(|| view! { <button class="button small" on:click=move |_| download()>{tr!(app.live.download)}</button> })}
                {remedy}
            </div>
        }
    };
    move || trouble.get().map(banner)
}

#[component]
pub fn Presence(live: LiveNote) -> impl IntoView {
    const SHOWN: usize = 4;
    // Cursors move on every keystroke, and people seldom.
    let people = Memo::new(move |_| {
        let peers = live.peers.read();
        peers
            .iter()
            .map(|peer| (peer.name.clone(), peer.color.clone()))
            .collect::<std::collections::BTreeSet<_>>()
    });
    let avatars = move || {
        people
            .get()
            .into_iter()
            .take(SHOWN)
            .map(|(name, color)| view! { <Avatar name color /> })
            .collect_view()
    };
    let others =
        move || people.read().len().checked_sub(SHOWN + 1).map(|extra| format!("+{}", extra + 1));
    view! { <div class="presence" role="group" aria-label=tr!(app.live.people)>{avatars} {others}</div> }
}
