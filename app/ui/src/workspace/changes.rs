//! The server's stream of changes.

use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::WatchChanges;
use knotwork_model::notes::Change;
use knotwork_model::time::SECOND;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::{EventSource, MessageEvent};

use super::Workspace;
use crate::browser::{Listener, listen, on_window};

impl Workspace {
    /// Listens only while the tab is visible, since browsers allow a site few connections.
    pub(crate) fn follow_changes(self) {
        let reopen = Trigger::new();
        on_window("visibilitychange", move |_: JsValue| reopen.notify());
        Effect::new(move |previous: Option<Option<ChangeStream>>| {
            reopen.track();
            let is_first = previous.is_none();
            drop(previous);
            (!document().hidden()).then(|| ChangeStream::open(self, reopen, is_first)).flatten()
        });
    }
}

struct ChangeStream {
    source: EventSource,
    _listeners: [Listener; 3],
}

impl ChangeStream {
    fn open(workspace: Workspace, reopen: Trigger, is_first: bool) -> Option<Self> {
        let source = EventSource::new(WatchChanges::PATH).ok()?;
        let refresh = move |change| spawn_local(workspace.refresh(change));
        // The page's own data is fresh if the stream opens soon after it was rendered.
        let is_fresh = std::cell::Cell::new(
            is_first && window().performance().is_some_and(|page| page.now() < 1000.0),
        );
        let watched = source.clone();
        let _listeners = [
            listen(&source, "open", move |_: JsValue| {
                if !is_fresh.take() {
                    refresh(Change::Everything);
                }
            }),
            listen(&source, "message", move |event: MessageEvent| {
                let json = event.data().as_string().unwrap_or_default();
                refresh(serde_json::from_str(&json).unwrap_or(Change::Everything));
            }),
            // The browser retries a broken stream by itself, but not a refused one.
            listen(&source, "error", move |_: JsValue| {
                if watched.ready_state() == EventSource::CLOSED {
                    refresh(Change::Everything);
                    set_timeout(move || reopen.notify(), 10 * SECOND);
                }
            }),
        ];
        Some(Self { source, _listeners })
    }
}

impl Drop for ChangeStream {
    fn drop(&mut self) {
        self.source.close();
    }
}
