//! The search of notes' text that follows what is typed.

use std::time::Duration;

use knotwork_model::endpoints::Search;
use knotwork_model::search::{Hit, SearchMode, SearchQuery};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;

/// Longer than the gap between two keys, since a person may search only so often in a minute.
const PAUSE: Duration = Duration::from_millis(220);

#[derive(Clone, Copy)]
pub struct TextSearch {
    /// Those of the last answer, which stay on show until the next.
    pub hits: RwSignal<Vec<Hit>>,
    pub is_pending: RwSignal<bool>,
    failure: RwSignal<Option<String>>,
}

impl TextSearch {
    pub fn new(query: RwSignal<String>) -> Self {
        let search = Self {
            hits: RwSignal::default(),
            is_pending: RwSignal::default(),
            failure: RwSignal::default(),
        };
        let query = Memo::new(move |_| query.get());
        Effect::new(move || {
            let words = query.get();
            search.is_pending.set(!words.is_empty());
            search.failure.set(None);
            if words.is_empty() {
                return search.hits.set(Vec::new());
            }
            set_timeout(move || spawn_local(search.run(words, query)), PAUSE);
        });
        search
    }

    pub fn status(self, query: &str) -> String {
        match self.failure.get() {
            Some(reason) => tr!(manage.palette.failed, reason),
            None if self.is_pending.get() => tr!(manage.palette.searching).to_owned(),
            None if !query.is_empty() && self.hits.read().is_empty() => {
                tr!(manage.palette.nothing).to_owned()
            }
            None => tr!(manage.palette.keys).to_owned(),
        }
    }

    async fn run(self, words: String, query: Memo<String>) {
        let is_current = || query.try_get_untracked().as_ref() == Some(&words);
        if !is_current() {
            return;
        }
        let request = SearchQuery {
            q: words.clone(),
            mode: Some(SearchMode::Words),
            ..SearchQuery::default()
        };
        let outcome = api::query(Search, request).await;
        if is_current() {
            self.failure.set(outcome.as_ref().err().map(ToString::to_string));
            self.hits.set(outcome.map(|results| results.hits).unwrap_or_default());
            self.is_pending.set(false);
        }
    }
}
