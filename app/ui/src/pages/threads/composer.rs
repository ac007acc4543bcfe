//! The box in which a new note is written.

use std::sync::Arc;

use futures::lock::Mutex;
use icondata_lu::LuArrowUp;
use knotwork_model::connections::{ConnectionQuery, mentions};
use knotwork_model::endpoints::ListConnections;
use knotwork_model::grants::Need;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::{Icon, Remote};
use crate::workspace::Workspace;
use crate::{api, browser};

/// Enter sends, except on a touch screen. Text that could not be sent comes back to the box.
#[component]
pub fn Composer<F: Future<Output = api::Result<()>> + 'static>(
    prompt: &'static str,
    action: &'static str,
    send: impl Fn(String) -> F + Copy + 'static,
    /// Whether an `@name` here makes a request. Such a box is the page's main one.
    #[prop(optional)]
    takes_requests: bool,
) -> impl IntoView {
    let (toasts, field, text) =
        (Workspace::get().toasts, NodeRef::<Textarea>::new(), RwSignal::new(String::new()));
    let has_keyboard = !browser::matches("(pointer: coarse)");
    field.on_load(move |field| _ = (takes_requests && has_keyboard).then(|| field.focus()));
    // Held while a note is on its way, so that notes arrive in the order they were written.
    let turn = StoredValue::new(Arc::new(Mutex::new(())));
    let submit = move || {
        let content = text.get_untracked();
        if content.trim().is_empty() {
            return;
        }
        text.set(String::new());
        let (turn, sending) = (turn.get_value(), send(content.trim_end().to_owned()));
        spawn_local(async move {
            let _turn = turn.lock().await;
            if let Err(refusal) = sending.await {
                let reason = refusal.to_string();
                match text
                    .try_update(|typed| *typed = [&*content, typed].join("\n").trim_end().into())
                {
                    Some(()) => toasts.error(reason),
                    None => toasts.insist(&reason, tr!(app.live.download), move || {
                        browser::download("unsent.md", &content)
                    }),
                }
            }
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let sends = event.ctrl_key() || event.meta_key() || (has_keyboard && !event.shift_key());
        if event.key() == "Enter" && sends && !browser::is_composing(&event) {
            event.prevent_default();
            submit();
        }
    };
    view! {
        <div class="composer">
            <div class="composer-box">
                <textarea
                    node_ref=field
                    rows="1"
                    dir="auto"
                    aria-label=prompt
                    placeholder=prompt
                    prop:value=text
                    on:input=move |event| text.set(event_target_value(&event))
                    on:keydown=on_key
                />
                <button class="button primary small" aria-label=action title=action disabled=move || text.read().trim().is_empty() on:click=move |_| submit()>
                    <Icon icon=LuArrowUp />
                </button>
            </div>
            {takes_requests.then(|| view! { <Addressees text field /> })}
        </div>
    }
}

/// The connections that take requests, to put in the text with a click.
#[component]
fn Addressees(text: RwSignal<String>, field: NodeRef<Textarea>) -> impl IntoView {
    let changed = Workspace::get().connections_changed;
    let names = Remote::new(move || {
        changed.track();
        async {
            let all =
                api::query(ListConnections, ConnectionQuery::default()).await?.tokens.into_iter();
            let able = all.filter(|connection| {
                connection.receives_requests && connection.grant.allows(Need::Add)
            });
            Ok(able.map(|connection| connection.at_name).collect::<Vec<_>>())
        }
    });
    let addressed = Memo::new(move |_| {
        let names = names.get()?;
        mentions(&text.read()).find(|name| names.contains(name))
    });
    let chip = move |name: String| {
        let mention = format!("@{name}");
        let insert = move |_| {
            text.write().insert_str(0, &format!("@{name} "));
            field.get_untracked().map(|field| field.focus());
        };
        view! { <button class="chip" on:click=insert>{mention}</button> }
    };
    let contents = move || {
        match (addressed.get(), names.get().unwrap_or_default()) {
        (Some(name), _) => view! { <small>{tr!(threads.request.will_go, name)}</small> }.into_any(),
        (None, names) if names.is_empty() => view! { <small class="wide-only">{tr!(threads.keys)}</small> }.into_any(),
        (None, names) => view! { <small>{tr!(threads.request.ask)}</small> {names.into_iter().map(chip).collect_view()} }.into_any(),
    }
    };
    view! { <div class="chips" aria-live="polite">{contents}</div> }
}
